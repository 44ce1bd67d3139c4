/* What probes report, the store keeps and the models are fitted to. */
#ifndef CT_MEASUREMENT_H
#define CT_MEASUREMENT_H

#include "src/call.h"
#include "src/memory.h"

typedef struct {
    colltune_call call;
    colltune_choice choice;
    double time_s;
    double spread; /* the relative standard error of time_s; 0 for a time taken as exact */
} ct_measurement;

typedef CT_LIST(ct_measurement) ct_measurements;
typedef CT_LIST(colltune_call) ct_calls;
typedef CT_LIST(colltune_layout) ct_layouts;
typedef CT_LIST(uint64_t) ct_sizes;
typedef CT_LIST(int) ct_ints;

/* What stands in the collective column of a point-to-point row. */
#define CT_POINT_TO_POINT "point_to_point"

typedef enum {
    CT_HALF_ROUND_TRIP,
    CT_SEND_OVERHEAD,
    CT_RECEIVE_OVERHEAD,
    CT_GAP,        /* between messages in a stream */
    CT_SHARED_GAP, /* the same while every rank of the node streams */
    CT_REDUCTION,
    CT_COPY,
    CT_QUANTITY_COUNT
} ct_quantity;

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

/* Orders for ct_sort. */
int ct_order_measurements(const void *a, const void *b); /* by call, then by choice */
int ct_order_calls(const void *a, const void *b);
int ct_order_layouts(const void *a, const void *b);

/* Sizes of 8, 16, 24, 32, 48, 64, 96... bytes, on which probes measure and thresholds lie. */
uint64_t ct_size_after(uint64_t bytes);

#endif
