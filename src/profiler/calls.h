/* The functions that the profiler stands in for, under all their names. A file that expands these
 * lists first defines
 *
 *     CT_C_NAME(symbol, words, language, handler, variant)
 *     CT_FORTRAN_NAME(symbol, words, handler, variant)
 *
 * A row is X(Name, name, NAME, words in C, handler, variant). handlers.h has the last two. */
#ifndef CT_PROFILER_CALLS_H
#define CT_PROFILER_CALLS_H

#include "src/guest/calls.h"
#include "src/guest/persistent.h"

/* Open MPI's mpi_f08 goes past ompi_*_f in calls that have a logical argument. The spelling with no
 * underscore is left out, since a C library may well have an mpi_send of its own. */
#define CT_F08_SPELLING(Y, name, NAME, ...) Y(mpi_##name##_f08_, __VA_ARGS__)
#ifdef OPEN_MPI
#define CT_SPELLINGS(Y, name, NAME, ...) \
    Y(ompi_##name##_f, __VA_ARGS__)      \
    Y(mpi_##name##_, __VA_ARGS__)        \
    Y(mpi_##name##__, __VA_ARGS__)       \
    Y(MPI_##NAME, __VA_ARGS__)
#else
#define CT_SPELLINGS(...)
#endif

#if MPI_VERSION >= 4
#define CT_LARGE_COUNT_NAME(Name, words, ...) \
    CT_C_NAME(MPI_##Name##_c, words, CT_C_LARGE, __VA_ARGS__)
#else
#define CT_LARGE_COUNT_NAME(...)
#endif

#define CT_COMMON_NAMES(Name, name, NAME, words, ...) \
    CT_C_NAME(MPI_##Name, words, CT_C, __VA_ARGS__)   \
    CT_SPELLINGS(CT_FORTRAN_NAME, name, NAME, CT_AFTER(words), __VA_ARGS__)

#define CT_NAMES(Name, name, NAME, words, ...)            \
    CT_COMMON_NAMES(Name, name, NAME, words, __VA_ARGS__) \
    CT_F08_SPELLING(CT_FORTRAN_NAME, name, NAME, CT_AFTER(words), __VA_ARGS__)

#define CT_NAMES_WITH_COUNTS(Name, name, NAME, words, ...) \
    CT_COMMON_NAMES(Name, name, NAME, words, __VA_ARGS__)  \
    CT_LARGE_COUNT_NAME(Name, words, __VA_ARGS__)

#define CT_TRANSFERS(X)                                                                         \
    X(Send, send, SEND, 6, ct_time_messages, 0)                                                 \
    X(Bsend, bsend, BSEND, 6, ct_time_messages, 0)                                              \
    X(Ssend, ssend, SSEND, 6, ct_time_messages, 0)                                              \
    X(Rsend, rsend, RSEND, 6, ct_time_messages, 0)                                              \
    X(Recv, recv, RECV, 7, ct_time_messages, 0)                                                 \
    X(Isend, isend, ISEND, 7, ct_time_messages, 0)                                              \
    X(Ibsend, ibsend, IBSEND, 7, ct_time_messages, 0)                                           \
    X(Issend, issend, ISSEND, 7, ct_time_messages, 0)                                           \
    X(Irsend, irsend, IRSEND, 7, ct_time_messages, 0)                                           \
    X(Irecv, irecv, IRECV, 7, ct_time_messages, 0)                                              \
    X(Sendrecv, sendrecv, SENDRECV, 12, ct_time_messages, 0)                                    \
    X(Sendrecv_replace, sendrecv_replace, SENDRECV_REPLACE, 9, ct_time_messages, 0)             \
    X(Mrecv, mrecv, MRECV, 5, ct_time_messages, 0)                                              \
    X(Imrecv, imrecv, IMRECV, 5, ct_time_messages, 0)                                           \
    X(Put, put, PUT, 8, ct_time_messages, 0)                                                    \
    X(Get, get, GET, 8, ct_time_messages, 0)                                                    \
    X(Accumulate, accumulate, ACCUMULATE, 9, ct_time_messages, 0)                               \
    X(Get_accumulate, get_accumulate, GET_ACCUMULATE, 12, ct_time_messages, 0)                  \
    X(Rput, rput, RPUT, 9, ct_time_messages, 0)                                                 \
    X(Rget, rget, RGET, 9, ct_time_messages, 0)                                                 \
    X(Raccumulate, raccumulate, RACCUMULATE, 10, ct_time_messages, 0)                           \
    X(Rget_accumulate, rget_accumulate, RGET_ACCUMULATE, 13, ct_time_messages, 0)               \
    X(Neighbor_allgather, neighbor_allgather, NEIGHBOR_ALLGATHER, 7, ct_time_messages, 0)       \
    X(Neighbor_allgatherv, neighbor_allgatherv, NEIGHBOR_ALLGATHERV, 8, ct_time_messages, 0)    \
    X(Neighbor_alltoall, neighbor_alltoall, NEIGHBOR_ALLTOALL, 7, ct_time_messages, 0)          \
    X(Neighbor_alltoallv, neighbor_alltoallv, NEIGHBOR_ALLTOALLV, 9, ct_time_messages, 0)       \
    X(Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR_ALLTOALLW, 9, ct_time_messages, 0)       \
    X(Ineighbor_allgather, ineighbor_allgather, INEIGHBOR_ALLGATHER, 8, ct_time_messages, 0)    \
    X(Ineighbor_allgatherv, ineighbor_allgatherv, INEIGHBOR_ALLGATHERV, 9, ct_time_messages, 0) \
    X(Ineighbor_alltoall, ineighbor_alltoall, INEIGHBOR_ALLTOALL, 8, ct_time_messages, 0)       \
    X(Ineighbor_alltoallv, ineighbor_alltoallv, INEIGHBOR_ALLTOALLV, 10, ct_time_messages, 0)   \
    X(Ineighbor_alltoallw, ineighbor_alltoallw, INEIGHBOR_ALLTOALLW, 10, ct_time_messages, 0)

#define CT_OTHER_MESSAGE_CALLS(X)                                                   \
    X(Probe, probe, PROBE, 4, ct_time_messages, 0)                                  \
    X(Iprobe, iprobe, IPROBE, 5, ct_time_messages, 0)                               \
    X(Mprobe, mprobe, MPROBE, 5, ct_time_messages, 0)                               \
    X(Improbe, improbe, IMPROBE, 6, ct_time_messages, 0)                            \
    X(Fetch_and_op, fetch_and_op, FETCH_AND_OP, 7, ct_time_messages, 0)             \
    X(Compare_and_swap, compare_and_swap, COMPARE_AND_SWAP, 7, ct_time_messages, 0) \
    X(Win_fence, win_fence, WIN_FENCE, 2, ct_time_messages, 0)                      \
    X(Win_start, win_start, WIN_START, 3, ct_time_messages, 0)                      \
    X(Win_complete, win_complete, WIN_COMPLETE, 1, ct_time_messages, 0)             \
    X(Win_post, win_post, WIN_POST, 3, ct_time_messages, 0)                         \
    X(Win_wait, win_wait, WIN_WAIT, 1, ct_time_messages, 0)                         \
    X(Win_test, win_test, WIN_TEST, 2, ct_time_messages, 0)                         \
    X(Win_lock, win_lock, WIN_LOCK, 4, ct_time_messages, 0)                         \
    X(Win_unlock, win_unlock, WIN_UNLOCK, 2, ct_time_messages, 0)                   \
    X(Win_lock_all, win_lock_all, WIN_LOCK_ALL, 2, ct_time_messages, 0)             \
    X(Win_unlock_all, win_unlock_all, WIN_UNLOCK_ALL, 1, ct_time_messages, 0)       \
    X(Win_flush, win_flush, WIN_FLUSH, 2, ct_time_messages, 0)                      \
    X(Win_flush_all, win_flush_all, WIN_FLUSH_ALL, 1, ct_time_messages, 0)          \
    X(Win_flush_local, win_flush_local, WIN_FLUSH_LOCAL, 2, ct_time_messages, 0)    \
    X(Win_flush_local_all, win_flush_local_all, WIN_FLUSH_LOCAL_ALL, 1, ct_time_messages, 0)

#define CT_REQUEST_CALLS(X)                                                                 \
    X(Wait, wait, WAIT, 2, ct_time_wait, CT_ONE)                                            \
    X(Waitall, waitall, WAITALL, 3, ct_time_wait, CT_ALL)                                   \
    X(Waitany, waitany, WAITANY, 4, ct_time_wait, CT_ANY)                                   \
    X(Waitsome, waitsome, WAITSOME, 5, ct_time_wait, CT_SOME)                               \
    X(Test, test, TEST, 3, ct_time_test, CT_ONE)                                            \
    X(Testall, testall, TESTALL, 4, ct_time_test, CT_ALL)                                   \
    X(Testany, testany, TESTANY, 5, ct_time_test, CT_ANY)                                   \
    X(Testsome, testsome, TESTSOME, 5, ct_time_test, CT_SOME)                               \
    X(Request_get_status, request_get_status, REQUEST_GET_STATUS, 3, ct_time_test, CT_KEPT) \
    X(Start, start, START, 1, ct_time_start, CT_ONE)                                        \
    X(Startall, startall, STARTALL, 2, ct_time_start, CT_ALL)                               \
    X(Request_free, request_free, REQUEST_FREE, 1, ct_forget_request, CT_ONE)

/* The first word of each is the old communicator, and the last takes the new one. */
#define CT_CONSTRUCTORS(X)                                                                    \
    X(Comm_dup, comm_dup, COMM_DUP, 2, ct_time_constructor, 0)                                \
    X(Comm_dup_with_info, comm_dup_with_info, COMM_DUP_WITH_INFO, 3, ct_time_constructor, 0)  \
    X(Comm_split, comm_split, COMM_SPLIT, 4, ct_time_constructor, 0)                          \
    X(Comm_split_type, comm_split_type, COMM_SPLIT_TYPE, 5, ct_time_constructor, 0)           \
    X(Comm_create, comm_create, COMM_CREATE, 3, ct_time_constructor, 0)                       \
    X(Cart_create, cart_create, CART_CREATE, 6, ct_time_constructor, 0)                       \
    X(Cart_sub, cart_sub, CART_SUB, 3, ct_time_constructor, 0)                                \
    X(Graph_create, graph_create, GRAPH_CREATE, 6, ct_time_constructor, 0)                    \
    X(Dist_graph_create, dist_graph_create, DIST_GRAPH_CREATE, 9, ct_time_constructor, 0)     \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, DIST_GRAPH_CREATE_ADJACENT, 10, \
      ct_time_constructor, 0)

#ifdef CT_PERSISTENT_IS_STANDARD
#define CT_PERSISTENT_FORM(names, Name, name, NAME, ...) \
    names(Name##_init, name##_init, NAME##_INIT, __VA_ARGS__)
#elif defined CT_PERSISTENT
#define CT_PERSISTENT_FORM(names, Name, name, NAME, words, ...) \
    CT_C_NAME(MPIX_##Name##_init, words, CT_C, __VA_ARGS__)     \
    CT_PERSISTENT_FORTRAN_NAMES(CT_FORTRAN_NAME, name, NAME, CT_AFTER(words), __VA_ARGS__)
#else
#define CT_PERSISTENT_FORM(...)
#endif

#define CT_REQUEST_FORMS(names, Name, name, NAME, words, collective)                               \
    names(I##name, i##name, I##NAME, CT_AFTER(words), ct_time_nonblocking, collective)             \
        CT_PERSISTENT_FORM(names, Name, name, NAME, CT_AFTER(CT_AFTER(words)), ct_time_persistent, \
                           collective)

#define CT_SERVED_REQUEST_FORMS(Name, name, NAME, words, ...) \
    CT_REQUEST_FORMS(CT_NAMES_WITH_COUNTS, Name, name, NAME, words, COLLTUNE_##NAME)

/* All but the blocking collectives that the selector has too. */
#define CT_PROFILER_ONLY_NAMES                                                             \
    CT_TRANSFERS(CT_NAMES_WITH_COUNTS)                                                     \
    CT_OTHER_MESSAGE_CALLS(CT_NAMES)                                                       \
    CT_REQUEST_CALLS(CT_NAMES)                                                             \
    CT_CONSTRUCTORS(CT_NAMES)                                                              \
    CT_SERVED_CALLS(CT_SERVED_REQUEST_FORMS)                                               \
    CT_REQUEST_FORMS(CT_NAMES, Barrier, barrier, BARRIER, 1, COLLTUNE_BARRIER)             \
    CT_NAMES_WITH_COUNTS(Alltoallw, alltoallw, ALLTOALLW, 9, ct_time_blocking, CT_UNTUNED) \
    CT_REQUEST_FORMS(CT_NAMES_WITH_COUNTS, Alltoallw, alltoallw, ALLTOALLW, 9, CT_UNTUNED)

#endif
