/* A non-blocking broadcast of plain bytes, in place of one of the program's datatype.
 *
 * A dense buffer is those bytes already. Any other is packed into scratch memory, and the program
 * gets a generalized request, which Open MPI's progress completes once the bytes are unpacked. Only
 * one thread at a time may be in MPI. */
#ifndef CT_PACKED_BCAST_H
#define CT_PACKED_BCAST_H

#include <mpi.h>
#include <stdbool.h>

typedef struct ct_packed_bcast ct_packed_bcast;

typedef struct {
    void *buffer;
    int count;
    MPI_Datatype type;
    ct_packed_bcast *packed; /* NULL if the buffer is the program's */
} ct_broadcast_data;

/* The data has less than 2 GiB. Ends the job if memory runs out, since no other rank would know. */
ct_broadcast_data ct_broadcast_as_bytes(ct_broadcast_data data, bool is_root, MPI_Comm comm);

/* Takes over the packed data and its broadcast's request. Returns the request for the program. */
MPI_Request ct_packed_bcast_follow(ct_packed_bcast *packed, MPI_Request broadcast);

/* Instead, if the broadcast did not start. */
void ct_packed_bcast_free(ct_packed_bcast *packed);

#endif
