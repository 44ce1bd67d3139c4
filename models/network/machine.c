#include "models/network/machine.h"

#include <math.h>

/* A typical InfiniBand cluster. A refit moves freely from these where nothing was measured. */
static const ct_rates TYPICAL = {{
    [CT_CALLS] = 3e-7,
    [CT_HOPS] = 2e-6,
    [CT_SWITCH_LEVELS] = 5e-7,
    [CT_LOCAL_HOPS] = 5e-7,
    [CT_MESSAGES] = 4e-7,
    [CT_LINK_BYTES] = 1e-10,
    [CT_SHARED_BYTES] = 6e-11,
    [CT_SWITCH_BYTES] = 2e-11,
    [CT_LOCAL_BYTES] = 1e-10,
    [CT_REDUCED_BYTES] = 1e-10,
    [CT_COPIED_BYTES] = 4e-11,
}};

static double typical_ratio(ct_term term, ct_term to)
{
    return TYPICAL.per[term] / TYPICAL.per[to];
}

static ct_path path_of(const ct_link_sample *sample)
{
    return sample->layout.nodes > 1 ? CT_BETWEEN_NODES : CT_WITHIN_NODE;
}

/* Fits the quantities from `first` to `last` together, if each was measured on one of `paths`.
 * Sizes that only some of them reach are left out, since a piece there would give the others no
 * cost. */
static ct_piecewise fit_quantities(const ct_link_samples *samples, unsigned paths,
                                   ct_quantity first, ct_quantity last)
{
    CT_LIST(ct_timed_size) points = {0};
    unsigned present = 0;
    double largest[CT_MAX_SERIES] = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const ct_link_sample *sample = &samples->items[i];
        if (sample->quantity < first || sample->quantity > last || !(paths >> path_of(sample) & 1))
            continue;
        int series = (int)(sample->quantity - first);
        present |= 1U << series;
        largest[series] = fmax(largest[series], (double)sample->bytes);
        CT_APPEND(points, (ct_timed_size){series, (double)sample->bytes, sample->time_s});
    }
    double reach = INFINITY;
    for (ct_quantity each = first; each <= last; each++)
        reach = fmin(reach, largest[each - first]);
    size_t kept = 0;
    for (size_t i = 0; i < points.count; i++)
        if (points.items[i].bytes <= reach)
            points.items[kept++] = points.items[i];
    bool complete = __builtin_popcount(present) == (int)(last - first) + 1;
    ct_piecewise fit = ct_piecewise_fit(points.items, complete ? kept : 0);
    free(points.items);
    return fit;
}

/* The slope of the largest messages, which latency and buffering no longer hide. */
static double long_run_slope(const ct_piecewise *fit, int series)
{
    return fit->count ? fit->pieces[fit->count - 1].lines[series].s_per_byte : 0;
}

static double slope_of(const ct_link_samples *samples, ct_quantity quantity)
{
    ct_piecewise fit = fit_quantities(samples, ~0U, quantity, quantity);
    return long_run_slope(&fit, 0);
}

static double shared_slope(const ct_link_samples *samples, const ct_link *link)
{
    int sharers = 1;
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].quantity == CT_SHARED_GAP)
            sharers = samples->items[i].layout.ppn;
    double alone = long_run_slope(&link->loggp, CT_GAP);
    if (sharers < 2 || alone == 0)
        return 0;
    return fmax(CT_LEAST_ERROR * alone, (slope_of(samples, CT_SHARED_GAP) - alone) / (sharers - 1));
}

static bool has_two_sizes(const ct_link_samples *samples, ct_path path, ct_quantity quantity)
{
    const ct_link_sample *seen = NULL;
    for (size_t i = 0; i < samples->count; i++) {
        const ct_link_sample *sample = &samples->items[i];
        if (sample->quantity != quantity || path_of(sample) != path)
            continue;
        if (seen && seen->bytes != sample->bytes)
            return true;
        seen = sample;
    }
    return false;
}

static ct_link fit_epochs(const ct_link_samples *samples, ct_path path, ct_transfer transfer,
                          ct_synchronisation synchronisation)
{
    ct_quantity first = ct_one_sided_quantity((ct_one_sided){transfer, synchronisation, 0});
    if (!has_two_sizes(samples, path, first))
        return (ct_link){0};
    ct_link link = {fit_quantities(samples, 1U << path, first, first),
                    fit_quantities(samples, 1U << path, first, first + CT_EACH_FURTHER)};
    for (ct_piece *p = link.loggp.pieces; p < link.loggp.pieces + link.loggp.count; p++)
        *p = (ct_piece){p->from_bytes,
                        {[CT_HALF_ROUND_TRIP] = p->lines[CT_WHOLE_EPOCH],
                         [CT_SEND_OVERHEAD] = p->lines[CT_ISSUING],
                         [CT_GAP] = p->lines[CT_EACH_FURTHER]}};
    return link;
}

static void note_upkeep(ct_machine *machine, const ct_link_sample *sample)
{
    int i = 0;
    while (i < machine->upkeep_count &&
           ct_layout_compare(machine->upkeeps[i].layout, sample->layout) != 0)
        i++;
    if (i == CT_MAX_UPKEEPS)
        return;
    machine->upkeep_count += i == machine->upkeep_count;
    ct_upkeep *upkeep = &machine->upkeeps[i];
    upkeep->layout = sample->layout;
    *(sample->quantity == CT_COMM_DUP ? &upkeep->dup_s : &upkeep->free_s) = sample->time_s;
}

ct_machine ct_machine_fit(const ct_link_samples *samples)
{
    ct_machine machine = {
        .reduce_s_per_byte = slope_of(samples, CT_REDUCTION),
        .copy_s_per_byte = slope_of(samples, CT_COPY),
        .switches = ct_switches_fit(samples),
    };
    for (unsigned path = 0; path < CT_PATH_COUNT; path++) {
        machine.links[path] = (ct_link){
            fit_quantities(samples, 1U << path, CT_HALF_ROUND_TRIP, CT_HALF_ROUND_TRIP),
            fit_quantities(samples, 1U << path, CT_HALF_ROUND_TRIP, CT_GAP),
        };
        for (ct_transfer transfer = 0; transfer < CT_TRANSFER_COUNT; transfer++)
            for (ct_synchronisation by = 0; by < CT_SYNCHRONISATION_COUNT; by++)
                machine.one_sided[path][transfer][by] = fit_epochs(samples, path, transfer, by);
    }
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].quantity == CT_COMM_DUP || samples->items[i].quantity == CT_COMM_FREE)
            note_upkeep(&machine, &samples->items[i]);
    machine.shared_s_per_byte = shared_slope(samples, &machine.links[CT_BETWEEN_NODES]);
    return machine;
}

ct_loggp ct_loggp_of(const ct_piece *piece)
{
    double send_s = piece->lines[CT_SEND_OVERHEAD].start_s;
    double receive_s = piece->lines[CT_RECEIVE_OVERHEAD].start_s;
    return (ct_loggp){
        .latency_s = fmax(0, piece->lines[CT_HALF_ROUND_TRIP].start_s - send_s - receive_s),
        .send_overhead_s = send_s,
        .receive_overhead_s = receive_s,
        .gap_s = piece->lines[CT_GAP].start_s,
        .gap_s_per_byte = piece->lines[CT_GAP].s_per_byte,
    };
}

/* A path that was not measured borrows the other's parameters. */
static const ct_piecewise *fit_for(const ct_machine *machine, ct_theory theory, ct_path path)
{
    const ct_link *own = &machine->links[path];
    const ct_link *other = &machine->links[CT_PATH_COUNT - 1 - path];
    if (theory == CT_HOCKNEY)
        return own->hockney.count ? &own->hockney : &other->hockney;
    return own->loggp.count ? &own->loggp : &other->loggp;
}

bool ct_machine_knows(const ct_machine *machine, ct_theory theory)
{
    return fit_for(machine, theory, CT_BETWEEN_NODES)->count > 0;
}

typedef struct {
    double hop_s, message_s, byte_s;
} path_rates;

static path_rates theory_rates(const ct_machine *machine, ct_theory theory, ct_path path,
                               double bytes)
{
    const ct_piece *piece = ct_piecewise_at(fit_for(machine, theory, path), bytes);
    if (theory == CT_HOCKNEY) {
        ct_line line = piece->lines[0];
        return (path_rates){line.start_s, line.start_s, line.s_per_byte};
    }
    ct_loggp p = ct_loggp_of(piece);
    return (path_rates){p.send_overhead_s + p.latency_s + p.receive_overhead_s,
                        fmax(p.gap_s, p.send_overhead_s), p.gap_s_per_byte};
}

static double known_or(double rate, double otherwise)
{
    return rate > 0 ? rate : otherwise;
}

static ct_rates rates_from(const ct_machine *machine, path_rates far, path_rates near)
{
    return (ct_rates){{
        [CT_HOPS] = far.hop_s,
        [CT_LOCAL_HOPS] = near.hop_s,
        [CT_MESSAGES] = far.message_s,
        [CT_LINK_BYTES] = far.byte_s,
        [CT_SHARED_BYTES] = known_or(machine->shared_s_per_byte, far.byte_s),
        [CT_LOCAL_BYTES] = near.byte_s,
        [CT_REDUCED_BYTES] = machine->reduce_s_per_byte,
        [CT_COPIED_BYTES] = machine->copy_s_per_byte,
    }};
}

double ct_machine_time_s(const ct_machine *machine, ct_theory theory, const ct_cost *cost)
{
    if (!ct_machine_knows(machine, theory))
        return NAN;
    double bytes = ct_cost_message_bytes(cost);
    path_rates near = theory_rates(machine, theory, CT_WITHIN_NODE, bytes);
    bool leaves_node = cost->terms[CT_HOPS] + cost->terms[CT_LINK_BYTES] > 0;
    path_rates far = leaves_node ? theory_rates(machine, theory, CT_BETWEEN_NODES, bytes) : near;
    ct_rates rates = rates_from(machine, far, near);
    double time_s = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        time_s += cost->terms[term] * rates.per[term];
    return time_s;
}

/* What a message costs beyond its bytes. Unlike a piece's own start, it cannot vanish. */
static double time_beyond_bytes(const ct_piecewise *fit, int series, double bytes, double byte_s)
{
    double empty_s = ct_line_time_s(fit->pieces[0].lines[series], 1);
    double time_s = ct_line_time_s(ct_piecewise_at(fit, bytes)->lines[series], bytes);
    return fmax(empty_s, time_s - bytes * byte_s);
}

static path_rates steady_rates(const ct_machine *machine, ct_path path, double bytes)
{
    const ct_piecewise *hockney = fit_for(machine, CT_HOCKNEY, path);
    const ct_piecewise *loggp = fit_for(machine, CT_LOGGP, path);
    double byte_s = long_run_slope(hockney, 0);
    double hop_s = time_beyond_bytes(hockney, 0, bytes, byte_s);
    double message_s = loggp->count ? time_beyond_bytes(loggp, CT_GAP, bytes, byte_s)
                                    : hop_s * typical_ratio(CT_MESSAGES, CT_HOPS);
    return (path_rates){hop_s, message_s, byte_s};
}

/* A share of a hop, since a long message's handshake crosses the same switches. */
static double level_share(const ct_switches *switches)
{
    return switches->level_s > 0 ? switches->level_s / switches->hop_s
                                 : typical_ratio(CT_SWITCH_LEVELS, CT_HOPS);
}

ct_rates ct_machine_starting_rates(const ct_machine *machine, double message_bytes)
{
    if (!ct_machine_knows(machine, CT_HOCKNEY))
        return TYPICAL;
    path_rates near = steady_rates(machine, CT_WITHIN_NODE, message_bytes);
    ct_rates rates =
        rates_from(machine, steady_rates(machine, CT_BETWEEN_NODES, message_bytes), near);
    rates.per[CT_SWITCH_LEVELS] = rates.per[CT_HOPS] * level_share(&machine->switches);
    rates.per[CT_SWITCH_BYTES] =
        rates.per[CT_LINK_BYTES] * typical_ratio(CT_SWITCH_BYTES, CT_LINK_BYTES);
    rates.per[CT_CALLS] =
        steady_rates(machine, CT_WITHIN_NODE, 0).hop_s * typical_ratio(CT_CALLS, CT_HOPS);
    for (int term = 0; term < CT_TERM_COUNT; term++)
        rates.per[term] = known_or(rates.per[term], TYPICAL.per[term]);
    return rates;
}
