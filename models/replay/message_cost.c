#include "models/replay/message_cost.h"

#include <math.h>

static double line_s(const ct_piecewise *fit, int series, double bytes)
{
    return ct_line_time_s(ct_piecewise_at(fit, bytes)->lines[series], bytes);
}

/* A path that was not measured borrows the other's parameters. */
static ct_message_cost between_neighbours(const ct_machine *machine, ct_path path, double bytes)
{
    const ct_link *link =
        &machine->links[machine->links[path].hockney.count ? path : CT_PATH_COUNT - 1 - path];
    if (link->hockney.count == 0)
        return (ct_message_cost){0};
    ct_message_cost cost = {.whole_s = line_s(&link->hockney, 0, bytes)};
    if (link->loggp.count == 0) {
        cost.link_s = bytes * ct_piecewise_at(&link->hockney, bytes)->lines[0].s_per_byte;
        return cost;
    }
    /* The shares of the round trip come from one fit, so that its errors cancel. */
    double scale = cost.whole_s / line_s(&link->loggp, CT_HALF_ROUND_TRIP, bytes);
    cost.link_s = fmin(cost.whole_s, line_s(&link->loggp, CT_GAP, bytes));
    cost.send_s = fmin(cost.whole_s, scale * line_s(&link->loggp, CT_SEND_OVERHEAD, bytes));
    cost.receive_s = fmin(cost.whole_s, scale * line_s(&link->loggp, CT_RECEIVE_OVERHEAD, bytes));
    return cost;
}

ct_message_cost ct_message_cost_of(const ct_common *common, int from_node, int to_node,
                                   double bytes)
{
    ct_message_cost cost = between_neighbours(
        &common->machine, from_node == to_node ? CT_WITHIN_NODE : CT_BETWEEN_NODES, bytes);
    int levels = ct_switch_levels(common->machine.switches.leaf_nodes, from_node, to_node);
    if (levels == 0 || cost.whole_s == 0)
        return cost;
    double levels_s =
        levels * ct_machine_starting_rates(&common->machine, bytes).per[CT_SWITCH_LEVELS];
    cost.receive_s += levels_s * cost.receive_s / cost.whole_s;
    cost.whole_s += levels_s;
    return cost;
}
