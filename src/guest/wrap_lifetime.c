/* The start of MPI and the end of a communicator, as a C program calls them. */
#include "src/guest/lifetime.h"
#include "src/guest/next.h"
#include "src/runtime/attachment.h"

void ct_engine_start_once(void)
{
    static bool started;
    int initialized = 0;
    PMPI_Initialized(&initialized);
    if (initialized && !started) {
        started = true;
        ct_engine_start();
    }
}

CT_EXPORT int MPI_Init(int *argc, char ***argv)
{
    CT_FIND_NEXT(MPI_Init);
    int error = next(argc, argv);
    ct_engine_start_once();
    return error;
}

CT_EXPORT int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    CT_FIND_NEXT(MPI_Init_thread);
    int error = next(argc, argv, required, provided);
    ct_engine_start_once();
    return error;
}

static int release_by(int (*release)(MPI_Comm *), MPI_Comm *comm)
{
    if (!comm)
        return release(comm);
    ct_departure departure;
    ct_departure_begin(&departure, *comm);
    int error = release(comm);
    ct_departure_end(&departure, *comm);
    return error;
}

CT_EXPORT int MPI_Comm_free(MPI_Comm *comm)
{
    CT_FIND_NEXT(MPI_Comm_free);
    return release_by(next, comm);
}

CT_EXPORT int MPI_Comm_disconnect(MPI_Comm *comm)
{
    CT_FIND_NEXT(MPI_Comm_disconnect);
    return release_by(next, comm);
}
