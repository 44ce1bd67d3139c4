/* A hierarchical algorithm is data: a stage for each level inside a node, and an algorithm between
 * the nodes. It goes up the levels, across, and down again, so a byte crosses a node's link once.
 * Where a call has a lane, shared memory takes the place of the stages' messages. */
#ifndef CT_COMPOSITION_H
#define CT_COMPOSITION_H

#include "src/algorithms/algorithm.h"

extern const ct_stage ct_binomial_stages[CT_NETWORK];

/* With a fan-out among its parameters, a composition has that many leaders on each node. */
bool ct_needs_leaders(const ct_shape *shape);

ct_cost ct_composition_cost(const ct_algorithm *composition, const ct_shape *shape);

/* The task is used up. */
void ct_composition_run(const ct_algorithm *composition, ct_task *task,
                        const ct_placement *placement);

#endif
