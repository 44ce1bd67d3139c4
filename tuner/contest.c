#include "tuner/contest.h"

#include "src/knob.h"

#include <math.h>
#include <string.h>

/* In log time. A gain below the margin is not worth a rule, and a call that takes over a tenth
 * longer than with the default is harmed. */
#define MARGIN KNOB(MARGIN, 0.02)
static const double HARM = 0.095;
#define PRICE_OF_HARM KNOB(PRICE_OF_HARM, 0.5)

/* How many standard deviations a gain must clear: with noisy timings, and beyond the layouts
 * that were measured. */
#define NOISY_CAUTION KNOB(NOISY_CAUTION, 0.5)
#define EXTRAPOLATION_CAUTION KNOB(EXTRAPOLATION_CAUTION, 0.25)

static int by_choice(const void *a, const void *b)
{
    const colltune_choice *left = &((const ct_candidate *)a)->choice;
    const colltune_choice *right = &((const ct_candidate *)b)->choice;
    int order = ct_choice_is_default(right) - ct_choice_is_default(left);
    return order ? order : ct_choice_compare(left, right);
}

static size_t position_of(const ct_contest *contest, const colltune_choice *choice)
{
    return CT_LOWER_BOUND(contest->candidates, &(ct_candidate){.choice = *choice}, by_choice);
}

const ct_candidate *ct_contest_find(const ct_contest *contest, const colltune_choice *choice)
{
    size_t i = position_of(contest, choice);
    bool found = i < contest->candidates.count &&
                 ct_choice_compare(&contest->candidates.items[i].choice, choice) == 0;
    return found ? &contest->candidates.items[i] : NULL;
}

static ct_candidate *enter(ct_contest *contest, const colltune_choice *choice)
{
    if (!ct_contest_find(contest, choice)) {
        const ct_algorithm *algorithm =
            ct_catalog_find(&contest->site->catalog, contest->collective, choice->algorithm);
        CT_APPEND(contest->candidates, (ct_candidate){.choice = *choice, .algorithm = algorithm});
        CT_SORT(contest->candidates, by_choice);
    }
    return &contest->candidates.items[position_of(contest, choice)];
}

/* One failure bars an algorithm everywhere, since no one knows where else it would strike. */
static void judge(const ct_contest *contest, unsigned assumptions, ct_candidate *candidate)
{
    if (ct_choice_is_default(&candidate->choice)) {
        candidate->admitted = true;
        return;
    }
    for (size_t i = 0; i < contest->faults.count; i++) {
        const ct_fault *fault = &contest->faults.items[i];
        candidate->faulty |= fault->kind != CT_ABSENT &&
                             strcmp(fault->choice.algorithm, candidate->choice.algorithm) == 0;
    }
    bool writable = !contest->site->adapter->add_files || candidate->algorithm->id != 0;
    unsigned hazards = ct_algorithm_hazards(candidate->algorithm, &candidate->choice);
    candidate->admitted = !candidate->faulty && writable && !(hazards & ~assumptions);
}

static double median_spread(const ct_measurements *measurements)
{
    double *spreads = ct_allocate(measurements->count, sizeof *spreads);
    for (size_t i = 0; i < measurements->count; i++)
        spreads[i] = measurements->items[i].spread;
    ct_sort(spreads, measurements->count, sizeof *spreads, ct_order_doubles);
    double median = spreads[measurements->count / 2];
    free(spreads);
    return median;
}

ct_contest ct_contest_make(const ct_site *site, colltune_collective collective,
                           unsigned assumptions, const ct_choices *untried)
{
    const ct_records *records = &site->records;
    ct_contest contest = {.site = site, .collective = collective};
    colltune_choice standard = ct_choice_named(CT_DEFAULT);
    enter(&contest, &standard);
    for (size_t i = 0; untried && i < untried->count; i++)
        enter(&contest, &untried->items[i]);
    for (size_t i = 0; i < records->measurements.count; i++) {
        const ct_measurement *m = &records->measurements.items[i];
        if (m->call.collective != collective)
            continue;
        CT_APPEND(contest.measurements, *m);
        ct_candidate *candidate = enter(&contest, &m->choice);
        candidate->timings++;
        candidate->timed_falling_back |=
            !ct_algorithm_applies(candidate->algorithm, &m->choice, &m->call);
    }
    for (size_t i = 0; i < records->faults.count; i++)
        if (records->faults.items[i].call.collective == collective)
            CT_APPEND(contest.faults, records->faults.items[i]);
    CT_SORT(contest.measurements, ct_order_measurements);
    CT_SORT(contest.faults, ct_order_faults);
    for (size_t i = 0; i < contest.candidates.count; i++)
        judge(&contest, assumptions, &contest.candidates.items[i]);
    contest.noise = median_spread(&contest.measurements);
    contest.model = ct_model_fit(&site->common, collective, &contest.measurements);
    return contest;
}

void ct_contest_free(ct_contest *contest)
{
    ct_model_free(contest->model);
    free(contest->candidates.items);
    free(contest->measurements.items);
    free(contest->faults.items);
    *contest = (ct_contest){0};
}

ct_gaussian ct_contest_predict(const ct_contest *contest, const ct_candidate *candidate,
                               const colltune_call *call)
{
    return ct_model_predict(contest->model, candidate->algorithm, &candidate->choice, call);
}

size_t ct_contest_timings(const ct_contest *contest, const colltune_choice *choice,
                          const colltune_call *call, const ct_measurement **first)
{
    ct_measurement key = {.call = *call, .choice = *choice};
    size_t start = CT_LOWER_BOUND(contest->measurements, &key, ct_order_measurements);
    size_t end = start;
    while (end < contest->measurements.count &&
           ct_order_measurements(&contest->measurements.items[end], &key) == 0)
        end++;
    if (first && end > start)
        *first = &contest->measurements.items[start];
    return end - start;
}

bool ct_contest_lacks(const ct_contest *contest, const colltune_choice *choice,
                      const colltune_call *call)
{
    ct_fault key = {.call = *call, .choice = *choice};
    size_t i = CT_LOWER_BOUND(contest->faults, &key, ct_order_faults);
    return i < contest->faults.count && ct_order_faults(&contest->faults.items[i], &key) == 0 &&
           ct_contest_timings(contest, choice, call, NULL) == 0;
}

bool ct_contest_can_run(const ct_contest *contest, const ct_candidate *candidate,
                        const colltune_call *call)
{
    const ct_algorithm *running = ct_algorithm_resolve(
        &contest->site->catalog, candidate->algorithm, &candidate->choice, call);
    return running && (running == candidate->algorithm || candidate->timed_falling_back);
}

static ct_gaussian difference(ct_gaussian choice, ct_gaussian standard)
{
    return (ct_gaussian){choice.mean - standard.mean, choice.variance + standard.variance};
}

double ct_chance_of_harm(ct_gaussian choice, ct_gaussian standard)
{
    return ct_chance_above(difference(choice, standard), HARM);
}

bool ct_is_harm(ct_gaussian choice, ct_gaussian standard)
{
    return choice.mean - standard.mean > HARM;
}

double ct_contest_loss(const ct_contest *contest, ct_gaussian choice, ct_gaussian standard,
                       bool extrapolated)
{
    ct_gaussian change = difference(choice, standard);
    double caution =
        (contest->noise > 0 ? NOISY_CAUTION : 0) + (extrapolated ? EXTRAPOLATION_CAUTION : 0);
    return change.mean + MARGIN + caution * sqrt(change.variance) +
           PRICE_OF_HARM * ct_chance_of_harm(choice, standard);
}
