#include "models/regression/model.h"

#include <math.h>

/* Ten rates need no more timings than this; the residual sees all of them. */
enum { MAX_REFIT_ROWS = 600 };

/* How far rates may stray, in log: all together from measured or from typical values, and one
 * algorithm's from the pooled ones. */
static const double MEASURED_LATITUDE = 0.7;
static const double TYPICAL_LATITUDE = 2;
static const double PATTERN_LATITUDE = 0.8;
static const double UNKNOWN_LATITUDE = 1.5;

static const ct_kernel KERNEL = {
    .reach =
        {
            [CT_AXIS_BYTES] = 10,
            [CT_AXIS_MESSAGE_BYTES] = 3,
            [CT_AXIS_BRANCHING] = 2,
            [CT_AXIS_FALLS_BACK] = 0.5,
            [CT_AXIS_NODES] = 4,
            [CT_AXIS_PPN] = 3,
            [CT_AXIS_UNEVEN] = 2,
        },
    .by_size = 0.02,
    .by_layout = 0.01,
    .by_both = 0.02,
    .by_growth = 0.02,
    .by_rates = 0.1,
    .by_chance = 0.001,
    .conviction = 4,
};

/* With no known pattern, the residual is larger, and above all less sure how time grows with nodes.
 */
static const double UNKNOWN_AMPLITUDE = 2;
static const double UNKNOWN_GROWTH = 0.3;

typedef struct {
    ct_scales scales;
    ct_residual *residual;
    /* Segments larger than the message all lead to one place, so the last answer is kept. */
    ct_place last_place;
    ct_gaussian last_residual;
} algorithm_fit;

struct ct_model {
    const ct_common *common;
    algorithm_fit *fits; /* one for each entry of the catalog */
};

typedef struct {
    const ct_algorithm *algorithm;
    const ct_measurement *measurement;
} timing;

typedef CT_LIST(timing) timings;

/* Fills in each term's time at the starting rates, and returns the typical message size. */
static double term_times(const ct_common *common, const ct_algorithm *algorithm,
                         const colltune_choice *choice, const colltune_call *call, double *term_s)
{
    ct_cost cost = ct_algorithm_cost(common->catalog, algorithm, choice, call);
    double message_bytes = ct_cost_message_bytes(&cost);
    ct_rates rates = ct_machine_starting_rates(&common->machine, message_bytes);
    for (int term = 0; term < CT_TERM_COUNT; term++)
        term_s[term] = cost.terms[term] * rates.per[term];
    return message_bytes;
}

/* An even sample of at most MAX_REFIT_ROWS. The golden ratio avoids a grid's periods. */
static size_t sampled(size_t index, size_t count)
{
    if (count <= MAX_REFIT_ROWS)
        return index;
    return (size_t)(fmod((double)index * 0.6180339887498949, 1) * (double)count);
}

static ct_scales refit(const ct_common *common, const timings *all, const ct_scales *prior,
                       double latitude)
{
    size_t count = all->count < MAX_REFIT_ROWS ? all->count : MAX_REFIT_ROWS;
    ct_refit_row *rows = ct_allocate(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        timing one = all->items[sampled(i, all->count)];
        term_times(common, one.algorithm, &one.measurement->choice, &one.measurement->call,
                   rows[i].term_s);
        rows[i].log_time = log(one.measurement->time_s);
    }
    ct_scales scales = ct_refit(rows, count, prior, latitude);
    free(rows);
    return scales;
}

static timing timing_of(const ct_common *common, const ct_measurement *measurement)
{
    return (timing){ct_catalog_find(common->catalog, measurement->call.collective,
                                    measurement->choice.algorithm),
                    measurement};
}

void ct_common_fit(ct_common *common, const ct_measurements *measurements)
{
    timings known = {0};
    timings all = {0};
    for (size_t i = 0; i < measurements->count && i < MAX_REFIT_ROWS; i++) {
        timing one = timing_of(common, &measurements->items[sampled(i, measurements->count)]);
        if (one.algorithm)
            CT_APPEND(all, one);
        if (one.algorithm && ct_algorithm_has_formula(one.algorithm))
            CT_APPEND(known, one);
    }
    bool measured = ct_machine_knows(&common->machine, CT_HOCKNEY);
    common->pooled = refit(common, known.count ? &known : &all, &(ct_scales){0},
                           measured ? MEASURED_LATITUDE : TYPICAL_LATITUDE);
    free(known.items);
    free(all.items);
}

static double branching(const ct_algorithm *algorithm, const ct_shape *shape)
{
    if (algorithm->parameters & CT_USES_FANOUT)
        return fmax(1, fmin(shape->fanout, shape->ranks - 1));
    return algorithm->parameters & CT_USES_RADIX ? fmin(shape->radix, shape->ranks) : 1;
}

/* Returns the formula's log time, and where the call lies for the residual. Parameters that make
 * no difference to a call, such as a segment larger than the message, give the same place. */
static double locate(const ct_model *model, const ct_algorithm *algorithm,
                     const colltune_choice *choice, const colltune_call *call, ct_place *place)
{
    double term_s[CT_TERM_COUNT];
    double message_bytes = term_times(model->common, algorithm, choice, call, term_s);
    ct_shape shape = ct_algorithm_shape(algorithm, choice, call);
    *place = ct_place_of(call);
    /* A segment size may matter even where the pattern says otherwise. */
    if (shape.segment_bytes > 0 && ct_algorithm_applies(algorithm, choice, call))
        message_bytes = fmin(message_bytes, shape.segment_bytes);
    place->axes[CT_AXIS_MESSAGE_BYTES] = ct_size_axis(message_bytes);
    place->axes[CT_AXIS_BRANCHING] = log2(branching(algorithm, &shape));
    place->axes[CT_AXIS_FALLS_BACK] = !ct_algorithm_applies(algorithm, choice, call);
    const algorithm_fit *fit = &model->fits[algorithm - model->common->catalog->items];
    return ct_refit_apply(&fit->scales, term_s, place->shares);
}

static void fit_algorithm(ct_model *model, const ct_algorithm *algorithm, const timings *own)
{
    const ct_common *common = model->common;
    algorithm_fit *fit = &model->fits[algorithm - common->catalog->items];
    fit->scales = refit(common, own, &common->pooled,
                        ct_algorithm_has_formula(algorithm) ? PATTERN_LATITUDE : UNKNOWN_LATITUDE);
    ct_observation *observations = ct_allocate(own->count, sizeof *observations);
    for (size_t i = 0; i < own->count; i++) {
        const ct_measurement *m = own->items[i].measurement;
        ct_observation *seen = &observations[i];
        seen->value = log(m->time_s) - locate(model, algorithm, &m->choice, &m->call, &seen->place);
        seen->noise_variance = m->spread * m->spread;
    }
    ct_kernel k = KERNEL;
    k.by_growth = ct_algorithm_has_formula(algorithm) ? k.by_growth : UNKNOWN_GROWTH;
    fit->residual = ct_residual_fit(observations, own->count, &k,
                                    ct_algorithm_has_formula(algorithm) ? 1 : UNKNOWN_AMPLITUDE);
    free(observations);
}

ct_model *ct_model_fit(const ct_common *common, colltune_collective collective,
                       const ct_measurements *measurements)
{
    const ct_catalog *catalog = common->catalog;
    ct_model *model = ct_allocate(1, sizeof *model);
    model->common = common;
    model->fits = ct_allocate(catalog->count, sizeof *model->fits);
    timings *own = ct_allocate(catalog->count, sizeof *own);
    for (size_t i = 0; i < measurements->count; i++) {
        timing one = timing_of(common, &measurements->items[i]);
        if (one.algorithm)
            CT_APPEND(own[one.algorithm - catalog->items], one);
    }
    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->items[i].collective == collective)
            fit_algorithm(model, &catalog->items[i], &own[i]);
        free(own[i].items);
    }
    free(own);
    return model;
}

static bool is_same_place(const ct_place *a, const ct_place *b)
{
    bool same = true;
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        same = same && a->axes[axis] == b->axes[axis];
    for (int term = 0; term < CT_TERM_COUNT; term++)
        same = same && a->shares[term] == b->shares[term];
    return same;
}

ct_gaussian ct_model_predict(const ct_model *model, const ct_algorithm *algorithm,
                             const colltune_choice *choice, const colltune_call *call)
{
    ct_place place;
    double formula = locate(model, algorithm, choice, call, &place);
    algorithm_fit *fit = &model->fits[algorithm - model->common->catalog->items];
    if (!is_same_place(&place, &fit->last_place)) {
        fit->last_place = place;
        fit->last_residual = ct_residual_at(fit->residual, &place, NULL);
    }
    return (ct_gaussian){formula + fit->last_residual.mean, fit->last_residual.variance};
}

double ct_model_formula_s(const ct_model *model, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call)
{
    ct_place place;
    return exp(locate(model, algorithm, choice, call, &place));
}

void ct_model_free(ct_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->common->catalog->count; i++)
        ct_residual_free(model->fits[i].residual);
    free(model->fits);
    free(model);
}
