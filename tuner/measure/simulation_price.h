/* The wall time of a simulated timing. It goes with the messages and bytes that the simulator
 * moves, and not with the simulated time. */
#ifndef CT_SIMULATION_PRICE_H
#define CT_SIMULATION_PRICE_H

#include "models/network/piecewise.h"
#include "src/core/call.h"
#include "src/core/memory.h"

/* For one collective. Starts as {0}. */
typedef struct {
    CT_LIST(ct_timed_size) seen; /* wall time for each block */
    ct_line per_block;
} ct_simulation_price;

void ct_simulation_price_learn(ct_simulation_price *price, const colltune_call *call,
                               double wall_s);

/* Until a timing was seen, a block is taken to cost as much as launching a rank. */
double ct_simulation_price_s(const ct_simulation_price *price, const colltune_call *call,
                             double rank_launch_s);

void ct_simulation_price_free(ct_simulation_price *price);

#endif
