#include "tuner/decide/trace_costs.h"

#include <math.h>

/* A prediction is slow, so one serves all sizes with the same leading bits, to within 1%. */
enum { SIZE_BITS = 7, SIZES_PER_DOUBLING = 1 << (SIZE_BITS - 1), DOUBLINGS = 42 };

typedef struct {
    const ct_candidate *candidate; /* NULL until it is predicted */
    ct_gaussian time;
} remembered;

typedef struct {
    ct_contest contest;
    remembered *times; /* for each size, the default's and then another choice's */
} price_list;

struct ct_tariff {
    const ct_site *site;
    const colltune_table *table;
    colltune_target target;
    colltune_layout layout;
    price_list lists[COLLTUNE_COLLECTIVE_COUNT];
};

ct_tariff *ct_tariff_make(const ct_site *site, const colltune_table *table, colltune_target target,
                          colltune_layout layout)
{
    ct_tariff *tariff = ct_allocate(1, sizeof *tariff);
    *tariff = (ct_tariff){site, table, target, .layout = layout};
    return tariff;
}

void ct_tariff_free(ct_tariff *tariff)
{
    for (int each = 0; tariff && each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_contest_free(&tariff->lists[each].contest);
        free(tariff->lists[each].times);
    }
    free(tariff);
}

/* Only the collectives that the trace has are fitted. */
static price_list *list_of(ct_tariff *tariff, colltune_collective collective)
{
    price_list *list = &tariff->lists[collective];
    if (!list->times) {
        list->contest = ct_contest_make(tariff->site, collective, CT_ALL_ASSUMPTIONS, NULL);
        list->times = ct_allocate((size_t)2 * SIZES_PER_DOUBLING * DOUBLINGS, sizeof *list->times);
    }
    return list;
}

bool ct_tariff_has_timings(ct_tariff *tariff, colltune_collective collective)
{
    return list_of(tariff, collective)->contest.measurements.count > 0;
}

static ct_gaussian predict(price_list *list, const ct_candidate *candidate, colltune_call call)
{
    int dropped = 0;
    while (call.bytes >> dropped >= 1U << SIZE_BITS)
        dropped++;
    size_t size = (size_t)dropped * SIZES_PER_DOUBLING + (call.bytes >> dropped);
    remembered *known = &list->times[2 * size + (candidate != list->contest.candidates.items)];
    call.bytes = call.bytes >> dropped << dropped;
    if (known->candidate != candidate)
        *known = (remembered){candidate, ct_contest_predict(&list->contest, candidate, &call)};
    return known->time;
}

static ct_quote by_model(ct_tariff *tariff, colltune_collective collective, double bytes,
                         bool with_table)
{
    price_list *list = list_of(tariff, collective);
    colltune_call call = {collective, tariff->layout, (uint64_t)bytes};
    const ct_candidate *standard = list->contest.candidates.items;
    const colltune_choice *choice =
        tariff->table ? &colltune_table_lookup(tariff->table, tariff->target, &call)->choice : NULL;
    const ct_candidate *chosen =
        choice && !ct_choice_is_default(choice) ? ct_contest_find(&list->contest, choice) : NULL;
    ct_gaussian time = predict(list, with_table && chosen ? chosen : standard, call);
    return (ct_quote){exp(time.mean), sqrt(time.variance), chosen != NULL};
}

/* The root handles one message for each rank. They follow each other through its link, and the
 * longest way shows once. */
static double by_messages(const ct_tariff *tariff, const ct_action *call, const ct_action *actions,
                          int ranks)
{
    double busy_s = 0;
    double way_s = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (rank == call->root)
            continue;
        int ppn = tariff->layout.ppn;
        ct_fare fare = ct_message_fare(&tariff->site->common, call->root / ppn, rank / ppn,
                                       actions[rank].bytes);
        double each_s = fmax(fare.link_s, fare.send_s);
        busy_s += each_s;
        way_s = fmax(way_s, fare.whole_s - each_s);
    }
    return busy_s + way_s;
}

ct_quote ct_tariff_quote(void *context, const ct_action *call, const ct_action *actions, int ranks,
                         bool with_table)
{
    ct_tariff *tariff = context;
    if (ranks == 1)
        return (ct_quote){0};
    bool gathers = call->collective == COLLTUNE_GATHERV;
    if ((!gathers && call->collective != COLLTUNE_SCATTERV) ||
        ct_tariff_has_timings(tariff, call->collective))
        return by_model(tariff, call->collective, call->bytes, with_table);
    if (ct_machine_knows(&tariff->site->common.machine, CT_HOCKNEY))
        return (ct_quote){.time_s = by_messages(tariff, call, actions, ranks)};
    ct_quote even =
        by_model(tariff, gathers ? COLLTUNE_GATHER : COLLTUNE_SCATTER, call->bytes, false);
    even.tuned = false;
    return even;
}
