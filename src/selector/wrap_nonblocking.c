/* The non-blocking and persistent collectives, as a C program calls them. */
#include "src/guest/next.h"
#include "src/guest/steered.h"
#include "src/selector/steering.h"

#ifdef OPEN_MPI

#define UNPACK(...) __VA_ARGS__

/* What follows the arguments goes to ct_steer. */
#define WRAP(...) WRAP_EXPANDED(__VA_ARGS__)
#define WRAP_EXPANDED(function, parameters, arguments, ...) \
    CT_EXPORT int function parameters                       \
    {                                                       \
        CT_FIND_NEXT(function);                             \
        ct_steer(__VA_ARGS__, comm);                        \
        int error = next arguments;                         \
        ct_steer_end();                                     \
        return error;                                       \
    }

#ifdef CT_PERSISTENT
#define WRAP_PERSISTENT(Name, parameters, arguments, ...)                          \
    WRAP(CT_PERSISTENT(Name),                                                      \
         (UNPACK parameters, MPI_Comm comm, MPI_Info info, MPI_Request * request), \
         (UNPACK arguments, comm, info, request), __VA_ARGS__)
#else
#define WRAP_PERSISTENT(...)
#endif

#define WRAP_BOTH(Name, name, parameters, arguments, ...)                        \
    WRAP(MPI_I##name, (UNPACK parameters, MPI_Comm comm, MPI_Request * request), \
         (UNPACK arguments, comm, request), __VA_ARGS__)                         \
    WRAP_PERSISTENT(Name, parameters, arguments, __VA_ARGS__)

#define WRAP_REDUCTION(Name, name, collective)                                               \
    WRAP_BOTH(Name, name, (CT_OPERANDS(int count)), (sendbuf, recvbuf, count, datatype, op), \
              collective, count, datatype, op)

WRAP_REDUCTION(Allreduce, allreduce, COLLTUNE_IALLREDUCE)
WRAP_REDUCTION(Scan, scan, COLLTUNE_ISCAN)
WRAP_REDUCTION(Exscan, exscan, COLLTUNE_IEXSCAN)

WRAP_BOTH(Reduce, reduce, (CT_OPERANDS(int count), int root),
          (sendbuf, recvbuf, count, datatype, op, root), COLLTUNE_IREDUCE, count, datatype, op)

WRAP_BOTH(Allgather, allgather, (CT_SEND(int), CT_RECEIVE(int)), (CT_SENT, CT_RECEIVED),
          COLLTUNE_IALLGATHER, recvcount, recvtype, MPI_OP_NULL)

WRAP_PERSISTENT(Bcast, (void *buffer, int count, MPI_Datatype datatype, int root),
                (buffer, count, datatype, root), COLLTUNE_IBCAST, count, datatype, MPI_OP_NULL)

CT_EXPORT int MPI_Ibcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
                         MPI_Request *request)
{
    CT_FIND_NEXT(MPI_Ibcast);
    ct_broadcast_data data =
        ct_steer_ibcast((ct_broadcast_data){buffer, count, datatype, NULL}, root, comm);
    int error = next(data.buffer, data.count, data.type, root, comm, request);
    ct_steer_end();
    if (data.packed && error == MPI_SUCCESS)
        *request = ct_packed_bcast_follow(data.packed, *request);
    else if (data.packed)
        ct_packed_bcast_free(data.packed);
    return error;
}

#endif
