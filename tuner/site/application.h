/* The application that a command tunes for: its calls, and how much each of them counts. */
#ifndef CT_APPLICATION_H
#define CT_APPLICATION_H

#include "db/workload/workload.h"
#include "src/core/status.h"
#include "src/core/tally.h"

typedef struct {
    colltune_call call; /* one that a probe can make */
    double share;       /* of the application's collective time, with that of very similar calls */
    double time_s;      /* that one such call is expected to take */
    int element_bytes;  /* 0 if not known */
} ct_demand;

/* All zeros if the command tunes for every program. */
typedef struct {
    ct_workload workload;
    bool is_trace; /* which says nothing of nodes, so its ranks each have one until it is weighed */
    int ranks;
    unsigned collectives; /* a bit for each that it calls */
    int digest;           /* a positive number that tells workloads apart */
    double run_s;         /* 0 if not known */
    double profiled_s;    /* in collectives, on the average rank; 0 if not known */
    bool has_split;       /* the run's time, and with it the most that tuning can save */
    ct_split split;
    double most_saved_s;
    CT_LIST(ct_demand) demands; /* the calls that matter, sorted, once it is weighed */
} ct_application;

/* Reads a workload file or a trace. Fails if the run broke one of the `assumptions`. The caller
 * frees the application, also on failure. */
colltune_status ct_application_load(const char *path, unsigned assumptions,
                                    ct_application *application, colltune_error *error);

void ct_application_free(ct_application *application);

/* A bit for each that it calls. All of them if there is no application. */
unsigned ct_application_collectives(const ct_application *application);

/* False if there is no application. */
bool ct_application_has(const ct_application *application, colltune_collective collective);

/* NULL for a call that is no demand. */
const ct_demand *ct_application_demand(const ct_application *application,
                                       const colltune_call *call);

/* 0 for a call that is no demand. */
double ct_application_share(const ct_application *application, const colltune_call *call);

/* How often the average rank makes the entry's call. */
double ct_application_calls(const ct_application *application, const ct_workload_entry *entry);

/* The nearest call, if possible no larger, that a probe can make. */
colltune_call ct_call_probed(const colltune_call *call);

#endif
