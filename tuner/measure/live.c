#include "tuner/measure/live.h"

#include "src/core/units.h"
#include "tuner/measure/blame.h"
#include "tuner/measure/grid.h"
#include "tuner/measure/launch_settings.h"
#include "tuner/measure/set_up.h"
#include "tuner/measure/simulation_price.h"
#include "tuner/system/progress.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { USUAL_MAX_BYTES = 1 << 20, MOST_SEGMENTS = 4096 };

/* The part of the time after the search that a step which is under way may take. */
static const double OVERRUN = 0.5;

typedef struct {
    ct_launch launch;
    ct_probe probe;
} instance;

typedef struct {
    ct_source source;
    const ct_site *site;
    ct_cluster *cluster;
    ct_probe *probe;
    CT_LIST(ct_demand) demands; /* of the application, as they are timed here; sorted */
    double end_s;
    CT_LIST(instance) instances; /* for an MPI that takes its choice at launch */
    ct_simulation_price simulation_prices[COLLTUNE_COLLECTIVE_COUNT];
    /* What this search must not try again. Only a fault is also stored. */
    ct_faults failed_algorithms; /* at fault, suspect or unavailable */
    ct_calls failed_calls;       /* with the default too */
} live;

uint64_t ct_live_max_bytes(const ct_options *options)
{
    uint64_t usual = options->min_bytes > USUAL_MAX_BYTES ? options->min_bytes : USUAL_MAX_BYTES;
    return options->max_bytes ? options->max_bytes : usual;
}

static double weight(const ct_source *source, const colltune_call *call)
{
    const live *l = (const live *)source;
    if (l->demands.count > 0) {
        double share = 0;
        for (size_t i = CT_LOWER_BOUND(l->demands, call, ct_order_calls);
             i < l->demands.count && !ct_call_compare(&l->demands.items[i].call, call); i++)
            share += l->demands.items[i].share;
        return ct_constants.background_weight + ct_constants.application_weight * share;
    }
    /* Jobs mostly fill their nodes, and the whole allocation is the nearest thing to a large job.
     */
    colltune_layout all = l->cluster->layout;
    if (call->layout.ppn < all.ppn)
        return ct_constants.partial_weight;
    return call->layout.nodes == all.nodes ? ct_constants.whole_weight : 1;
}

/* A choice whose parameters make it the same as another is not offered. */
static bool offers(const ct_source *source, const colltune_call *call,
                   const ct_algorithm *algorithm, const colltune_choice *choice)
{
    const ct_cluster *cluster = ((const live *)source)->cluster;
    uint64_t segment = (uint64_t)choice->segment_bytes;
    int ranks = ct_layout_ranks(call->layout);
    bool installed =
        algorithm->id != 0 || ct_choice_is_default(choice) || cluster->launch.adapter->simulates;
    bool segment_tells =
        !segment || (segment < call->bytes && segment * MOST_SEGMENTS >= call->bytes);
    return installed && ct_cluster_can_run(cluster, call) && segment_tells &&
           choice->fanout < ranks && (choice->radix <= ranks || choice->radix == CT_USUAL_RADIX) &&
           ct_algorithm_applies(algorithm, choice, call);
}

static double price_s(const ct_source *source, const colltune_call *call, double time_s)
{
    const live *l = (const live *)source;
    const ct_cluster *cluster = l->cluster;
    if (!source->exact)
        return ct_cluster_price_s(cluster, call->layout, time_s);
    return ct_simulation_price_s(&l->simulation_prices[call->collective], call,
                                 cluster->launch_s / ct_layout_ranks(cluster->layout));
}

static double left_s(const ct_source *source)
{
    return ((const live *)source)->end_s - ct_clock_s();
}

/* NULL where the shared probe serves the step. */
static instance *instance_for(live *l, const ct_step *step)
{
    if (!l->cluster->launch.adapter->simulates || ct_choice_is_default(&step->choices[0]))
        return NULL;
    for (size_t i = 0; i < l->instances.count; i++) {
        const ct_launch *launch = &l->instances.items[i].launch;
        if (launch->collective == step->call.collective &&
            ct_choice_compare(&launch->choice, &step->choices[0]) == 0)
            return &l->instances.items[i];
    }
    instance added = {.launch = l->cluster->launch};
    added.launch.collective = step->call.collective;
    added.launch.choice = step->choices[0];
    CT_APPEND(l->instances, added);
    return &l->instances.items[l->instances.count - 1];
}

static bool has_failed(const live *l, const colltune_call *call, const colltune_choice *choice)
{
    for (size_t i = 0; i < l->failed_calls.count; i++)
        if (ct_call_compare(&l->failed_calls.items[i], call) == 0)
            return true;
    for (size_t i = 0; i < l->failed_algorithms.count; i++)
        if (l->failed_algorithms.items[i].call.collective == call->collective &&
            strcmp(l->failed_algorithms.items[i].choice.algorithm, choice->algorithm) == 0)
            return true;
    return false;
}

/* An algorithm that costs a launch is left to the screening. */
static bool still_offers(const ct_source *source, const colltune_call *call,
                         const ct_algorithm *algorithm, const colltune_choice *choice)
{
    const live *l = (const live *)source;
    return !ct_is_chosen_at_launch(l->site, algorithm) && offers(source, call, algorithm, choice) &&
           !has_failed(l, call, choice);
}

static void add_results(const live *l, const ct_step *step, const ct_sample *samples, int i,
                        ct_records *results)
{
    if (step->rounds == 0)
        CT_APPEND(results->measurements, (ct_measurement){step->call, step->choices[i],
                                                          samples[i].time_s, samples[i].spread});
    /* On a real machine, one call cannot tell a set-up from a disturbance. */
    if (l->source.exact && ct_choice_is_default(&step->choices[i]))
        ct_set_up_note(&results->facts, &step->call, samples[i].first_s, samples[i].time_s);
    for (int round = 0; i > 0 && samples[0].right && round < step->rounds; round++) {
        ct_pair pair = {step->call,
                        step->choices[i],
                        l->cluster->launch_id,
                        samples[0].rounds_s[round],
                        samples[i].rounds_s[round],
                        (double)time(NULL),
                        samples[0].overlapped_s[round],
                        samples[i].overlapped_s[round]};
        bool is_whole = !ct_is_nonblocking(step->call.collective) ||
                        (pair.default_overlapped_s > 0 && pair.tuned_overlapped_s > 0);
        if (is_whole && pair.default_s > 0 && pair.tuned_s > 0)
            CT_APPEND(results->pairs, pair);
    }
}

/* Gives each choice's outcome, unless the step cannot start before `end_s`. The timings of those
 * that pass go to `results`, unless it is NULL. */
static colltune_status attempt(live *l, const ct_step *step, double end_s, ct_records *results,
                               ct_run_outcome *outcomes, colltune_error *error)
{
    ct_cluster *cluster = l->cluster;
    double deadline_s = end_s + OVERRUN * (cluster->end_s - end_s);
    instance *own = instance_for(l, step);
    ct_probe *probe = own ? &own->probe : l->probe;
    for (int i = 0; i < step->count; i++)
        outcomes[i] = CT_RUN_OUT_OF_TIME;
    ct_cluster_choose(cluster, l->probe, l->site, step->call.collective, &step->choices[0]);
    if (!own)
        CT_TRY(ct_cluster_relaunch(cluster, probe, end_s, error));
    if (end_s - ct_clock_s() <= (probe->process ? 0 : cluster->launch_s) ||
        (!own && !probe->process))
        return COLLTUNE_OK;
    if (!probe->process) {
        ct_probe_close(probe);
        ct_probe_start(&own->launch, cluster->end_s, probe, error);
    }
    ct_sample samples[CT_MAX_CHOICES] = {0};
    double began_s = ct_clock_s();
    ct_response response = probe->process
                               ? ct_cluster_time(cluster, probe, step, end_s, deadline_s, samples)
                               : CT_ENDED;
    CT_TRY(ct_check_interrupt(error));
    if (l->source.exact && response == CT_ANSWERED && step->rounds == 0)
        ct_simulation_price_learn(&l->simulation_prices[step->call.collective], &step->call,
                                  ct_clock_s() - began_s);
    for (int i = 0; i < step->count; i++) {
        outcomes[i] = ct_outcome_of(response, &samples[i], deadline_s);
        if (results && outcomes[i] == CT_RUN_PASSED && samples[i].repeats > 0)
            add_results(l, step, samples, i, results);
    }
    return COLLTUNE_OK;
}

/* One choice of a step, by itself. */
typedef struct {
    live *l;
    ct_step step;
    ct_records *results;
} suspect;

/* It may outlast the search, so that no suspect ships for want of time. */
static colltune_status rerun(void *context, bool control, ct_run_outcome *outcome,
                             colltune_error *error)
{
    const suspect *s = context;
    ct_step step = s->step;
    if (control)
        step.choices[0] = ct_choice_named(CT_DEFAULT);
    return attempt(s->l, &step, s->l->cluster->end_s, control ? NULL : s->results, outcome, error);
}

static colltune_status investigate(suspect *s, ct_run_outcome first, colltune_error *error)
{
    ct_finding finding;
    CT_TRY(ct_investigate(first, rerun, s, &finding, error));
    if (finding.blame == CT_NO_FAULT)
        return COLLTUNE_OK;
    ct_fault fault = {s->step.call, s->step.choices[0], finding.kind};
    if (ct_choice_is_default(&fault.choice))
        finding.blame = CT_DEFAULT_FAILS;
    const instance *own = instance_for(s->l, &s->step);
    ct_note_finding(finding, &fault.call, &fault.choice, own ? &own->probe : s->l->probe);
    if (finding.blame == CT_DEFAULT_FAILS)
        CT_APPEND(s->l->failed_calls, fault.call);
    else
        CT_APPEND(s->l->failed_algorithms, fault);
    if (finding.blame == CT_AT_FAULT)
        CT_APPEND(s->results->faults, fault);
    return COLLTUNE_OK;
}

/* The choices are timed together where that works, and otherwise one by one. */
static colltune_status measure(ct_source *source, const ct_step *step, ct_records *results,
                               colltune_error *error)
{
    live *l = (live *)source;
    bool together = !l->cluster->launch.adapter->simulates;
    for (int i = 0; i < step->count; i++)
        together = together && !has_failed(l, &step->call, &step->choices[i]);
    ct_run_outcome outcomes[CT_MAX_CHOICES] = {0};
    if (together)
        CT_TRY(attempt(l, step, l->end_s, results, outcomes, error));
    for (int i = 0; i < step->count; i++) {
        if (has_failed(l, &step->call, &step->choices[i]))
            continue;
        suspect alone = {
            l, {step->call, 1, {step->choices[i]}, .expected_s = {step->expected_s[i]}}, results};
        if (!together)
            CT_TRY(attempt(l, &alone.step, l->end_s, results, &outcomes[i], error));
        CT_TRY(investigate(&alone, outcomes[i], error));
    }
    return COLLTUNE_OK;
}

static void close_live(ct_source *source)
{
    live *l = (live *)source;
    for (size_t i = 0; i < l->instances.count; i++)
        ct_probe_close(&l->instances.items[i].probe);
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        ct_simulation_price_free(&l->simulation_prices[each]);
    free(l->instances.items);
    free(l->demands.items);
    free(l->failed_algorithms.items);
    free(l->failed_calls.items);
}

static void add_choices(const ct_algorithm *algorithm, const ct_options *options,
                        ct_choices *choices)
{
    static const ct_short_list none = {.count = 1};
    const ct_short_list *branchings = algorithm->parameters & CT_USES_FANOUT  ? &options->fanouts
                                      : algorithm->parameters & CT_USES_RADIX ? &options->radixes
                                                                              : &none;
    int segments = algorithm->parameters & CT_USES_SEGMENT ? options->segments.count : 0;
    for (int b = 0; b < branchings->count; b++) {
        colltune_choice choice = ct_choice_named(algorithm->name);
        *(algorithm->parameters & CT_USES_FANOUT ? &choice.fanout : &choice.radix) =
            branchings->values[b];
        CT_APPEND(*choices, choice);
        for (int s = 0; s < segments; s++) {
            choice.segment_bytes = options->segments.values[s];
            CT_APPEND(*choices, choice);
        }
    }
}

/* Collectives with a block for each rank stop at the size that fits. It is an error only if none
 * of those asked for reaches the largest size. */
colltune_status ct_live_check_memory(const ct_cluster *cluster, const ct_site *site,
                                     colltune_error *error)
{
    if (site->application.workload.entries.count > 0)
        return COLLTUNE_OK;
    colltune_call worst = {.bytes = 0};
    bool any_fits = false;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        colltune_call call = {each, cluster->layout, ct_live_max_bytes(cluster->options)};
        if (!(cluster->options->collectives >> each & 1) || ct_is_barrier(each))
            continue;
        if (ct_cluster_can_run(cluster, &call))
            any_fits = true;
        else
            worst = call;
    }
    if (worst.bytes == 0)
        return COLLTUNE_OK;
    if (any_fits || !cluster->options->max_bytes) {
        ct_note("%s will not fit in memory, so such calls stop at a smaller size",
                ct_say_call(&worst).text);
        return COLLTUNE_OK;
    }
    return CT_FAIL(error, COLLTUNE_ERR_MEMORY,
                   "%s will not fit in memory: it needs %s for each rank, where %s is free and "
                   "one buffer may hold 1.5 GiB. Lower --max-bytes",
                   ct_say_call(&worst).text, ct_say_bytes(ct_call_memory_bytes(&worst)).text,
                   ct_say_bytes(cluster->memory_bytes).text);
}

static void fill_scope(const ct_cluster *cluster, ct_source *source)
{
    ct_layouts layouts = ct_grid_layouts(cluster->layout);
    ct_sizes sizes =
        ct_grid_sizes(cluster->options->min_bytes, ct_live_max_bytes(cluster->options));
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        for (size_t i = 0; source->choices[each].count && i < layouts.count * sizes.count; i++) {
            colltune_call call =
                ct_call_snapped(each, layouts.items[i / sizes.count], sizes.items[i % sizes.count]);
            if (ct_cluster_can_run(cluster, &call))
                CT_APPEND(source->scope, call);
        }
    }
    CT_SORT_UNIQUE(source->scope, ct_order_calls);
    free(sizes.items);
    free(layouts.items);
}

/* A long call gets smaller stand-ins, on which algorithms can be tried cheaply. */
static void add_demand(live *l, ct_demand demand)
{
    const ct_cluster *cluster = l->cluster;
    for (bool is_stand_in = false;; is_stand_in = true) {
        if (ct_cluster_can_run(cluster, &demand.call) &&
            ct_options_cover(cluster->options, &demand.call)) {
            CT_APPEND(l->demands, demand);
            CT_APPEND(l->source.scope, demand.call);
        }
        if (demand.time_s < CT_LONG_CALL_S || demand.call.bytes < CT_GRID_STEP * ct_size_after(0))
            return;
        colltune_call smaller = ct_call_snapped(demand.call.collective, demand.call.layout,
                                                demand.call.bytes / CT_GRID_STEP);
        if (smaller.bytes >= demand.call.bytes)
            return;
        demand = (ct_demand){smaller, demand.share / (is_stand_in ? 1 : CT_GRID_STEP),
                             .time_s = demand.time_s / CT_GRID_STEP};
    }
}

/* A layout that is too large is timed on as much of it as the allocation has. */
static void fill_scope_from(const ct_application *application, live *l)
{
    const ct_cluster *cluster = l->cluster;
    ct_source *source = &l->source;
    bool cut = false;
    for (size_t i = 0; i < application->demands.count; i++) {
        ct_demand demand = application->demands.items[i];
        colltune_layout *layout = &demand.call.layout;
        cut |= layout->nodes > cluster->layout.nodes || layout->ppn > cluster->layout.ppn;
        layout->nodes = (int)fmin(layout->nodes, cluster->layout.nodes);
        layout->ppn = (int)fmin(layout->ppn, cluster->layout.ppn);
        demand.call = ct_call_probed(&demand.call);
        if (source->choices[demand.call.collective].count)
            add_demand(l, demand);
    }
    CT_SORT(l->demands, ct_order_calls);
    CT_SORT_UNIQUE(source->scope, ct_order_calls);
    source->any_size = false;
    if (cut)
        ct_note(
            "the application has more nodes or ranks per node than this allocation; rules reach "
            "more nodes only with --max-nodes, and more ranks per node not at all");
}

/* A request for every non-blocking collective means those that can be tuned. */
static void note_fixed_collectives(unsigned asked, const ct_source *source)
{
    for (colltune_collective each = COLLTUNE_IALLGATHER;
         ~asked & CT_NONBLOCKING_COLLECTIVES && each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (asked >> each & 1 && source->choices[each].count == 0)
            ct_note("with this MPI, there is no choice of algorithm for %s",
                    ct_collectives[each].name);
}

ct_source *ct_live_open(ct_cluster *cluster, ct_probe *probe, const ct_site *site)
{
    live *l = ct_allocate(1, sizeof *l);
    l->source = (ct_source){.any_size = true,
                            .exact = cluster->launch.adapter->simulates,
                            .wall_clock = true,
                            .weight = weight,
                            .offers = still_offers,
                            .price_s = price_s,
                            .left_s = left_s,
                            .measure = measure,
                            .close = close_live};
    l->site = site;
    l->cluster = cluster;
    l->probe = probe;
    l->end_s = cluster->end_s;
    for (size_t i = 0; i < site->catalog.count; i++) {
        const ct_algorithm *algorithm = &site->catalog.items[i];
        bool installed =
            algorithm->id != 0 || (l->source.exact && ct_algorithm_has_formula(algorithm));
        if (installed && !ct_is_chosen_at_launch(site, algorithm) &&
            cluster->options->collectives >> algorithm->collective & 1)
            add_choices(algorithm, cluster->options, &l->source.choices[algorithm->collective]);
    }
    note_fixed_collectives(cluster->options->collectives, &l->source);
    if (site->application.demands.count > 0)
        fill_scope_from(&site->application, l);
    else
        fill_scope(cluster, &l->source);
    return &l->source;
}

void ct_live_allow(ct_source *source, double end_s)
{
    ((live *)source)->end_s = end_s;
}
