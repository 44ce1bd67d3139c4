/* The collective calls that one application makes. */
#ifndef CT_WORKLOAD_H
#define CT_WORKLOAD_H

#include "src/core/measurement.h"

typedef struct {
    colltune_call call;
    double count;      /* calls, each counted once and not for every rank */
    double time_s;     /* of all of them, on the average rank that took part; 0 if not timed */
    int element_bytes; /* the size of their datatype, or 0 if it is not known */
} ct_workload_entry;

typedef struct {
    CT_LIST(ct_workload_entry) entries; /* by call, with no repeats, once it is settled */
    unsigned met_assumptions;           /* a bit for each that the run was seen to meet */
} ct_workload;

/* Sorts the entries, and adds up those of one call. */
void ct_workload_settle(ct_workload *workload);

/* NULL if the application never makes this call. The workload is settled. */
const ct_workload_entry *ct_workload_find(const ct_workload *workload, const colltune_call *call);

void ct_workload_free(ct_workload *workload);

#endif
