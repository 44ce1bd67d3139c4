/* The parts from which the shared-memory schedules' costs are made. */
#include "src/algorithms/shared/steps.h"

#include <math.h>

/* A segment of a chunk or more would be the same as none. */
bool ct_needs_one_node(const ct_shape *shape)
{
    return shape->layout.nodes == 1 && shape->ranks <= CT_WIDEST_LANE &&
           shape->segment_bytes < CT_CHUNK_BYTES;
}

bool ct_needs_few_ranks(const ct_shape *shape)
{
    return ct_needs_one_node(shape) && shape->ranks <= CT_FEW_RANKS;
}

double ct_chunk_count(const ct_shape *shape, double bytes)
{
    return fmax(1, ceil(bytes / ct_chunk_bytes((int)shape->segment_bytes)));
}

ct_cost ct_shared_step_cost(const ct_shape *shape, double written, int peers, double bytes)
{
    ct_cost cost = ct_cost_of(CT_LOCAL_HOPS, 1);
    cost.terms[CT_MESSAGES] = fmax(0, peers - 1);
    cost.terms[CT_COPIED_BYTES] = written;
    cost.terms[CT_LOCAL_BYTES] = peers * bytes;
    cost.terms[CT_REDUCED_BYTES] = shape->reduces ? peers * bytes : 0;
    return cost;
}
