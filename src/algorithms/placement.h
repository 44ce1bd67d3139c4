/* Which of a communicator's ranks share a cache, a socket and a node, as one of them sees it. */
#ifndef CT_PLACEMENT_H
#define CT_PLACEMENT_H

#include "src/algorithms/task.h"
#include "src/core/colltune.h"

/* A level's group has one rank from each part of it: the ranks of a last-level cache, the caches of
 * a socket, the sockets of a node, the nodes. */
typedef enum { CT_CACHE, CT_SOCKET, CT_NODE, CT_NETWORK, CT_LEVEL_COUNT } ct_level;

/* Where a rank of the job runs. Ranks that are bound to no single socket or cache have 0 for it. */
typedef struct {
    int node;
    uint16_t socket, cache;
} ct_seat;

/* The cache, socket, node or network that this rank is in. */
typedef struct {
    int begin, end; /* in the placement's order */
    int parts;
    int own_part;
    const int *starts;  /* of each part in that order; NULL if the parts are ranks */
    const int *leaders; /* the first rank of each */
} ct_domain;

typedef struct {
    int size;
    int rank;
    int *job_ranks;  /* each rank's rank in MPI_COMM_WORLD, or below 0 */
    int nodes;       /* 0 if some rank is from another job */
    int *order;      /* the ranks, by node, socket and cache */
    int *position;   /* of each rank in that order */
    int least_ppn;   /* on any node */
    bool is_sorted;  /* that order is the ranks' own */
    bool is_blocked; /* it is, but for the order inside each node */
    ct_domain domains[CT_LEVEL_COUNT];
} ct_placement;

/* Takes a time that is linear in `size`. `seats` are those of the job's ranks. False if memory runs
 * out. */
bool ct_placement_of(const int *job_ranks, int size, int rank, const ct_seat *seats,
                     ct_placement *placement);

size_t ct_placement_bytes(int size);
void ct_placement_free(ct_placement *placement);

/* Uneven placement counts as its average. There must be nodes. */
colltune_layout ct_placement_layout(const ct_placement *placement);

/* Where a node's ranks start in the placement's order; for one beyond the last node, its end. */
static inline int ct_node_start(const ct_placement *placement, int node)
{
    return node < placement->nodes ? placement->domains[CT_NETWORK].starts[node] : placement->size;
}

/* Numbered as the leader of this rank's part sees it. The root leads every part that it is in. */
ct_group ct_placement_group(const ct_placement *placement, ct_level level, int root);

#endif
