/* The start and the end of MPI, as the program calls them. */
#include "src/selector/dispatch.h"

static int start_if_sound(int error)
{
    if (error == MPI_SUCCESS)
        ct_selector_start();
    return error;
}

CT_EXPORT int MPI_Init(int *argc, char ***argv)
{
    return start_if_sound(PMPI_Init(argc, argv));
}

CT_EXPORT int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return start_if_sound(PMPI_Init_thread(argc, argv, required, provided));
}

/* The profiler asks, so that it can say what it has timed. */
CT_EXPORT bool colltune_selector_is_active(void)
{
    return ct_selector.active;
}

CT_EXPORT int MPI_Finalize(void)
{
    ct_selector_stop();
    return PMPI_Finalize();
}
