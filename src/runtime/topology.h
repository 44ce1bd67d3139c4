/* Finds out where the job's ranks run. */
#ifndef CT_TOPOLOGY_H
#define CT_TOPOLOGY_H

#include "src/algorithms/placement.h"

#include <mpi.h>

/* Collective over one node's ranks. Sets this rank's socket and cache. */
typedef void ct_seat_finder(MPI_Comm node, ct_seat *seat);

/* The ranks of this rank's node, in the job's order. Collective; the caller frees it. */
MPI_Comm ct_split_by_node(void);

/* Fills in the seat of each rank of MPI_COMM_WORLD. A node goes by its lowest rank. Collective.
 * Without `find_seat`, a node has no parts. */
void ct_find_seats(MPI_Comm node, ct_seat_finder *find_seat, ct_seat *seats);

/* Asks the MPI, which may compare every pair of ranks, but sends no messages. False if memory runs
 * out. */
bool ct_placement_find(MPI_Comm comm, const ct_seat *seats, ct_placement *placement);

#endif
