/* The start of MPI and the end of a communicator, as the program calls them. */
#include "src/selector/attachment.h"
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

/* Another thread may be given the handle again before this returns. */
static int release_by(int (*release)(MPI_Comm *), MPI_Comm *comm)
{
    ct_communicators_expire();
    return ct_attachment_outlast(release, comm);
}

CT_EXPORT int MPI_Comm_free(MPI_Comm *comm)
{
    return release_by(PMPI_Comm_free, comm);
}

CT_EXPORT int MPI_Comm_disconnect(MPI_Comm *comm)
{
    return release_by(PMPI_Comm_disconnect, comm);
}
