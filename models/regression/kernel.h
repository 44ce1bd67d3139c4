/* How alike an algorithm's errors are for two calls: the covariance of its residual. */
#ifndef CT_KERNEL_H
#define CT_KERNEL_H

#include "src/algorithms/cost.h"

/* All are base-2 logarithms or flags. The axes before CT_AXIS_NODES describe the messages. */
typedef enum {
    CT_AXIS_BUFFER_BYTES,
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
    double shares[CT_TERM_COUNT]; /* of the formula's time: how an error in each rate tells here */
} ct_place;

/* The kinds of error, each with a variance, and then each axis's decay. */
typedef enum {
    CT_BY_RATE, /* the algorithm has rates of its own; one of these for each term */
    CT_BY_LAYOUT_RATES = CT_BY_RATE + CT_TERM_COUNT, /* which change with the layout */
    CT_BY_GROWTH, /* and with a power of the nodes and of the ranks on each */
    CT_BY_SIZE,   /* protocol switches, alike on every layout */
    CT_BY_LAYOUT, /* alike at every size */
    CT_BY_BOTH,
    CT_BY_CHANCE, /* what no other call shares */
    CT_DECAYS,    /* of the correlation's logarithm, with each unit of distance */
    CT_SCALE_COUNT = CT_DECAYS + CT_AXIS_COUNT
} ct_scale;

typedef struct {
    double scales[CT_SCALE_COUNT];
    double usual_nodes, usual_ppn; /* on their axes; growth is counted from here */
} ct_kernel;

/* With the axes that the call alone decides, and its own size for that of the messages. */
ct_place ct_place_of(const colltune_call *call);

/* A size as a position on an axis. */
double ct_size_axis(double bytes);

/* By the axes alone. */
int ct_place_compare(const ct_place *a, const ct_place *b);

/* Before any timing. */
ct_kernel ct_prior_kernel(bool has_formula);

/* Without CT_BY_CHANCE. */
double ct_covariance(const ct_kernel *kernel, const ct_place *a, const ct_place *b);

/* Its derivative by the logarithm of each scale. */
void ct_covariance_slopes(const ct_kernel *kernel, const ct_place *a, const ct_place *b,
                          double slopes[CT_SCALE_COUNT]);

#endif
