#include "tuner/site/proofs.h"

#include "src/core/status.h"

#include <math.h>
#include <string.h>

static const double FALSE_DISCOVERY_RATE = 0.05;

/* Half of that rate goes to the first so many hypotheses, and the rest to all later ones. */
static const double EARLY_HYPOTHESES = 20;

/* A bet of everything would end a hypothesis at its first outlier. */
static const double MOST_BET = 0.9;

/* The shift between launches before any is seen, and how many calls that guess counts for. */
static const double USUAL_SHIFT = 0.02;
static const double GUESS_WEIGHT = 5;

typedef CT_LIST(double) numbers;

void ct_signs_add(ct_signs *signs, double gain, double line)
{
    signs->above += gain > line;
    signs->below += gain <= line;
}

/* The likelihood ratio against a fair coin, of a mixture of a quiet machine and a noisy one. */
double ct_evidence_above(ct_signs signs)
{
    static const struct {
        double weight, chance;
    } machines[] = {{0.6, 0.96}, {0.4, 0.75}};
    double evidence = 0;
    for (size_t i = 0; i < CT_LENGTH(machines); i++)
        evidence += machines[i].weight * exp(signs.above * log(2 * machines[i].chance) +
                                             signs.below * log(2 - 2 * machines[i].chance));
    return evidence;
}

double ct_evidence_below(ct_signs signs)
{
    return ct_evidence_above((ct_signs){signs.below, signs.above});
}

/* 0 for a blocking call. */
static double overlapped_gain_of(const ct_pair *pair)
{
    return pair->tuned_overlapped_s > 0 ? log(pair->default_overlapped_s / pair->tuned_overlapped_s)
                                        : 0;
}

static bool loses_overlap(const ct_pair *pair)
{
    return overlapped_gain_of(pair) <= CT_TOLERABLE_GAIN;
}

/* No gain in the call alone makes up for slowing a program that computes meanwhile. */
static double gain_of(const ct_pair *pair)
{
    double gain = log(pair->default_s / pair->tuned_s);
    return loses_overlap(pair) ? fmin(gain, overlapped_gain_of(pair)) : gain;
}

/* Sorts the values. */
static double median(double *values, size_t count)
{
    ct_sort(values, count, sizeof *values, ct_order_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The order statistics sqrt(n)/2 to either side of the median lie a standard error from it. */
static double error_of_median(const double *sorted, size_t count)
{
    double middle = ((double)count - 1) / 2;
    double reach = fmin(middle, sqrt((double)count) / 2);
    return (sorted[(size_t)ceil(middle + reach - 0.5)] - sorted[(size_t)(middle - reach + 0.5)]) /
           2;
}

/* A comparison in the making. After harm, the counts start anew. */
typedef struct {
    ct_comparison *result;
    ct_signs tolerable, least;
    numbers gains;
    numbers *squared_shifts;
} tally;

static void summarise_launch(tally *t, const ct_pair *const *pairs, size_t count)
{
    ct_comparison *c = t->result;
    ct_comparison before = *c;
    double *values = ct_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = pairs[i]->default_s;
    c->default_s = median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = gain_of(pairs[i]);
    c->latest_gain = median(values, count);
    c->error = error_of_median(values, count);
    free(values);
    c->launch = pairs[0]->launch;
    c->launch_pairs = (int)count;
    c->pairs += (int)count;
    c->at_s = pairs[count - 1]->at_s;
    if (before.pairs > 0)
        CT_APPEND(*t->squared_shifts, (pow(c->latest_gain - before.latest_gain, 2) -
                                       pow(c->error, 2) - pow(before.error, 2)) /
                                          2);
}

/* A decision stands until one launch by itself shows harm, so more pairs cannot wear it down. */
static void add_launch(tally *t, const ct_pair *const *pairs, size_t count)
{
    ct_comparison *c = t->result;
    ct_signs fresh = {0};
    for (size_t i = 0; i < count; i++) {
        double gain = gain_of(pairs[i]);
        ct_signs_add(&fresh, gain, CT_TOLERABLE_GAIN);
        ct_signs_add(&t->tolerable, gain, CT_TOLERABLE_GAIN);
        ct_signs_add(&t->least, gain, CT_LEAST_GAIN);
        CT_APPEND(t->gains, gain);
        c->pairs_losing_overlap +=
            loses_overlap(pairs[i]) && pairs[i]->tuned_s < pairs[i]->default_s;
    }
    summarise_launch(t, pairs, count);
    if (c->harmless ? ct_evidence_below(fresh) >= CT_OVERTURNING
                    : ct_evidence_below(t->tolerable) >= CT_DECISIVE) {
        c->harmful = c->no_faster = true;
        c->harmless = c->faster = false;
        c->gain = c->latest_gain;
        t->tolerable = t->least = (ct_signs){0};
        t->gains.count = 0;
        return;
    }
    c->gain = median(t->gains.items, t->gains.count);
    c->faster |= ct_evidence_above(t->least) >= CT_DECISIVE;
    c->harmless |= c->faster || ct_evidence_above(t->tolerable) >= CT_DECISIVE;
    c->harmful &= !c->harmless;
    c->no_faster = !c->faster && (c->harmful || ct_evidence_below(t->least) >= CT_DECISIVE);
}

static int compare_subjects(const ct_pair *a, const ct_pair *b)
{
    int order = ct_call_compare(&a->call, &b->call);
    return order ? order : ct_choice_compare(&a->choice, &b->choice);
}

static int by_subject_then_age(const void *a, const void *b)
{
    const ct_pair *left = *(const ct_pair *const *)a;
    const ct_pair *right = *(const ct_pair *const *)b;
    int order = compare_subjects(left, right);
    return order ? order : CT_COMPARE(left, right);
}

/* Sets each pair's comparison in `owners`. */
static void compare(const ct_pairs *pairs, ct_proofs *proofs, size_t *owners)
{
    const ct_pair **sorted = ct_allocate(pairs->count, sizeof(const ct_pair *));
    for (size_t i = 0; i < pairs->count; i++)
        sorted[i] = &pairs->items[i];
    ct_sort(sorted, pairs->count, sizeof(const ct_pair *), by_subject_then_age);
    numbers squared_shifts = {0};
    for (size_t end = 0; end < pairs->count;) {
        const ct_pair *subject = sorted[end];
        ct_comparison comparison = {subject->call, .choice = subject->choice};
        tally t = {&comparison, .squared_shifts = &squared_shifts};
        for (size_t first = end; end < pairs->count && !compare_subjects(subject, sorted[end]);
             first = end) {
            do
                owners[sorted[end++] - pairs->items] = proofs->comparisons.count;
            while (end < pairs->count && !compare_subjects(subject, sorted[end]) &&
                   sorted[end]->launch == sorted[first]->launch);
            add_launch(&t, sorted + first, end - first);
        }
        CT_APPEND(proofs->comparisons, comparison);
        free(t.gains.items);
    }
    double sum = GUESS_WEIGHT * USUAL_SHIFT * USUAL_SHIFT;
    for (size_t i = 0; i < squared_shifts.count; i++)
        sum += squared_shifts.items[i];
    proofs->launch_shift = sqrt(fmax(0, sum) / (GUESS_WEIGHT + (double)squared_shifts.count));
    free(squared_shifts.items);
    free(sorted);
}

static ct_hypothesis *hypothesis_for(const ct_proofs *proofs, colltune_collective collective,
                                     const colltune_choice *choice)
{
    for (size_t i = 0; i < proofs->hypotheses.count; i++)
        if (proofs->hypotheses.items[i].collective == collective &&
            strcmp(proofs->hypotheses.items[i].algorithm, choice->algorithm) == 0)
            return &proofs->hypotheses.items[i];
    return NULL;
}

/* Testing by betting. Each bet is set by the call's earlier pairs alone, so where the algorithm has
 * no clear gain, its evidence reaches 1/p with a chance of at most p. */
static void bet(ct_proofs *proofs, ct_comparison *c, double gain)
{
    ct_hypothesis *h = hypothesis_for(proofs, c->call.collective, &c->choice);
    if (!h) {
        CT_APPEND(proofs->hypotheses, (ct_hypothesis){c->call.collective, .evidence = 1});
        h = &proofs->hypotheses.items[proofs->hypotheses.count - 1];
        memcpy(h->algorithm, c->choice.algorithm, sizeof h->algorithm);
    }
    double lead = (c->clear.above - c->clear.below) / (c->clear.above + c->clear.below + 0.5);
    double stake = fmax(0, fmin(MOST_BET, lead));
    h->evidence *= gain > CT_CLEAR_GAIN ? 1 + stake : 1 - stake;
    h->most_evidence = fmax(h->most_evidence, h->evidence);
    ct_signs_add(&c->clear, gain, CT_CLEAR_GAIN);
}

/* The online form of Benjamini and Hochberg's procedure, in which a further hypothesis never takes
 * a discovery back. Where nothing gains, the rate is the chance of any discovery at all. */
static void discover(ct_proofs *proofs)
{
    for (size_t supposed = proofs->hypotheses.count, found = 0;; supposed = found) {
        found = 0;
        for (size_t k = 0; k < proofs->hypotheses.count; k++) {
            ct_hypothesis *h = &proofs->hypotheses.items[k];
            double place = EARLY_HYPOTHESES + (double)k;
            double share = EARLY_HYPOTHESES / (place * (place + 1));
            h->proved = h->most_evidence * FALSE_DISCOVERY_RATE * share * (double)supposed >= 1;
            found += h->proved;
        }
        if (found == supposed)
            return;
    }
}

ct_proofs ct_proofs_of(const ct_pairs *pairs)
{
    ct_proofs proofs = {0};
    size_t *owners = ct_allocate(pairs->count, sizeof *owners);
    compare(pairs, &proofs, owners);
    for (size_t i = 0; i < pairs->count && proofs.comparisons.items; i++) {
        bet(&proofs, &proofs.comparisons.items[owners[i]], gain_of(&pairs->items[i]));
        proofs.last_launch = (int)fmax(proofs.last_launch, pairs->items[i].launch);
    }
    discover(&proofs);
    free(owners);
    return proofs;
}

void ct_proofs_free(ct_proofs *proofs)
{
    free(proofs->comparisons.items);
    free(proofs->hypotheses.items);
    *proofs = (ct_proofs){0};
}

size_t ct_proofs_from(const ct_proofs *proofs, const colltune_call *call)
{
    return CT_LOWER_BOUND(proofs->comparisons, call, ct_order_calls);
}

const ct_comparison *ct_proofs_find(const ct_proofs *proofs, const colltune_call *call,
                                    const colltune_choice *choice)
{
    static const ct_comparison none;
    for (size_t i = ct_proofs_from(proofs, call);
         i < proofs->comparisons.count &&
         !ct_call_compare(&proofs->comparisons.items[i].call, call);
         i++)
        if (ct_choice_compare(&proofs->comparisons.items[i].choice, choice) == 0)
            return &proofs->comparisons.items[i];
    return &none;
}

bool ct_proofs_have_algorithm(const ct_proofs *proofs, colltune_collective collective,
                              const colltune_choice *choice)
{
    const ct_hypothesis *h = hypothesis_for(proofs, collective, choice);
    return h && h->proved;
}
