/* What the default's time may be for one call, and how a choice compares with it. */
#ifndef CT_CONTRAST_H
#define CT_CONTRAST_H

#include "models/regression/estimate.h"

#include <stddef.h>

/* In log time: a call that takes over a tenth longer than with the default is harmed. */
#define CT_HARM 0.095

/* One thing that the default may be. */
typedef struct {
    double chance;
    ct_estimate algorithm; /* the time of the one that it follows */
    ct_estimate time;
    ct_estimate excess; /* over that algorithm */
} ct_default_part;

typedef struct {
    ct_default_part *parts;
    size_t count;
} ct_default_forecast;

typedef struct {
    ct_estimate change; /* in log time, on leaving the default for the choice */
    double chance_of_harm;
    double mean_gain, mean_loss; /* each as far as it exceeds the margin */
    double share_of_default;     /* in the change's variance */
} ct_contrast;

ct_estimate ct_default_moments(const ct_default_forecast *untuned);

/* The median, and the variance that matches the 90% interval. */
ct_estimate ct_default_time(const ct_default_forecast *untuned);

ct_contrast ct_contrast_with(const ct_default_forecast *untuned, ct_estimate choice);

/* The loss, which the search, the thresholds and the choice to leave the default all minimise: the
 * expected change in log time, with slowdowns counted heavier. The default's is 0. */
double ct_loss(const ct_contrast *contrast);

#endif
