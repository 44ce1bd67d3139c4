#include "src/runtime/mpi_settings.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

#if defined(OPEN_MPI)

/* MPI_T would load all of Open MPI's components to answer. */
void *ct_mpi_variable(const char *name)
{
    int (*find)(const char *, int *) = NULL;
    int (*get)(int, const void *, void *, void *) = NULL;
    *(void **)&find = dlsym(RTLD_DEFAULT, "mca_base_var_find_by_name");
    *(void **)&get = dlsym(RTLD_DEFAULT, "mca_base_var_get_value");
    int index = 0;
    void *value = NULL;
    return find && get && find(name, &index) == 0 && get(index, &value, NULL, NULL) == 0 ? value
                                                                                         : NULL;
}

bool ct_mpi_tolerates_faults(void)
{
    const bool *enabled = ct_mpi_variable("mpi_ft_enable");
    return enabled && *enabled;
}

int ct_mpi_calls_per_barrier(void)
{
    const int *periods[] = {ct_mpi_variable("coll_sync_barrier_before"),
                            ct_mpi_variable("coll_sync_barrier_after")};
    int least = 0;
    for (int i = 0; i < 2; i++)
        if (periods[i] && *periods[i] > 0 && (least == 0 || *periods[i] < least))
            least = *periods[i];
    return least;
}

bool ct_mpi_call_in_progress(int (*poll)(void))
{
    int (*add)(int (*)(void)) = NULL;
    *(void **)&add = dlsym(RTLD_DEFAULT, "opal_progress_register");
    return add && add(poll) == 0;
}

#else

void *ct_mpi_variable(const char *name)
{
    (void)name;
    return NULL;
}

bool ct_mpi_call_in_progress(int (*poll)(void))
{
    (void)poll;
    return false;
}

bool ct_mpi_tolerates_faults(void)
{
    int enabled = 0;
#ifdef MPICH_VERSION
    int level = MPI_THREAD_SINGLE;
    int index = 0;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    PMPI_Query_thread(&level);
    if (PMPI_T_init_thread(level, &level) != MPI_SUCCESS)
        return false;
    if (PMPI_T_cvar_get_index("MPIR_CVAR_ENABLE_FT", &index) == MPI_SUCCESS &&
        PMPI_T_cvar_handle_alloc(index, NULL, &handle, &(int){0}) == MPI_SUCCESS) {
        PMPI_T_cvar_read(handle, &enabled);
        PMPI_T_cvar_handle_free(&handle);
    }
    /* MPI_T stays open. Closing it frees variables that MVAPICH 4.1 goes on reading. */
#endif
    return enabled;
}

int ct_mpi_calls_per_barrier(void)
{
    return 0;
}

#endif
