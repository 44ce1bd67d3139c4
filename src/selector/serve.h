/* The collectives that own algorithms can serve, with MPI's arguments. */
#ifndef CT_SERVE_H
#define CT_SERVE_H

#include <mpi.h>

/* Each returns an error code, or this for a call that must be passed on. */
enum { CT_UNSERVED = -1 };

#define CT_OPERANDS(count) \
    const void *sendbuf, void *recvbuf, count, MPI_Datatype datatype, MPI_Op op
#define CT_SEND(count_type) const void *sendbuf, count_type sendcount, MPI_Datatype sendtype
#define CT_RECEIVE(count_type) void *recvbuf, count_type recvcount, MPI_Datatype recvtype
#define CT_SEND_V(count_type, offset_type)                                          \
    const void *sendbuf, const count_type sendcounts[], const offset_type displs[], \
        MPI_Datatype sendtype
#define CT_RECEIVE_V(count_type, offset_type) \
    void *recvbuf, const count_type recvcounts[], const offset_type displs[], MPI_Datatype recvtype
#define CT_SENT sendbuf, sendcount, sendtype
#define CT_RECEIVED recvbuf, recvcount, recvtype
#define CT_SENT_V sendbuf, sendcounts, displs, sendtype
#define CT_RECEIVED_V recvbuf, recvcounts, displs, recvtype

int ct_serve_barrier(MPI_Comm comm);
int ct_serve_bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm);
int ct_serve_gather(CT_SEND(int), CT_RECEIVE(int), int root, MPI_Comm comm);
int ct_serve_scatter(CT_SEND(int), CT_RECEIVE(int), int root, MPI_Comm comm);
int ct_serve_allgather(CT_SEND(int), CT_RECEIVE(int), MPI_Comm comm);
int ct_serve_alltoall(CT_SEND(int), CT_RECEIVE(int), MPI_Comm comm);

int ct_serve_allreduce(CT_OPERANDS(int count), MPI_Comm comm);
int ct_serve_scan(CT_OPERANDS(int count), MPI_Comm comm);
int ct_serve_reduce(CT_OPERANDS(int count), int root, MPI_Comm comm);
int ct_serve_reduce_scatter_block(CT_OPERANDS(int recvcount), MPI_Comm comm);
int ct_serve_reduce_scatter(CT_OPERANDS(const int recvcounts[]), MPI_Comm comm);

int ct_serve_gatherv(CT_SEND(int), CT_RECEIVE_V(int, int), int root, MPI_Comm comm);
int ct_serve_scatterv(CT_SEND_V(int, int), CT_RECEIVE(int), int root, MPI_Comm comm);

#if MPI_VERSION >= 4
int ct_serve_gatherv_c(CT_SEND(MPI_Count), CT_RECEIVE_V(MPI_Count, MPI_Aint), int root,
                       MPI_Comm comm);
int ct_serve_scatterv_c(CT_SEND_V(MPI_Count, MPI_Aint), CT_RECEIVE(MPI_Count), int root,
                        MPI_Comm comm);
#endif

#endif
