/* The calls nearest to one, among those at which the default was timed. */
#ifndef CT_NEIGHBOURS_H
#define CT_NEIGHBOURS_H

#include "src/core/measurement.h"

enum { CT_NEIGHBOURS = 4 };

/* With the base-2 logarithms of what an MPI has thresholds for. */
typedef struct {
    colltune_call call;
    double bytes, buffer_bytes, ranks, ppn;
} ct_timed_call;

typedef CT_LIST(ct_timed_call) ct_timed_calls; /* sorted */

typedef struct {
    size_t index;
    double persistence; /* the chance that no threshold lies between the two calls */
} ct_neighbour;

typedef struct {
    bool is_timed; /* the call itself, which is no neighbour */
    size_t own;    /* its index then */
    ct_neighbour nearest[CT_NEIGHBOURS];
    int count;
} ct_neighbours;

ct_timed_call ct_timed_call_of(const colltune_call *call);
ct_neighbours ct_neighbours_of(const ct_timed_calls *all, const colltune_call *call);

#endif
