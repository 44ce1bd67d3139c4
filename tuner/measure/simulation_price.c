#include "tuner/measure/simulation_price.h"

/* That all ranks receive together. */
static double blocks_of(const colltune_call *call)
{
    double ranks = ct_layout_ranks(call->layout);
    bool rooted = ct_collectives[call->collective].flow & (CT_ROOT_SENDS | CT_ROOT_RECEIVES);
    return ct_collectives[call->collective].sized_by_block && !rooted ? ranks * ranks : ranks;
}

void ct_simulation_price_learn(ct_simulation_price *price, const colltune_call *call, double wall_s)
{
    CT_APPEND(price->seen, (ct_timed_size){0, (double)call->bytes, wall_s / blocks_of(call)});
    price->per_block = ct_line_fit(price->seen.items, price->seen.count);
}

double ct_simulation_price_s(const ct_simulation_price *price, const colltune_call *call,
                             double rank_launch_s)
{
    return blocks_of(call) * (price->seen.count
                                  ? ct_line_time_s(price->per_block, (double)call->bytes)
                                  : rank_launch_s);
}

void ct_simulation_price_free(ct_simulation_price *price)
{
    free(price->seen.items);
}
