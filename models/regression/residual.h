/* What a cost formula misses: a Gaussian process over log size and log layout.
 *
 * Many observations are cut into overlapping tiles with one small process each, so that time and
 * memory grow in step with their number. */
#ifndef CT_RESIDUAL_H
#define CT_RESIDUAL_H

#include "models/regression/gaussian.h"
#include "src/algorithms/cost.h"

#include <stddef.h>

/* All are base-2 logarithms or flags. The axes before CT_AXIS_NODES describe the messages. */
typedef enum {
    CT_AXIS_BYTES,
    CT_AXIS_MESSAGE_BYTES,
    CT_AXIS_BRANCHING,
    CT_AXIS_FALLS_BACK,
    CT_AXIS_NODES,
    CT_AXIS_PPN,
    CT_AXIS_UNEVEN, /* the rank count is no power of two */
    CT_AXIS_COUNT
} ct_axis;

typedef struct {
    double axes[CT_AXIS_COUNT];
    double shares[CT_TERM_COUNT]; /* of the formula's time: how uncertainty about each rate tells
                                     here */
} ct_place;

typedef struct {
    ct_place place;
    double value;
    double noise_variance;
} ct_observation;

/* The variances that make up a residual, and the distance along each axis over which it changes. */
typedef struct {
    double reach[CT_AXIS_COUNT];
    double by_size;   /* protocol switches, alike on every layout */
    double by_layout; /* placement and congestion, alike at every size */
    double by_both;
    double
        by_growth;   /* the time grows with another power of the node count than the formula says */
    double by_rates; /* the refitted rates are not exact */
    double by_chance;  /* what no neighbour shares */
    double conviction; /* how many observations these variances count for against a tile's own */
} ct_kernel;

typedef struct ct_residual ct_residual;

/* With the axes that the call alone decides. */
ct_place ct_place_of(const colltune_call *call);

/* A size as a position on an axis. */
double ct_size_axis(double bytes);

/* `amplitude` scales how far from 0 the residual is expected to be. Reorders the observations. */
ct_residual *ct_residual_fit(ct_observation *observations, size_t count, const ct_kernel *kernel,
                             double amplitude);

/* An observation without noise is reproduced exactly. `explained`, which may be NULL, gets the
 * share of the variance that the observations have removed. */
ct_gaussian ct_residual_at(const ct_residual *residual, const ct_place *place, double *explained);

void ct_residual_free(ct_residual *residual);

#endif
