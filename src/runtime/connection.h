/* Gives each of the program's communicators a wire, on which its own messages meet no others. */
#ifndef CT_CONNECTION_H
#define CT_CONNECTION_H

#include "src/runtime/topology.h"

#include "src/runtime/wire.h"

/* What the ranks of a communicator tell each other. */
typedef struct {
    int job_rank, slot;
    uint64_t step;
} ct_address;

/* Collective over MPI_COMM_WORLD. `threaded` is whether any rank has MPI_THREAD_MULTIPLE. */
void ct_connections_start(bool threaded, const ct_seat *seats);

/* Likewise, and before that. Returns to one rank why the wires will have no shared memory. */
const char *ct_connections_share_memory(MPI_Comm node, bool threaded);

void ct_connections_stop(void);

/* Collective over `comm`, in a time that is linear in its size. Returns where the ranks are, which
 * lasts as long as the wire, or NULL on all ranks if any has no room for another wire. */
const ct_placement *ct_wire_connect(ct_wire *wire, MPI_Comm comm);

/* Leaves a wire that takes no memory. It sends no messages. */
void ct_wire_close(ct_wire *wire, const ct_placement *placement);

#endif
