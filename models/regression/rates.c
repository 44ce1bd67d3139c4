#include "models/regression/rates.h"

#include "models/regression/constants.h"

#include <math.h>
#include <string.h>

static const ct_axis CURVE_AXES[CT_CURVES] = {CT_AXIS_MESSAGE_BYTES, CT_AXIS_NODES, CT_AXIS_PPN};

static int kind_of(int term)
{
    return term < CT_LINK_BYTES      ? CT_WAITS
           : term < CT_REDUCED_BYTES ? CT_TRANSFERS
                                     : CT_MEMORY_WORK;
}

static int first_step(int curve, int kind)
{
    return CT_FIRST_STEP + (curve * CT_CURVED_KINDS + kind) * CT_STEPS;
}

static double position_on(int curve, const ct_terms *terms)
{
    return fmin(CT_STEPS, terms->place.axes[CURVE_AXES[curve]]);
}

/* shifted_count if the layout has none. */
static int shift_of(const ct_shared_rates *rates, colltune_layout layout)
{
    int shift = 0;
    while (shift < rates->shifted_count &&
           (rates->shifted[shift].nodes != layout.nodes || rates->shifted[shift].ppn != layout.ppn))
        shift++;
    return shift;
}

ct_shared_rates ct_prior_rates(void)
{
    ct_shared_rates rates = {0};
    for (int family = 0; family < CT_FAMILY_COUNT; family++)
        rates.variances[family] = pow(
            family == CT_FAMILY_OF_TERMS ? ct_constants.rate_spread : ct_constants.usual_miss, 2);
    return rates;
}

void ct_rates_cover(ct_shared_rates *rates, const ct_terms *terms)
{
    bool is_first = rates->shifted_count == 0;
    for (int curve = 0; curve < CT_CURVES; curve++) {
        double position = position_on(curve, terms);
        rates->from[curve] = is_first ? position : fmin(rates->from[curve], position);
        rates->to[curve] = fmax(rates->to[curve], position);
    }
    if (shift_of(rates, terms->layout) == rates->shifted_count &&
        rates->shifted_count < CT_MOST_SHIFTED)
        rates->shifted[rates->shifted_count++] = terms->layout;
}

int ct_parameter_family(int parameter)
{
    if (parameter < CT_FIRST_STEP)
        return CT_FAMILY_OF_TERMS;
    return parameter < CT_FIRST_SHIFT ? (parameter - CT_FIRST_STEP) / (CT_CURVED_KINDS * CT_STEPS)
                                      : CT_FAMILY_OF_SHIFTS;
}

int ct_rates_in_play(const ct_shared_rates *rates, int parameters[CT_PARAMETER_COUNT])
{
    int count = 0;
    for (int parameter = 0; parameter < CT_FIRST_STEP; parameter++)
        parameters[count++] = parameter;
    for (int curve = 0; curve < CT_CURVES; curve++)
        for (int kind = 0; kind < CT_CURVED_KINDS; kind++)
            for (int step = (int)rates->from[curve]; step < rates->to[curve]; step++)
                parameters[count++] = first_step(curve, kind) + step;
    for (int shift = 0; shift < rates->shifted_count; shift++)
        parameters[count++] = CT_FIRST_SHIFT + shift;
    return count;
}

static double curves_at(const ct_shared_rates *rates, int kind, const ct_terms *terms)
{
    double sum = rates->parameters[CT_FIRST_KIND + kind];
    for (int curve = 0; kind < CT_CURVED_KINDS && curve < CT_CURVES; curve++) {
        const double *steps = rates->parameters + first_step(curve, kind);
        double position = position_on(curve, terms);
        int step = (int)rates->from[curve];
        for (; step + 1 <= position; step++)
            sum += steps[step];
        sum += step < position ? steps[step] * (position - step) : 0;
    }
    return sum;
}

double ct_rates_apply(const ct_shared_rates *rates, const double own[CT_TERM_COUNT],
                      ct_terms *terms)
{
    double curves[CT_RATE_KINDS];
    for (int kind = 0; kind < CT_RATE_KINDS; kind++)
        curves[kind] = curves_at(rates, kind, terms);
    double *shares = terms->place.shares;
    double time_s = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++) {
        double factor = rates->parameters[term] + curves[kind_of(term)] + own[term];
        shares[term] = terms->term_s[term] > 0 ? terms->term_s[term] * exp(factor) : 0;
        time_s += shares[term];
    }
    for (int term = 0; term < CT_TERM_COUNT; term++)
        shares[term] /= time_s;
    int shift = shift_of(rates, terms->layout);
    return log(time_s) +
           (shift < rates->shifted_count ? rates->parameters[CT_FIRST_SHIFT + shift] : 0);
}

void ct_rates_slopes(const ct_shared_rates *rates, const ct_terms *terms,
                     double slopes[CT_PARAMETER_COUNT])
{
    memset(slopes, 0, CT_PARAMETER_COUNT * sizeof *slopes);
    for (int term = 0; term < CT_TERM_COUNT; term++) {
        slopes[term] = terms->place.shares[term];
        slopes[CT_FIRST_KIND + kind_of(term)] += slopes[term];
    }
    for (int curve = 0; curve < CT_CURVES; curve++) {
        double position = position_on(curve, terms);
        for (int kind = 0; kind < CT_CURVED_KINDS; kind++)
            for (int step = (int)rates->from[curve]; step < position; step++)
                slopes[first_step(curve, kind) + step] =
                    slopes[CT_FIRST_KIND + kind] * fmin(1, position - step);
    }
    int shift = shift_of(rates, terms->layout);
    if (shift < rates->shifted_count)
        slopes[CT_FIRST_SHIFT + shift] = 1;
}

static double walk_variance(const ct_shared_rates *rates, int curve, double position)
{
    return rates->variances[curve] *
           fmax(0, fmax(rates->from[curve] - position, position - rates->to[curve]));
}

double ct_rates_layout_variance(const ct_shared_rates *rates, colltune_layout layout)
{
    return walk_variance(rates, CT_BY_NODES, log2(layout.nodes)) +
           walk_variance(rates, CT_BY_PPN, log2(layout.ppn));
}
