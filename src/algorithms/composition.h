/* A hierarchical algorithm is data: a stage for each level inside a node, and an algorithm between
 * the nodes. It goes up the levels, across, and down again. */
#ifndef CT_COMPOSITION_H
#define CT_COMPOSITION_H

#include "src/algorithms/algorithm.h"

/* Binomial trees on every level: up for a reduce, down for a broadcast, or both. */
extern const ct_stage ct_binomial_up[CT_NETWORK];
extern const ct_stage ct_binomial_down[CT_NETWORK];
extern const ct_stage ct_binomial_up_down[CT_NETWORK];

/* Members of a ct_algorithm. */
#define CT_COMPOSED(stages, top) \
    .needs = ct_needs_two_levels, .reorders = true, .inside = (stages), .across = (top)

ct_cost ct_composition_cost(const ct_algorithm *composition, const ct_shape *shape);

/* The task is used up. */
void ct_composition_run(const ct_algorithm *composition, ct_task *task,
                        const ct_placement *placement, int root);

#endif
