/* A frame joins a composition's levels, for one kind of collective. */
#ifndef CT_FRAMES_H
#define CT_FRAMES_H

#include "src/algorithms/compositions/composition.h"
#include "src/algorithms/parts.h"

/* A composition at work. A frame may change the task. */
typedef struct {
    const ct_algorithm *algorithm;
    const ct_placement *placement;
    ct_task *task;
} ct_composed;

/* A call as the ranks of one node see it, and as one leader for each node does. */
typedef struct {
    const ct_algorithm *algorithm;
    const ct_shape *whole;
    ct_shape node, leaders;
} ct_levels;

typedef struct {
    void (*run)(const ct_composed *);
    ct_cost (*cost)(const ct_levels *);
} ct_frame;

extern const ct_frame ct_vector_frame, ct_barrier_frame, ct_scan_frame;
extern const ct_frame ct_rooted_blocks_frame, ct_allgather_frame, ct_reduce_scatter_frame;
extern const ct_frame ct_alltoall_frame, ct_alltoallv_frame;

/* The steps inside this rank's node. A `leader` is one of its ranks. */
void ct_node_reduce(const ct_composed *c, const char *in, ct_slice sum, int leader);
void ct_node_bcast(const ct_composed *c, ct_slice data, int leader);

/* Between each rank's `own` part and `all` on the leader, which is in the placement's order. */
void ct_node_parts(const ct_composed *c, char *own, char *all, const ct_cut *cut, int leader,
                   bool scatters);

/* Of a stage on `bytes`, with the traffic of all nodes. */
ct_cost ct_node_stage_cost(const ct_levels *levels, double bytes, bool up);
ct_cost ct_on_every_node(const ct_levels *levels, ct_cost cost);

/* The root on its node, and else the node's first rank. */
static inline int ct_node_leader(const ct_placement *p, int root)
{
    const ct_domain *node = &p->domains[CT_NODE];
    bool holds_root = node->begin <= p->position[root] && p->position[root] < node->end;
    return holds_root ? root : p->order[node->begin];
}

#endif
