#include "tuner/decide/trace_costs.h"

#include "tuner/measure/set_up.h"

#include <math.h>

/* A prediction is slow, so one serves all sizes with the same leading bits, to within 1%.
 * A size that was timed stays as it is, since the models know the most about that very size. */
enum { SIZE_BITS = 7, SIZES_PER_DOUBLING = 1 << (SIZE_BITS - 1), DOUBLINGS = 42 };

typedef struct {
    const ct_candidate *candidate; /* NULL until it is predicted */
    uint64_t bytes;
    ct_estimate time;
    double set_up_s; /* the default's, so that the tuning is not credited with saving it */
} remembered;

typedef struct {
    ct_candidates candidates;
    remembered *times; /* for each size, the default's and then another choice's */
} predictions;

struct ct_cost_model {
    const ct_site *site;
    const colltune_table *table;
    colltune_target target;
    colltune_layout layout;
    predictions lists[COLLTUNE_COLLECTIVE_COUNT];
};

ct_cost_model *ct_cost_model_make(const ct_site *site, const colltune_table *table,
                                  colltune_target target, colltune_layout layout)
{
    ct_cost_model *model = ct_allocate(1, sizeof *model);
    *model = (ct_cost_model){site, table, target, .layout = layout};
    return model;
}

void ct_cost_model_free(ct_cost_model *model)
{
    for (int each = 0; model && each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_candidates_free(&model->lists[each].candidates);
        free(model->lists[each].times);
    }
    free(model);
}

/* Only the collectives that the trace has are fitted. */
static predictions *list_of(ct_cost_model *model, colltune_collective collective)
{
    predictions *list = &model->lists[collective];
    if (!list->times) {
        list->candidates = ct_candidates_make(model->site, collective, CT_ALL_ASSUMPTIONS, NULL);
        list->times = ct_allocate((size_t)2 * SIZES_PER_DOUBLING * DOUBLINGS, sizeof *list->times);
    }
    return list;
}

bool ct_cost_model_has_timings(ct_cost_model *model, colltune_collective collective)
{
    return list_of(model, collective)->candidates.measurements.count > 0;
}

static const remembered *predict(const ct_site *site, predictions *list,
                                 const ct_candidate *candidate, colltune_call call)
{
    int dropped = 0;
    while (call.bytes >> dropped >= 1U << SIZE_BITS)
        dropped++;
    size_t size = (size_t)dropped * SIZES_PER_DOUBLING + (call.bytes >> dropped);
    remembered *known = &list->times[2 * size + (candidate != list->candidates.list.items)];
    if (ct_candidates_timings(&list->candidates, &candidate->choice, &call, NULL) == 0)
        call.bytes = call.bytes >> dropped << dropped;
    if (known->candidate != candidate || known->bytes != call.bytes)
        *known = (remembered){candidate, call.bytes,
                              ct_candidates_predict(&list->candidates, candidate, &call),
                              ct_set_up_s(&site->records, &call)};
    return known;
}

static ct_call_time by_model(ct_cost_model *model, colltune_collective collective, double bytes,
                             bool with_table)
{
    predictions *list = list_of(model, collective);
    colltune_call call = {collective, model->layout, (uint64_t)bytes};
    const ct_candidate *untuned = list->candidates.list.items;
    const colltune_choice *choice =
        model->table ? &colltune_table_lookup(model->table, model->target, &call)->choice : NULL;
    const ct_candidate *chosen = choice && !ct_choice_is_default(choice)
                                     ? ct_candidates_find(&list->candidates, choice)
                                     : NULL;
    const remembered *known =
        predict(model->site, list, with_table && chosen ? chosen : untuned, call);
    return (ct_call_time){exp(known->time.mean), sqrt(known->time.variance), chosen != NULL,
                          known->set_up_s};
}

/* The root handles one message for each rank. They follow each other through its link, and the
 * longest way shows once. */
static double by_messages(const ct_cost_model *model, const ct_action *call,
                          const ct_action *actions, int ranks)
{
    double busy_s = 0;
    double way_s = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (rank == call->root)
            continue;
        int ppn = model->layout.ppn;
        ct_message_cost cost = ct_message_cost_of(&model->site->common, call->root / ppn,
                                                  rank / ppn, actions[rank].bytes);
        double each_s = fmax(cost.link_s, cost.send_s);
        busy_s += each_s;
        way_s = fmax(way_s, cost.whole_s - each_s);
    }
    return busy_s + way_s;
}

ct_call_time ct_cost_model_predict(void *context, const ct_action *call, const ct_action *actions,
                                   int ranks, bool with_table)
{
    ct_cost_model *model = context;
    if (ranks == 1)
        return (ct_call_time){0};
    bool gathers = call->collective == COLLTUNE_GATHERV;
    if ((!gathers && call->collective != COLLTUNE_SCATTERV) ||
        ct_cost_model_has_timings(model, call->collective))
        return by_model(model, call->collective, call->bytes, with_table);
    if (ct_machine_knows(&model->site->common.machine, CT_HOCKNEY))
        return (ct_call_time){.time_s = by_messages(model, call, actions, ranks)};
    ct_call_time even =
        by_model(model, gathers ? COLLTUNE_GATHER : COLLTUNE_SCATTER, call->bytes, false);
    even.tuned = false;
    return even;
}
