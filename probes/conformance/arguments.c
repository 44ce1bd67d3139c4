#include "probes/conformance/arguments.h"

#define BLOCKING(NAME, Name, Iname, ...) \
    case COLLTUNE_##NAME:                \
        MPI_##Name(__VA_ARGS__);         \
        break;

#define NONBLOCKING(NAME, Name, Iname, ...) \
    case COLLTUNE_I##NAME:                  \
        MPI_##Iname(__VA_ARGS__, &request); \
        break;

MPI_Request ct_start_call(colltune_collective collective, const ct_arguments *s,
                          const ct_arguments *r, MPI_Op op, int root, MPI_Comm comm)
{
    MPI_Request request = MPI_REQUEST_NULL;
    switch (collective) {
        CT_CALLS(BLOCKING)
        CT_CALLS(NONBLOCKING)
    default:
        break;
    }
    return request;
}

void ct_make_call(colltune_collective collective, const ct_arguments *s, const ct_arguments *r,
                  MPI_Op op, int root, MPI_Comm comm)
{
    MPI_Request request = ct_start_call(collective, s, r, op, root, comm);
    if (ct_is_nonblocking(collective))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}
