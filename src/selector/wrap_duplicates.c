/* Open MPI can hang if a communicator is made from one whose MPI_Comm_idup is still under way. No
 * rank can tell when the others' has ended, so the selector makes none from it afterwards. */
#include "src/selector/dispatch.h"

#ifdef OPEN_MPI

#include "src/selector/fortran.h"

static MPI_Comm shunned(MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    if (state)
        state->must_not_connect = true;
    return comm;
}

CT_EXPORT int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    return PMPI_Comm_idup(shunned(comm), newcomm, request);
}

static int idup_for_fortran(in comm, in info, MPI_Fint *copy, MPI_Fint *request)
{
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Request pending = MPI_REQUEST_NULL;
    MPI_Comm parent = shunned(COMM(comm));
#if OMPI_MAJOR_VERSION >= 5
    int code = info ? PMPI_Comm_idup_with_info(parent, PMPI_Info_f2c(*info), &made, &pending)
                    : PMPI_Comm_idup(parent, &made, &pending);
#else
    (void)info;
    int code = PMPI_Comm_idup(parent, &made, &pending);
#endif
    if (code == MPI_SUCCESS) {
        *copy = PMPI_Comm_c2f(made);
        *request = PMPI_Request_c2f(pending);
    }
    return code;
}

ENTRY(comm_idup, COMM_IDUP, idup_for_fortran(comm, NULL, copy, request), in comm, MPI_Fint *copy,
      MPI_Fint *request, MPI_Fint *error);

#if OMPI_MAJOR_VERSION >= 5
CT_EXPORT int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm,
                                      MPI_Request *request)
{
    return PMPI_Comm_idup_with_info(shunned(comm), info, newcomm, request);
}

ENTRY(comm_idup_with_info, COMM_IDUP_WITH_INFO, idup_for_fortran(comm, info, copy, request),
      in comm, in info, MPI_Fint *copy, MPI_Fint *request, MPI_Fint *error);
#endif

#endif
