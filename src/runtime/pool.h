/* A node's shared memory: one reserved mapping with a part for each rank, from which every
 * communicator's lane is cut. It has no name, so however a job ends, nothing of it is left. */
#ifndef CT_POOL_H
#define CT_POOL_H

#include "src/algorithms/shared/lane.h"

#include <mpi.h>

/* Collective over MPI_COMM_WORLD, of which `node` is this rank's node. If any node is refused its
 * pool, none has one, and one rank gets the cause. Else it returns NULL. */
const char *ct_pool_start(MPI_Comm node, int slots, bool threaded);
void ct_pool_stop(void);

/* For one rank. */
size_t ct_pool_part_bytes(int slots, bool threaded);

/* Whether the slot's last communicator has left nothing to be read. */
bool ct_pool_slot_is_clear(int slot);

/* The first step that no earlier communicator has taken in this slot. */
uint64_t ct_pool_next_step(int slot);

/* Its ranks have these slots, and agree on the first step. Sets *lane to NULL if there is no pool,
 * or nobody to share it with. Returns false if memory runs out. */
bool ct_pool_open_lane(const ct_placement *placement, const uint8_t *slots, uint64_t first_step,
                       ct_lane **lane);

/* Whether the node has more ranks than processors. */
bool ct_pool_is_crowded(void);

/* False if the system refuses. */
bool ct_copy_between_processes(int process, ct_slice own, char *theirs, bool writes);

#endif
