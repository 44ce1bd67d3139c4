/* The collectives that own algorithms can serve, with MPI's arguments. */
#ifndef CT_SERVE_H
#define CT_SERVE_H

#include "src/guest/calls.h"

/* Each returns an error code, or this for a call that must be passed on. */
enum { CT_UNSERVED = -1 };

int ct_serve_barrier(MPI_Comm comm);
int ct_serve_bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm);
int ct_serve_gather(CT_SEND(int), CT_RECEIVE(int), int root, MPI_Comm comm);
int ct_serve_scatter(CT_SEND(int), CT_RECEIVE(int), int root, MPI_Comm comm);
int ct_serve_allgather(CT_SEND(int), CT_RECEIVE(int), MPI_Comm comm);
int ct_serve_alltoall(CT_SEND(int), CT_RECEIVE(int), MPI_Comm comm);

int ct_serve_allreduce(CT_OPERANDS(int count), MPI_Comm comm);
int ct_serve_scan(CT_OPERANDS(int count), MPI_Comm comm);
int ct_serve_exscan(CT_OPERANDS(int count), MPI_Comm comm);
int ct_serve_reduce(CT_OPERANDS(int count), int root, MPI_Comm comm);
int ct_serve_reduce_scatter_block(CT_OPERANDS(int recvcount), MPI_Comm comm);
int ct_serve_reduce_scatter(CT_OPERANDS(const int recvcounts[]), MPI_Comm comm);

int ct_serve_gatherv(CT_SEND(int), CT_RECEIVE_V(int, int), int root, MPI_Comm comm);
int ct_serve_scatterv(CT_SEND_V(int, int), CT_RECEIVE(int), int root, MPI_Comm comm);
int ct_serve_allgatherv(CT_SEND(int), CT_RECEIVE_V(int, int), MPI_Comm comm);
int ct_serve_alltoallv(CT_EXCHANGE_V(int, int), MPI_Comm comm);

#if MPI_VERSION >= 4
int ct_serve_allgatherv_c(CT_SEND(MPI_Count), CT_RECEIVE_V(MPI_Count, MPI_Aint), MPI_Comm comm);
int ct_serve_alltoallv_c(CT_EXCHANGE_V(MPI_Count, MPI_Aint), MPI_Comm comm);
int ct_serve_gatherv_c(CT_SEND(MPI_Count), CT_RECEIVE_V(MPI_Count, MPI_Aint), int root,
                       MPI_Comm comm);
int ct_serve_scatterv_c(CT_SEND_V(MPI_Count, MPI_Aint), CT_RECEIVE(MPI_Count), int root,
                        MPI_Comm comm);
#endif

#endif
