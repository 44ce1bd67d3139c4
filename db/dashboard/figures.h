/* The figures that the dashboard watches, and which runs are alike enough to be compared. */
#ifndef CT_FIGURES_H
#define CT_FIGURES_H

#include "src/core/json.h"
#include "src/core/status.h"

#include <stddef.h>

typedef struct {
    const char *key;    /* in a result's headline */
    const char *target; /* whose gain it is; NULL for a figure of the network */
    bool higher_is_better;
    const char *metric, *help; /* for Prometheus */
    double to_base_unit;
} ct_figure;

/* Ends with an empty one. */
extern const ct_figure ct_figures[];

/* NULL if there is none. */
const ct_figure *ct_figure_named(const char *key);

/* NAN if the run did not measure it. A tuning that was tried and proved nothing has a gain of 1. */
double ct_figure_value(const ct_figure *figure, const cJSON *result);

/* What the figure was measured on. Two runs are alike in it if their digests are equal. */
typedef struct {
    char *text; /* the caller frees it */
    int64_t digest;
} ct_setup;

ct_setup ct_figure_setup(const ct_figure *figure, const cJSON *result);

/* "openmpi-4" for "openmpi-4.1.6". The caller frees it. */
char *ct_mpi_major(const char *mpi);

#endif
