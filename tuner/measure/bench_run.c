#include "tuner/measure/bench.h"

#include "src/core/lines.h"
#include "src/core/units.h"
#include "tuner/measure/blame.h"
#include "tuner/measure/launch_settings.h"
#include "tuner/measure/links.h"
#include "tuner/system/progress.h"

#include <math.h>

/* Of the time that is left, what repeats may take. The rest is for long calls that overrun. */
static const double REPEATING_SHARE = 0.7;

typedef struct {
    const ct_bench_request *request;
    ct_site *site;
    ct_cluster *cluster;
    ct_probe *probe;
    ct_launch launch; /* of the probe that is running */
    ct_bench_results *results;
    int wrong;
} bench;

static colltune_status fail_in(const bench *b, const ct_bench_step *s, ct_response response,
                               colltune_error *error)
{
    CT_TRY(ct_check_interrupt(error));
    const colltune_call *call = &s->step.call;
    if (response == CT_TIMED_OUT)
        ct_error_set(error, "the budget ended. Give a longer --budget, or a lower --max-bytes");
    else
        ct_error_set(error, "the probe ended:\n%s", ct_trim(b->probe->failure));
    ct_error_locate(error, "%s of %s on %d x %d ranks", s->probe,
                    ct_say_bytes((double)call->bytes).text, call->layout.nodes, call->layout.ppn);
    return COLLTUNE_ERR_RUN;
}

/* Some MPIs take their choice at launch. */
static colltune_status make_ready(bench *b, const ct_bench_step *s, bool first,
                                  colltune_error *error)
{
    bool relaunch = b->launch.adapter->simulates &&
                    ct_choice_compare(&b->launch.choice, &s->step.choices[0]) != 0;
    relaunch |= ct_launch_choose(&b->launch, b->site, s->step.call.collective, s->step.choices);
    if (relaunch) {
        b->launch.collective = s->step.call.collective;
        b->launch.choice = s->step.choices[0];
        ct_probe_close(b->probe);
        CT_TRY(ct_probe_start(&b->launch, b->cluster->end_s, b->probe, error));
    }
    if (!relaunch && !first)
        return COLLTUNE_OK;
    const ct_bench_request *r = b->request;
    ct_response response =
        ct_probe_restyle(b->probe, r->method, r->confidence, &r->factors, b->cluster->end_s);
    return response == CT_ANSWERED ? COLLTUNE_OK : fail_in(b, s, response, error);
}

static void keep(bench *b, const ct_bench_step *s, int index, ct_sample sample, ct_records *batch)
{
    const colltune_call *call = &s->step.call;
    ct_excluded_timing timing = {"",
                                 call->layout,
                                 call->bytes,
                                 s->step.choices[index],
                                 b->request->method,
                                 b->request->factors,
                                 sample.time_s,
                                 sample.spread};
    snprintf(timing.probe, sizeof timing.probe, "%s", s->probe);
    ct_records_file(batch, &timing);
    CT_APPEND(*b->results, (ct_bench_result){timing, sample});
}

/* One choice of a step, by itself. */
typedef struct {
    bench *b;
    ct_bench_step alone;
} suspect;

/* The fewest repeats will do, since only the data is wanted. */
static colltune_status rerun(void *context, bool control, ct_run_outcome *outcome,
                             colltune_error *error)
{
    bench *b = ((suspect *)context)->b;
    ct_bench_step s = ((suspect *)context)->alone;
    if (control)
        s.step.choices[0] = ct_choice_named(CT_DEFAULT);
    CT_TRY(make_ready(b, &s, false, error));
    ct_sample sample = {0};
    ct_response response = ct_probe_time(b->probe, s.probe, &s.step, b->cluster->options, 0,
                                         b->cluster->end_s, &sample);
    *outcome = ct_outcome_of(response, &sample, b->cluster->end_s);
    return response == CT_ANSWERED ? COLLTUNE_OK : fail_in(b, &s, response, error);
}

/* Wrong data counts against an algorithm however it was timed. */
static colltune_status reject(bench *b, const ct_bench_step *s, int index, colltune_error *error)
{
    const colltune_call *call = &s->step.call;
    const colltune_choice *choice = &s->step.choices[index];
    b->wrong++;
    ct_note("%s (%s) returned wrong data at %s", s->probe, ct_say_choice(choice).text,
            ct_say_bytes((double)call->bytes).text);
    if (ct_choice_is_default(choice))
        return COLLTUNE_OK;
    suspect alone = {b, {s->probe, {*call, 1, .choices = {*choice}}}};
    ct_finding finding;
    CT_TRY(ct_investigate(CT_RUN_WRONG, rerun, &alone, &finding, error));
    if (finding.blame == CT_AT_FAULT)
        return ct_site_add(b->site,
                           &(ct_records){.faults = {&(ct_fault){*call, *choice, finding.kind}, 1}},
                           error);
    ct_note_finding(finding, call, choice, b->probe);
    return COLLTUNE_OK;
}

static colltune_status take_step(bench *b, const ct_bench_step *s, int timings_left,
                                 colltune_error *error)
{
    ct_progress("timing %s of %s", s->probe, ct_say_bytes((double)s->step.call.bytes).text);
    double left_s = fmax(0, b->cluster->end_s - ct_clock_s());
    ct_sample samples[CT_MAX_CHOICES];
    ct_response response =
        ct_probe_time(b->probe, s->probe, &s->step, b->cluster->options,
                      REPEATING_SHARE * left_s / timings_left, b->cluster->end_s, samples);
    if (response != CT_ANSWERED)
        return fail_in(b, s, response, error);
    ct_records batch = {0};
    for (int i = 0; i < s->step.count; i++)
        if (samples[i].right)
            keep(b, s, i, samples[i], &batch);
    colltune_status status = ct_site_add(b->site, &batch, error);
    ct_records_free(&batch);
    for (int i = 0; i < s->step.count && status == COLLTUNE_OK; i++)
        if (!samples[i].right)
            status = reject(b, s, i, error);
    return status;
}

colltune_status ct_bench_run(const ct_bench_request *request, const ct_bench_plan *plan,
                             ct_site *site, ct_cluster *cluster, ct_probe *probe,
                             ct_bench_results *results, colltune_error *error)
{
    /* The models need plain messages, and those show whether the store is of this network. */
    const ct_link *links = site->common.machine.links;
    bool known = links[cluster->layout.nodes > 1 ? CT_BETWEEN_NODES : CT_WITHIN_NODE].loggp.count;
    CT_TRY(known ? ct_check_network(cluster, probe, site, error)
                 : ct_measure_links(cluster, probe, site, request->max_bytes, error));
    bench b = {request, site, cluster, probe, cluster->launch, results, 0};
    int timings_left = 0;
    for (size_t i = 0; i < plan->count; i++)
        timings_left += plan->items[i].step.count;
    for (size_t i = 0; i < plan->count; timings_left -= plan->items[i++].step.count) {
        CT_TRY(make_ready(&b, &plan->items[i], i == 0, error));
        CT_TRY(take_step(&b, &plan->items[i], timings_left, error));
    }
    return b.wrong
               ? CT_FAIL(error, COLLTUNE_ERR_RUN, "timings left out for wrong data: %d", b.wrong)
               : COLLTUNE_OK;
}
