#include "tuner/plan/screening.h"

#include "tuner/decide/admission.h"
#include "tuner/decide/candidates.h"
#include "tuner/measure/launch_settings.h"
#include "tuner/measure/live.h"
#include "tuner/system/progress.h"

#include <math.h>
#include <string.h>

/* Each algorithm may take this many times its even share of the time, since those with low ids are
 * the well-known ones, and a later command can take up the rest. */
static const double OVERBOOKING = 1.5;

typedef struct {
    colltune_call call;
    double time_s, price_s, weight;
} errand;

typedef struct {
    ct_testing *testing;
    ct_source *source;
    unsigned assumptions;
    CT_LIST(errand) errands;   /* the cheapest for their weight first */
    CT_LIST(ct_algorithm) due; /* by id */
} screening;

static bool is_timed(const ct_records *records, const ct_algorithm *algorithm,
                     colltune_layout layout)
{
    for (const ct_measurement *m = records->measurements.items;
         m < records->measurements.items + records->measurements.count; m++)
        if (m->call.collective == algorithm->collective &&
            ct_layout_compare(m->call.layout, layout) == 0 &&
            strcmp(m->choice.algorithm, algorithm->name) == 0)
            return true;
    return false;
}

static void add_collective(screening *s, colltune_collective collective)
{
    const ct_site *site = s->testing->site;
    const ct_source *source = s->source;
    if (source->choices[collective].count == 0)
        return;
    ct_candidates candidates = ct_candidates_make(site, collective, s->assumptions, NULL);
    colltune_layout largest = {0};
    for (const colltune_call *call = source->scope.items;
         call < source->scope.items + source->scope.count; call++) {
        if (call->collective != collective)
            continue;
        double time_s = exp(ct_candidates_predict(&candidates, candidates.list.items, call).mean);
        CT_APPEND(s->errands, (errand){*call, time_s, source->price_s(source, call, time_s),
                                       source->weight(source, call)});
        largest = call->layout;
    }
    ct_candidates_free(&candidates);
    for (size_t i = 0; largest.nodes > 0 && i < site->catalog.count; i++) {
        const ct_algorithm *algorithm = &site->catalog.items[i];
        colltune_choice choice = ct_choice_named(algorithm->name);
        if (algorithm->collective == collective && ct_is_chosen_at_launch(site, algorithm) &&
            !ct_is_barred(&site->records.faults, algorithm) &&
            !ct_choice_lacks(site->adapter, algorithm, &choice, s->assumptions) &&
            !is_timed(&site->records, algorithm, largest))
            CT_APPEND(s->due, *algorithm);
    }
}

static int by_bargain(const void *a, const void *b)
{
    const errand *left = a;
    const errand *right = b;
    return CT_COMPARE(left->price_s * right->weight, right->price_s * left->weight);
}

static int by_id(const void *a, const void *b)
{
    const ct_algorithm *left = a;
    const ct_algorithm *right = b;
    int order = CT_COMPARE(left->id, right->id);
    return order ? order : CT_COMPARE(left->collective, right->collective);
}

/* A failure is looked into in launches of its own, after which this one is started again. */
static colltune_status time_all(const screening *s, const char *settings,
                                const colltune_choice *choices, double end_s, colltune_error *error)
{
    ct_testing *t = s->testing;
    ct_live_allow(s->source, t->end_s);
    for (const errand *e = s->errands.items; e < s->errands.items + s->errands.count; e++) {
        const colltune_choice *choice = &choices[e->call.collective];
        if (!*choice->algorithm || ct_clock_s() + e->price_s > end_s)
            continue;
        CT_TRY(ct_cluster_launch_with(t->cluster, t->probe, settings, error));
        if (!t->probe->process)
            break;
        ct_step step = {.call = e->call};
        ct_step_add(&step, choice, e->time_s);
        CT_TRY(ct_source_take(s->source, &step, t->site, &(bool){false}, error));
    }
    return COLLTUNE_OK;
}

/* The battery costs no launch of its own here. What there is no time for is tested if it wins. */
static colltune_status screen(const screening *s, const ct_algorithm *first,
                              const ct_algorithm *end, double length_s, colltune_error *error)
{
    ct_testing *t = s->testing;
    colltune_choice choices[COLLTUNE_COLLECTIVE_COUNT] = {0};
    char *settings = NULL;
    FILE *out = ct_text_stream(&settings);
    for (const ct_algorithm *each = first; each < end; each++) {
        choices[each->collective] = ct_choice_named(each->name);
        char *setting = t->site->adapter->setting_for(each);
        fputs(setting, out);
        free(setting);
    }
    fclose(out);
    ct_progress("testing the MPI's algorithms");
    ct_testing in_passing = *t;
    in_passing.end_s = fmin(t->end_s, ct_clock_s() + t->cluster->launch_s + length_s);
    colltune_status status = time_all(s, settings, choices, in_passing.end_s, error);
    free(settings);
    for (const ct_algorithm *each = first; each < end && !status && t->probe->process; each++)
        status =
            ct_test_choices(&in_passing, each->collective,
                            &(ct_choices){&choices[each->collective], 1}, s->assumptions, error);
    return status;
}

colltune_status ct_screen(ct_testing *testing, ct_source *source, unsigned assumptions,
                          bool *complete, colltune_error *error)
{
    screening s = {testing, source, .assumptions = assumptions};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        add_collective(&s, each);
    CT_SORT(s.errands, by_bargain);
    CT_SORT(s.due, by_id);
    double launch_s = testing->cluster->launch_s;
    double each_s = OVERBOOKING * (testing->end_s - ct_clock_s()) / fmax(1, (double)s.due.count);
    colltune_status status = COLLTUNE_OK;
    size_t first = 0;
    for (size_t end = 0; first < s.due.count && status == COLLTUNE_OK &&
                         ct_clock_s() + 2 * launch_s < testing->end_s;
         first = end) {
        while (end < s.due.count && s.due.items[end].id == s.due.items[first].id)
            end++;
        status = screen(&s, &s.due.items[first], &s.due.items[end],
                        fmax(launch_s, each_s * (double)(end - first)), error);
    }
    *complete = first == s.due.count;
    free(s.errands.items);
    free(s.due.items);
    return status;
}
