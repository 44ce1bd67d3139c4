/* Which of a communicator's ranks share a node. */
#ifndef CT_PLACEMENT_H
#define CT_PLACEMENT_H

#include "src/colltune.h"
#include "src/selector/wire.h"

typedef struct {
    int size;
    int *job_ranks; /* each rank's rank in MPI_COMM_WORLD */
    int nodes;      /* 0 if some rank is from another job */
    int *by_node;   /* the ranks, node after node */
    int *position;  /* of each rank in by_node */
    int *node;      /* of each rank */
    int *starts;    /* of each node in by_node, then the end */
    int *leaders;   /* the first rank of each node */
    uint64_t members_digest;
} ct_placement;

/* Gives each rank of MPI_COMM_WORLD the lowest such rank on its node. Collective. */
void ct_find_job_nodes(int *node_of);

/* Both return false if memory runs out, and send no messages. The first takes a time that is linear
 * in `size`. The second asks the MPI, which may compare every pair of ranks. */
bool ct_placement_of(const int *job_ranks, int size, const int *node_of, ct_placement *placement);
bool ct_placement_find(MPI_Comm comm, const int *node_of, ct_placement *placement);

size_t ct_placement_bytes(int size);
void ct_placement_free(ct_placement *placement);

/* Uneven placement counts as its average. There must be nodes. */
colltune_layout ct_placement_layout(const ct_placement *placement);

/* All ranks, with those of a node next to each other, from `root`. */
ct_group ct_placement_all(const ct_placement *placement, int rank, int root);

/* The ranks on this one's node. Their leader is the root if it is among them. */
ct_group ct_placement_node(const ct_placement *placement, int rank, int root);

/* The nodes' leaders, from the root, numbered as this rank's leader sees them. */
ct_group ct_placement_leaders(const ct_placement *placement, int rank, int root);

#endif
