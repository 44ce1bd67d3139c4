#include "models/regression/kernel.h"

#include "models/regression/constants.h"

#include <math.h>

/* Sizes differ little in cost until they outgrow a cache line, or a packet's header. */
enum { LINE_BYTES = 64 };

double ct_size_axis(double bytes)
{
    return log2(bytes + LINE_BYTES);
}

ct_place ct_place_of(const colltune_call *call)
{
    double bytes = ct_is_barrier(call->collective) ? 0 : (double)call->bytes;
    int ranks = ct_layout_ranks(call->layout);
    return (ct_place){
        .axes = {
            [CT_AXIS_BUFFER_BYTES] = ct_size_axis(
                ct_collectives[call->collective].sized_by_block ? bytes * ranks : bytes),
            [CT_AXIS_MESSAGE_BYTES] = ct_size_axis(bytes),
            [CT_AXIS_NODES] = log2(call->layout.nodes),
            [CT_AXIS_PPN] = log2(call->layout.ppn),
            [CT_AXIS_UNEVEN] = !ct_is_power_of_two(ranks),
        }};
}

int ct_place_compare(const ct_place *a, const ct_place *b)
{
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        if (a->axes[axis] != b->axes[axis])
            return a->axes[axis] < b->axes[axis] ? -1 : 1;
    return 0;
}

ct_kernel ct_prior_kernel(bool has_formula)
{
    double factor = has_formula ? 1 : ct_constants.unknown_miss;
    ct_kernel kernel = {0};
    for (ct_scale scale = 0; scale < CT_SCALE_COUNT; scale++)
        kernel.scales[scale] = scale < CT_DECAYS ? pow(factor * ct_constants.usual_miss, 2)
                                                 : 1 / ct_constants.usual_reach;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        kernel.scales[CT_BY_RATE + term] = pow(factor * ct_constants.rate_spread, 2);
    kernel.scales[CT_BY_CHANCE] = pow(factor * ct_constants.least_error, 2);
    /* A fallback is another algorithm. */
    kernel.scales[CT_DECAYS + CT_AXIS_FALLS_BACK] = 1;
    return kernel;
}

/* Exponential correlations are rough enough for the steps that protocols make. */
static inline void split(const ct_kernel *kernel, const ct_place *a, const ct_place *b,
                         double parts[CT_SCALE_COUNT])
{
    double apart[2] = {0};
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++) {
        parts[CT_DECAYS + axis] =
            fabs(a->axes[axis] - b->axes[axis]) * kernel->scales[CT_DECAYS + axis];
        apart[axis >= CT_AXIS_NODES] += parts[CT_DECAYS + axis];
    }
    double size = expf((float)-apart[0]);
    double layout = expf((float)-apart[1]);
    double rates = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        rates += parts[CT_BY_RATE + term] = a->shares[term] * b->shares[term];
    double growth =
        (a->axes[CT_AXIS_NODES] - kernel->usual_nodes) *
            (b->axes[CT_AXIS_NODES] - kernel->usual_nodes) +
        (a->axes[CT_AXIS_PPN] - kernel->usual_ppn) * (b->axes[CT_AXIS_PPN] - kernel->usual_ppn);
    parts[CT_BY_LAYOUT_RATES] = rates * layout;
    parts[CT_BY_GROWTH] = rates * growth;
    parts[CT_BY_SIZE] = size;
    parts[CT_BY_LAYOUT] = layout;
    parts[CT_BY_BOTH] = size * layout;
    for (int kind = 0; kind < CT_BY_CHANCE; kind++)
        parts[kind] *= kernel->scales[kind];
}

double ct_covariance(const ct_kernel *kernel, const ct_place *a, const ct_place *b)
{
    double parts[CT_SCALE_COUNT];
    split(kernel, a, b, parts);
    double sum = 0;
    for (int kind = 0; kind < CT_BY_CHANCE; kind++)
        sum += parts[kind];
    return sum;
}

void ct_covariance_slopes(const ct_kernel *kernel, const ct_place *a, const ct_place *b,
                          double slopes[CT_SCALE_COUNT])
{
    split(kernel, a, b, slopes);
    double by_size = slopes[CT_BY_SIZE] + slopes[CT_BY_BOTH];
    double by_layout = slopes[CT_BY_LAYOUT_RATES] + slopes[CT_BY_LAYOUT] + slopes[CT_BY_BOTH];
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        slopes[CT_DECAYS + axis] *= -(axis < CT_AXIS_NODES ? by_size : by_layout);
}
