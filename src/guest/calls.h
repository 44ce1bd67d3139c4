/* The MPI functions that colltune's libraries stand in for, as lists for a macro X. */
#ifndef CT_GUEST_CALLS_H
#define CT_GUEST_CALLS_H

#include <mpi.h>

/* Every argument of these functions is a pointer or an integer, and so travels as one word in any
 * MPI and from any language. Words can be passed on without knowing what they mean. */
#define CT_WORDS_1(type) type w0
#define CT_WORDS_2(type) CT_WORDS_1(type), type w1
#define CT_WORDS_3(type) CT_WORDS_2(type), type w2
#define CT_WORDS_4(type) CT_WORDS_3(type), type w3
#define CT_WORDS_5(type) CT_WORDS_4(type), type w4
#define CT_WORDS_6(type) CT_WORDS_5(type), type w5
#define CT_WORDS_7(type) CT_WORDS_6(type), type w6
#define CT_WORDS_8(type) CT_WORDS_7(type), type w7
#define CT_WORDS_9(type) CT_WORDS_8(type), type w8
#define CT_WORDS_10(type) CT_WORDS_9(type), type w9
#define CT_WORDS_11(type) CT_WORDS_10(type), type w10
#define CT_WORDS_12(type) CT_WORDS_11(type), type w11
#define CT_WORDS_13(type) CT_WORDS_12(type), type w12
#define CT_WORDS_14(type) CT_WORDS_13(type), type w13
#define CT_PARAMETERS(count) CT_WORDS_##count(void *)
#define CT_ARGUMENTS(count) CT_WORDS_##count()

/* Counts of words are pasted into names, so no sum will do. */
#define CT_AFTER_1 2
#define CT_AFTER_2 3
#define CT_AFTER_3 4
#define CT_AFTER_4 5
#define CT_AFTER_5 6
#define CT_AFTER_6 7
#define CT_AFTER_7 8
#define CT_AFTER_8 9
#define CT_AFTER_9 10
#define CT_AFTER_10 11
#define CT_AFTER_11 12
#define CT_AFTER_12 13
#define CT_AFTER_13 14
#define CT_AFTER_EXPANDED(words) CT_AFTER_##words
#define CT_AFTER(words) CT_AFTER_EXPANDED(words)

/* Runs of parameters that C's collectives have in common, and the same as arguments. */
#define CT_OPERANDS(count) \
    const void *sendbuf, void *recvbuf, count, MPI_Datatype datatype, MPI_Op op
#define CT_SEND(count_type) const void *sendbuf, count_type sendcount, MPI_Datatype sendtype
#define CT_RECEIVE(count_type) void *recvbuf, count_type recvcount, MPI_Datatype recvtype
#define CT_SEND_V(count_type, offset_type)                                          \
    const void *sendbuf, const count_type sendcounts[], const offset_type displs[], \
        MPI_Datatype sendtype
#define CT_RECEIVE_V(count_type, offset_type) \
    void *recvbuf, const count_type recvcounts[], const offset_type displs[], MPI_Datatype recvtype
#define CT_EXCHANGE_V(count_type, offset_type)                                       \
    const void *sendbuf, const count_type sendcounts[], const offset_type sdispls[], \
        MPI_Datatype sendtype, void *recvbuf, const count_type recvcounts[],         \
        const offset_type rdispls[], MPI_Datatype recvtype
#define CT_EXCHANGED_V \
    sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype
#define CT_SENT sendbuf, sendcount, sendtype
#define CT_RECEIVED recvbuf, recvcount, recvtype
#define CT_SENT_V sendbuf, sendcounts, displs, sendtype
#define CT_RECEIVED_V recvbuf, recvcounts, displs, recvtype

/* X(Name, name, NAME, words in C, words in Fortran, C's arguments made from Fortran's). */
#define CT_BARRIER_CALL(X) X(Barrier, barrier, BARRIER, 1, 2, COMM(0))

#define CT_SERVED_CALLS(X)                                                                         \
    X(Bcast, bcast, BCAST, 5, 6, BUFFER(0), INT(1), TYPE(2), INT(3), COMM(4))                      \
    X(Reduce, reduce, REDUCE, 7, 8, OPERANDS(INT), INT(5), COMM(6))                                \
    X(Allreduce, allreduce, ALLREDUCE, 6, 7, OPERANDS(INT), COMM(5))                               \
    X(Scan, scan, SCAN, 6, 7, OPERANDS(INT), COMM(5))                                              \
    X(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, 6, 7, OPERANDS(INTS), COMM(5))               \
    X(Reduce_scatter_block, reduce_scatter_block, REDUCE_SCATTER_BLOCK, 6, 7, OPERANDS(INT),       \
      COMM(5))                                                                                     \
    X(Gather, gather, GATHER, 8, 9, BLOCKS(0, 1, 2), BLOCKS(3, 4, 5), INT(6), COMM(7))             \
    X(Scatter, scatter, SCATTER, 8, 9, BLOCKS(0, 1, 2), BLOCKS(3, 4, 5), INT(6), COMM(7))          \
    X(Gatherv, gatherv, GATHERV, 9, 10, BLOCKS(0, 1, 2), BLOCKS_V(3, 4, 5, 6), INT(7), COMM(8))    \
    X(Scatterv, scatterv, SCATTERV, 9, 10, BLOCKS_V(0, 1, 2, 3), BLOCKS(4, 5, 6), INT(7), COMM(8)) \
    X(Allgather, allgather, ALLGATHER, 7, 8, BLOCKS(0, 1, 2), BLOCKS(3, 4, 5), COMM(6))            \
    X(Alltoall, alltoall, ALLTOALL, 7, 8, BLOCKS(0, 1, 2), BLOCKS(3, 4, 5), COMM(6))               \
    X(Exscan, exscan, EXSCAN, 6, 7, OPERANDS(INT), COMM(5))                                        \
    X(Allgatherv, allgatherv, ALLGATHERV, 8, 9, BLOCKS(0, 1, 2), BLOCKS_V(3, 4, 5, 6), COMM(7))    \
    X(Alltoallv, alltoallv, ALLTOALLV, 9, 10, BLOCKS_V(0, 1, 2, 3), BLOCKS_V(4, 5, 6, 7), COMM(8))

#define CT_STARTING_CALLS(X)    \
    X(Init, init, INIT, 2, 1, ) \
    X(Init_thread, init_thread, INIT_THREAD, 4, 3, )

#define CT_RELEASING_CALLS(X)                  \
    X(Comm_free, comm_free, COMM_FREE, 1, 2, ) \
    X(Comm_disconnect, comm_disconnect, COMM_DISCONNECT, 1, 2, )

/* The only ways to an intracommunicator with ranks of two jobs. Only the selector has these. */
#ifdef MPI_SESSION_NULL
#define CT_JOINING_CALLS(X)                                      \
    X(Intercomm_merge, intercomm_merge, INTERCOMM_MERGE, 3, 4, ) \
    X(Comm_create_from_group, comm_create_from_group, COMM_CREATE_FROM_GROUP, 5, 7, )
#else
#define CT_JOINING_CALLS(X) X(Intercomm_merge, intercomm_merge, INTERCOMM_MERGE, 3, 4, )
#endif

/* Y(symbol, ...) for each Fortran entry point that would go to PMPI and not to the C function: in
 * Open MPI the one that mpi_f08 calls and each compiler's spelling, and in MPICH those of mpi_f08
 * that take no buffer. */
#ifdef OPEN_MPI
#define CT_FORTRAN_NAMES(Y, name, NAME, ...) \
    Y(ompi_##name##_f, __VA_ARGS__)          \
    Y(mpi_##name, __VA_ARGS__)               \
    Y(mpi_##name##_, __VA_ARGS__)            \
    Y(mpi_##name##__, __VA_ARGS__)           \
    Y(MPI_##NAME, __VA_ARGS__)
#define CT_FORTRAN_NAMES_WITH_BUFFERS CT_FORTRAN_NAMES
#else
#define CT_FORTRAN_NAMES(Y, name, NAME, ...) \
    Y(mpi_##name##_f08, __VA_ARGS__)         \
    Y(mpi_##name##_f08_, __VA_ARGS__)
#define CT_FORTRAN_NAMES_WITH_BUFFERS(...)
#endif

#endif
