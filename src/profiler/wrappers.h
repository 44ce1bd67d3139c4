/* The collectives that take counts. wrap_collectives.c includes this once for each size of count.
 */

#define EVEN(buffer, number, type)                                    \
    {                                                                 \
        type, .count = (number), .in_place = (buffer) == MPI_IN_PLACE \
    }
#define UNEVEN(buffer, numbers, type)                                           \
    {                                                                           \
        type, .counts = (numbers), .large_counts = sizeof(COUNT) > sizeof(int), \
              .in_place = (buffer) == MPI_IN_PLACE                              \
    }

#define SEND CT_SEND(COUNT)
#define RECEIVE CT_RECEIVE(COUNT)
#define SEND_V CT_SEND_V(COUNT, OFFSET)
#define RECEIVE_V CT_RECEIVE_V(COUNT, OFFSET)
#define BOTH_EVEN EVEN(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype)

#define WRAP_REDUCTION(name, which, number)                                                   \
    WRAP(NAME(name), which,                                                                   \
         (const void *sendbuf, void *recvbuf, COUNT number, MPI_Datatype datatype, MPI_Op op, \
          MPI_Comm comm),                                                                     \
         (sendbuf, recvbuf, number, datatype, op, comm), EVEN(sendbuf, number, datatype),     \
         .op = op)

WRAP_REDUCTION(Allreduce, ALLREDUCE, count)
WRAP_REDUCTION(Scan, SCAN, count)
WRAP_REDUCTION(Exscan, EXSCAN, count)
WRAP_REDUCTION(Reduce_scatter_block, REDUCE_SCATTER_BLOCK, recvcount)

WRAP(NAME(Reduce), REDUCE,
     (const void *sendbuf, void *recvbuf, COUNT count, MPI_Datatype datatype, MPI_Op op, int root,
      MPI_Comm comm),
     (sendbuf, recvbuf, count, datatype, op, root, comm), EVEN(sendbuf, count, datatype), .op = op)

WRAP(NAME(Reduce_scatter), REDUCE_SCATTER,
     (const void *sendbuf, void *recvbuf, const COUNT recvcounts[], MPI_Datatype datatype,
      MPI_Op op, MPI_Comm comm),
     (sendbuf, recvbuf, recvcounts, datatype, op, comm), UNEVEN(sendbuf, recvcounts, datatype),
     .op = op)

WRAP(NAME(Bcast), BCAST,
     (void *buffer, COUNT count, MPI_Datatype datatype, int root, MPI_Comm comm),
     (buffer, count, datatype, root, comm), EVEN(buffer, count, datatype), .root = root)

WRAP(NAME(Gather), GATHER, (SEND, RECEIVE, int root, MPI_Comm comm),
     (CT_SENT, CT_RECEIVED, root, comm), BOTH_EVEN, .root = root)

WRAP(NAME(Scatter), SCATTER, (SEND, RECEIVE, int root, MPI_Comm comm),
     (CT_SENT, CT_RECEIVED, root, comm), BOTH_EVEN, .root = root)

WRAP(NAME(Allgather), ALLGATHER, (SEND, RECEIVE, MPI_Comm comm), (CT_SENT, CT_RECEIVED, comm),
     BOTH_EVEN, .root = 0)

WRAP(NAME(Alltoall), ALLTOALL, (SEND, RECEIVE, MPI_Comm comm), (CT_SENT, CT_RECEIVED, comm),
     BOTH_EVEN, .root = 0)

WRAP(NAME(Allgatherv), ALLGATHERV, (SEND, RECEIVE_V, MPI_Comm comm), (CT_SENT, CT_RECEIVED_V, comm),
     EVEN(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, recvtype), .root = 0)

WRAP(NAME(Gatherv), GATHERV, (SEND, RECEIVE_V, int root, MPI_Comm comm),
     (CT_SENT, CT_RECEIVED_V, root, comm), EVEN(sendbuf, sendcount, sendtype),
     UNEVEN(recvbuf, recvcounts, recvtype), .root = root)

WRAP(NAME(Scatterv), SCATTERV, (SEND_V, RECEIVE, int root, MPI_Comm comm),
     (CT_SENT_V, CT_RECEIVED, root, comm), UNEVEN(sendbuf, sendcounts, sendtype),
     EVEN(recvbuf, recvcount, recvtype), .root = root)

WRAP(NAME(Alltoallv), ALLTOALLV,
     (const void *sendbuf, const COUNT sendcounts[], const OFFSET sdispls[], MPI_Datatype sendtype,
      void *recvbuf, const COUNT recvcounts[], const OFFSET rdispls[], MPI_Datatype recvtype,
      MPI_Comm comm),
     (sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm),
     UNEVEN(sendbuf, sendcounts, sendtype), UNEVEN(recvbuf, recvcounts, recvtype), .root = 0)

#undef NAME
#undef COUNT
#undef OFFSET
