/* What probes report, the store keeps and the models are fitted to. */
#ifndef CT_MEASUREMENT_H
#define CT_MEASUREMENT_H

#include "src/core/call.h"
#include "src/core/memory.h"

typedef struct {
    colltune_call call;
    colltune_choice choice;
    double time_s;
    double spread; /* the relative standard error of time_s; 0 for a time taken as exact */
} ct_measurement;

typedef CT_LIST(ct_measurement) ct_measurements;
typedef CT_LIST(colltune_call) ct_calls;
typedef CT_LIST(colltune_choice) ct_choices;
typedef CT_LIST(colltune_layout) ct_layouts;
typedef CT_LIST(uint64_t) ct_sizes;
typedef CT_LIST(int) ct_ints;

/* What stands in the collective column of a point-to-point row. */
#define CT_POINT_TO_POINT "point_to_point"

typedef enum { CT_PUT, CT_GET, CT_ACCUMULATE, CT_TRANSFER_COUNT } ct_transfer;

/* The second is post, start, complete and wait. */
typedef enum { CT_FENCE, CT_PSCW, CT_LOCK, CT_SYNCHRONISATION_COUNT } ct_synchronisation;

typedef enum {
    CT_WHOLE_EPOCH,  /* with one transfer in it */
    CT_ISSUING,      /* how long that keeps the origin's processor */
    CT_EACH_FURTHER, /* what another transfer adds to an epoch */
    CT_ASPECT_COUNT
} ct_aspect;

typedef struct {
    ct_transfer transfer;
    ct_synchronisation synchronisation;
    ct_aspect aspect;
} ct_one_sided;

typedef enum {
    CT_HALF_ROUND_TRIP,
    CT_SEND_OVERHEAD,
    CT_RECEIVE_OVERHEAD,
    CT_GAP,        /* between messages in a stream */
    CT_SHARED_GAP, /* the same while every rank of the node streams */
    CT_REDUCTION,
    CT_COPY,
    CT_DISTANT_HOP, /* half a round trip between the layout's first node and its last */
    /* No decision rests on the rest, and only bench measures them. */
    CT_COMM_DUP,
    CT_COMM_FREE,
    CT_ONE_SIDED, /* the first of those that ct_one_sided_quantity gives */
    CT_QUANTITY_COUNT =
        CT_ONE_SIDED + CT_TRANSFER_COUNT * CT_SYNCHRONISATION_COUNT * CT_ASPECT_COUNT
} ct_quantity;

ct_quantity ct_one_sided_quantity(ct_one_sided which);
ct_one_sided ct_one_sided_of(ct_quantity quantity);

extern const char *const ct_quantity_names[CT_QUANTITY_COUNT];
bool ct_quantity_find(const char *name, ct_quantity *quantity);

/* Between nodes if the layout has two, and within one otherwise. */
typedef struct {
    ct_quantity quantity;
    colltune_layout layout;
    uint64_t bytes;
    double time_s;
} ct_link_sample;

typedef CT_LIST(ct_link_sample) ct_link_samples;

enum { CT_MAX_DISTANCES = 128, CT_DISTANT_HOP_BYTES = 8 };

/* The distances in nodes at which CT_DISTANT_HOP is timed: each up to 64, the most that a leaf
 * switch is likely to serve, and then four to each doubling. */
int ct_distance_at(int rung);

/* How many of them fit in this many nodes. */
int ct_distances_within(int nodes);

/* From where to where a call is timed. */
typedef enum {
    CT_COMMON_CLOCK, /* from a common start to the last rank's return */
    CT_SLOWEST_RANK, /* each rank times its own call, after a barrier */
    CT_ROOT,         /* the root times the call until all have confirmed it */
    CT_METHOD_COUNT
} ct_method;

extern const char *const ct_method_names[CT_METHOD_COUNT];
bool ct_method_find(const char *name, ct_method *method);

enum { CT_MAX_FACTORS = 64, CT_FACTORS_TEXT_SIZE = 16 * CT_MAX_FACTORS };

/* How blocks differ: a factor for each rank, and then the same again. With none, the blocks are
 * equal. */
typedef struct {
    int count;
    float values[CT_MAX_FACTORS];
} ct_factors;

/* Numbers from 0 to a million, not all 0, parted by commas, semicolons or spaces. Factors that are
 * all equal come out as none. *factors is set only on success. */
bool ct_factors_parse(const char *text, ct_factors *factors);

/* Parted by spaces. */
void ct_factors_spell(const ct_factors *factors, char text[CT_FACTORS_TEXT_SIZE]);

/* Fills in each rank's elements so that their mean is exactly `mean`, and returns the largest.
 * There are at least as many ranks as factors. */
int64_t ct_factors_apply(const ct_factors *factors, int ranks, int64_t mean, int64_t *elements);

/* A timing that was not taken as a calibration takes it, so that no decision may rest on it. */
typedef struct {
    char probe[COLLTUNE_NAME_SIZE]; /* a collective's name, or a quantity's */
    colltune_layout layout;
    uint64_t bytes;
    colltune_choice choice;
    ct_method method;
    ct_factors factors;
    double time_s;
    double spread;
} ct_excluded_timing;

typedef CT_LIST(ct_excluded_timing) ct_excluded_timings;

/* Of `count` sorted values, those this far from each end enclose the true median with at least that
 * confidence, whatever their distribution. -1 if there are too few. */
int ct_median_interval_depth(int count, double confidence);

/* Orders for ct_sort. */
int ct_order_measurements(const void *a, const void *b); /* by call, then by choice */
int ct_order_calls(const void *a, const void *b);
int ct_order_layouts(const void *a, const void *b);

/* Sizes of 8, 16, 24, 32, 48, 64, 96... bytes, on which probes measure and thresholds lie. */
uint64_t ct_size_after(uint64_t bytes);

#endif
