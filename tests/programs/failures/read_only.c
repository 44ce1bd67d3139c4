/* An MPI in which the control variable that READ_ONLY names cannot be written. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

/* The probe has one handle at a time. */
static bool is_read_only;

int MPI_T_cvar_handle_alloc(int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle, int *count)
{
    int named = -1;
    PMPI_T_cvar_get_index(getenv("READ_ONLY"), &named);
    is_read_only = cvar_index == named;
    return PMPI_T_cvar_handle_alloc(cvar_index, obj_handle, handle, count);
}

int MPI_T_cvar_write(MPI_T_cvar_handle handle, const void *buf)
{
    return is_read_only ? MPI_T_ERR_CVAR_SET_NEVER : PMPI_T_cvar_write(handle, buf);
}
