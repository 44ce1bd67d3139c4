#include "models/regression/contrast.h"

#include <stdbool.h>

enum { BISECTIONS = 14 };

ct_estimate ct_default_moments(const ct_default_forecast *untuned)
{
    ct_mixture time = {0};
    for (size_t i = 0; i < untuned->count; i++)
        ct_mixture_add(&time, untuned->parts[i].chance, untuned->parts[i].time);
    return ct_mixture_moments(time);
}

/* For a chance from 5% to 95%. */
static double exceeded_with(const ct_default_forecast *untuned, double wanted)
{
    const ct_default_part *end = untuned->parts + untuned->count;
    double low = INFINITY;
    double high = -INFINITY;
    for (const ct_default_part *part = untuned->parts; part < end; part++) {
        low = fmin(low, part->time.mean - ct_half_interval(part->time));
        high = fmax(high, part->time.mean + ct_half_interval(part->time));
    }
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        double chance = 0;
        for (const ct_default_part *part = untuned->parts; part < end; part++)
            chance += part->chance * ct_chance_above(part->time, middle);
        *(chance > wanted ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

ct_estimate ct_default_time(const ct_default_forecast *untuned)
{
    double half = (exceeded_with(untuned, 0.05) - exceeded_with(untuned, 0.95)) / 2;
    return (ct_estimate){exceeded_with(untuned, 0.5),
                         pow(half / ct_half_interval((ct_estimate){0, 1}), 2)};
}

/* An algorithm's error cancels against a default that follows it. Choices with the same time are
 * the same algorithm, under parameters that make no difference to the call. */
ct_contrast ct_contrast_with(const ct_default_forecast *untuned, ct_estimate choice)
{
    ct_contrast contrast = {0};
    ct_mixture changes = {0};
    double own_variance = 0;
    for (const ct_default_part *p = untuned->parts; p < untuned->parts + untuned->count; p++) {
        bool follows = p->algorithm.mean == choice.mean;
        ct_estimate change =
            follows ? (ct_estimate){-p->excess.mean, p->excess.variance}
                    : (ct_estimate){choice.mean - p->time.mean, choice.variance + p->time.variance};
        ct_mixture_add(&changes, p->chance, change);
        own_variance += p->chance * (follows ? fmin(choice.variance,
                                                    fmax(0, change.variance - p->time.variance))
                                             : choice.variance);
        contrast.chance_of_harm += p->chance * ct_chance_above(change, CT_HARM);
        contrast.mean_loss += p->chance * ct_excess_over(change, ct_constants.margin);
        contrast.mean_gain +=
            p->chance *
            ct_excess_over((ct_estimate){-change.mean, change.variance}, ct_constants.margin);
    }
    contrast.change = ct_mixture_moments(changes);
    contrast.share_of_default =
        fmax(0, 1 - own_variance / (contrast.change.variance + CT_LEAST_VARIANCE));
    return contrast;
}

double ct_loss(const ct_contrast *contrast)
{
    return contrast->change.mean + ct_constants.margin +
           ct_constants.loss_aversion * contrast->mean_loss;
}
