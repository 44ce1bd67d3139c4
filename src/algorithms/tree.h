/* What the trees share: a vector flows down or up one, in segments. */
#ifndef CT_ALGORITHMS_TREE_H
#define CT_ALGORITHMS_TREE_H

#include "src/algorithms/algorithm.h"
#include "src/algorithms/formulas.h"

enum { CT_MOST_CHILDREN = 7 * CT_MOST_BRANCHES };

/* One member's links in a tree whose root is member 0. */
typedef struct {
    int parent;
    int child_count;
    int children[CT_MOST_CHILDREN]; /* the largest subtree first */
} ct_family;

/* In elements. The last segment may be shorter. */
int ct_segment_length(const ct_task *task);
ct_slice ct_segment_at(const ct_task *task, const char *buffer, int from, int length);

/* Broadcasts `out`, to `burst` children at a time unless it is in segments. */
void ct_flow_down(const ct_task *task, const ct_family *family, int burst);

/* Reduces `in` into the root's `out`, with the operands in any order. */
void ct_flow_up(const ct_task *task, const ct_family *family);

/* A tree's cost for one segment. */
typedef struct {
    ct_cost fill;  /* from the root to the last leaf */
    ct_cost stage; /* at the busiest rank or link, which every later segment waits for */
} ct_tree_cost;

typedef ct_tree_cost (*ct_tree_formula)(const ct_shape *shape, double segment_bytes);

ct_cost ct_pipelined_cost(const ct_shape *shape, ct_tree_formula segment_cost, double bytes);
ct_tree_cost ct_tree_with_level(ct_tree_cost so_far, ct_cost level);
ct_tree_cost ct_binary_levels_cost(const ct_shape *shape, double bytes);

/* In a tree that is numbered level by level, the messages out of the busiest node. The senders are
 * the `level.distance` ranks from `first` up. */
int ct_leaving_a_node(const ct_shape *shape, ct_round level, int first);

/* In a binomial or k-nomial tree, the root takes part in every level. */
static inline ct_tree_cost ct_tree_through_root(ct_cost levels)
{
    return (ct_tree_cost){levels, levels};
}

#endif
