/* A hierarchical algorithm is data: a stage for each level inside a node, and an algorithm between
 * the nodes. It goes up the levels, across, and down again, so a byte crosses a node's link once.
 * Where a call has a lane, shared memory takes the place of the stages' messages. */
#ifndef CT_COMPOSITION_H
#define CT_COMPOSITION_H

#include "src/algorithms/algorithm.h"

extern const ct_composer ct_by_levels;
extern const ct_stage ct_binomial_stages[CT_NETWORK];

/* With a fan-out among its parameters, a composition has that many leaders on each node. */
bool ct_needs_leaders(const ct_shape *shape);

/* Members of a ct_algorithm. */
#define CT_COMPOSED(top) .composer = &ct_by_levels, .inside = ct_binomial_stages, .across = (top)

#endif
