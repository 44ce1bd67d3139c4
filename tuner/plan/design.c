#include "tuner/plan/design.h"

/* The work is done on a sample: of where the regret lies, and of where it is cheap to remove. */
enum { SAMPLED = 24, MOST_LISTED = 2 * SAMPLED + 2 };

typedef struct {
    ct_proposal proposal;
    double represented; /* the regret of the calls that it stands for, besides its own */
    double variance;    /* before any pick */
} entry;

typedef struct {
    int count;
    double spillover; /* the part of what a timing promises for other calls that comes true */
    entry entries[MOST_LISTED];
    double covariances[MOST_LISTED][MOST_LISTED]; /* given the picks so far */
} shortlist;

/* Systematic sampling, in proportion to size. */
typedef struct {
    double step, ahead;
} sampler;

static bool draws(sampler *s, double size)
{
    s->ahead -= size;
    if (s->ahead >= 0)
        return false;
    s->ahead = fmod(s->ahead, s->step) + s->step;
    return true;
}

static void sample(const ct_proposals *all, shortlist *list)
{
    double regret = 0;
    double bargains = 0;
    for (size_t i = 0; i < all->count; i++) {
        regret += all->items[i].regret;
        bargains += all->items[i].regret / all->items[i].price_s;
    }
    sampler by_regret = {regret / SAMPLED, regret / SAMPLED / 2};
    sampler by_bargain = {bargains / SAMPLED, bargains / SAMPLED / 2};
    list->count = 0;
    for (size_t i = 0;
         regret >= ct_constants.least_gain && i < all->count && list->count < MOST_LISTED; i++) {
        const ct_proposal *p = &all->items[i];
        bool represents = draws(&by_regret, p->regret);
        if (draws(&by_bargain, p->regret / p->price_s) || represents)
            list->entries[list->count++] =
                (entry){*p, .represented = represents ? fmax(0, by_regret.step - p->regret) : 0};
    }
    /* Those that were drawn as bargains speak for themselves. */
    double own = 0;
    double represented = 0;
    for (const entry *e = list->entries; e < list->entries + list->count; e++) {
        own += e->proposal.regret;
        represented += e->represented;
    }
    for (entry *e = list->entries; represented > 0 && e < list->entries + list->count; e++)
        e->represented *= fmax(0, regret - own) / represented;
}

static void fill_covariances(const ct_candidates *candidates, shortlist *list)
{
    ct_query *queries = ct_allocate((size_t)list->count, sizeof *queries);
    for (int i = 0; i < list->count; i++) {
        const ct_proposal *a = &list->entries[i].proposal;
        ct_model_query(candidates->model, a->candidate->algorithm, &a->candidate->choice, &a->call,
                       &queries[i]);
        for (int k = 0; k <= i; k++)
            list->covariances[i][k] = list->covariances[k][i] =
                ct_query_covariance(&queries[i], &queries[k]);
        list->entries[i].variance = fmax(CT_LEAST_VARIANCE, list->covariances[i][i]);
    }
    free(queries);
}

static double variance_of_timing(const shortlist *list, int i)
{
    return fmax(CT_LEAST_VARIANCE, list->covariances[i][i]) +
           list->entries[i].proposal.noise_variance;
}

/* A call's regret is taken to fall in step with its variance. */
static double gain_of(const shortlist *list, int i)
{
    double own = 0;
    double spilled = 0;
    for (int k = 0; k < list->count; k++) {
        const entry *e = &list->entries[k];
        double share = list->covariances[i][k] * list->covariances[i][k] / e->variance;
        if (k == i)
            own = share * e->proposal.regret;
        else
            spilled += share * (e->proposal.regret + e->represented);
    }
    return (own + list->spillover * spilled) / variance_of_timing(list, i);
}

static void condition_on(shortlist *list, int i)
{
    double variance = variance_of_timing(list, i);
    double with[MOST_LISTED];
    for (int k = 0; k < list->count; k++)
        with[k] = list->covariances[i][k];
    for (int row = 0; row < list->count; row++)
        for (int k = 0; k < list->count; k++)
            list->covariances[row][k] -= with[row] * with[k] / variance;
    list->entries[i].proposal.price_s = INFINITY;
}

void ct_design(const ct_candidates *candidates, const ct_proposals *all, ct_proposals *picked)
{
    shortlist list;
    /* The default has steps that its own smooth model cannot know of. */
    list.spillover =
        all->items[0].candidate == candidates->list.items ? ct_constants.default_spillover : 1;
    sample(all, &list);
    fill_covariances(candidates, &list);
    for (int picks = 0; picks < SAMPLED; picks++) {
        ct_proposal *best = NULL;
        int index = 0;
        for (int i = 0; i < list.count; i++) {
            ct_proposal *p = &list.entries[i].proposal;
            double gain = isfinite(p->price_s) ? gain_of(&list, i) : 0;
            p->merit = gain / p->price_s;
            if (gain >= ct_constants.least_gain && (!best || p->merit > best->merit)) {
                best = p;
                index = i;
            }
        }
        if (!best)
            return;
        CT_APPEND(*picked, *best);
        condition_on(&list, index);
    }
}
