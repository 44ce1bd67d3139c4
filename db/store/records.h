/* Everything that is known about one cluster and MPI, or a batch to add to it. */
#ifndef CT_RECORDS_H
#define CT_RECORDS_H

#include "src/core/measurement.h"

typedef enum {
    CT_ABSENT, /* the source cannot time this choice for this one call */
    CT_WRONG,
    CT_CRASHED,
    CT_HUNG,
    CT_FAULT_KIND_COUNT
} ct_fault_kind;

extern const char *const ct_fault_names[CT_FAULT_KIND_COUNT];

typedef struct {
    colltune_call call;
    colltune_choice choice;
    ct_fault_kind kind;
} ct_fault;

typedef CT_LIST(ct_fault) ct_faults;

/* How a choice fared in one trial of the conformance battery. */
typedef struct {
    colltune_collective collective;
    colltune_choice choice;
    char trial[COLLTUNE_NAME_SIZE];
    int ranks; /* the most that it ran on */
    bool passed;
    ct_fault_kind kind; /* of its failure */
} ct_trial_outcome;

typedef CT_LIST(ct_trial_outcome) ct_trial_outcomes;

/* The default and a choice, timed one after the other once that choice had been picked. */
typedef struct {
    colltune_call call;
    colltune_choice choice;
    int launch;
    double default_s, tuned_s;
    double at_s; /* since 1970 */
    /* For a non-blocking call, both again with computation for default_s between the start and the
     * wait. Otherwise 0. */
    double default_overlapped_s, tuned_overlapped_s;
} ct_pair;

typedef CT_LIST(ct_pair) ct_pairs;

/* A claim is that a choice beats the default in a region. It has a row for each call at which that
 * is tested, and its rows follow each other. */
typedef struct {
    colltune_call call;
    colltune_choice choice;
    ct_region region;
    int claim;
} ct_checkpoint;

typedef CT_LIST(ct_checkpoint) ct_checkpoints;

/* Whether the tuning files gave a call this choice's speed. For the default: whether they left the
 * collective's untuned calls as fast as they were. */
typedef struct {
    colltune_call call;
    colltune_choice choice;
    bool passed;
} ct_file_check;

/* A calibration or a verification that set out to prove one collective's rules. */
typedef struct {
    colltune_collective collective;
    colltune_layout allocation;
    int assumptions;
    int workload; /* a digest of it, or 0 */
    bool searched;
    bool settled;                /* it ended because nothing of value was left */
    double launch_s, overhead_s; /* what a launch cost, and each timed call beyond its own time */
} ct_campaign_record;

/* An algorithm as the install itself lists it. */
typedef struct {
    colltune_collective collective;
    char name[COLLTUNE_NAME_SIZE];
    int id;
} ct_listing;

typedef CT_LIST(ct_listing) ct_listings;

/* Something that the probe found out about the install. The records own the text. */
typedef struct {
    char name[COLLTUNE_NAME_SIZE];
    char *text;
} ct_fact;

typedef CT_LIST(ct_fact) ct_facts;

/* An imported timing, with what decides which others it can be compared with. */
typedef struct {
    ct_measurement timing; /* the slowest rank's, unless that is lacking; then the average */
    double average_s;      /* over the ranks; 0 if it is not known */
    bool lacks_slowest;
    char datatype[COLLTUNE_NAME_SIZE]; /* "" if it is not known */
} ct_benchmark_timing;

typedef CT_LIST(ct_benchmark_timing) ct_benchmark_timings;

typedef struct {
    char mpi[COLLTUNE_NAME_SIZE]; /* "" while nothing is known */
    ct_measurements measurements;
    size_t compared_count; /* how many of those, at the front, stand for `benchmarked` ones */
    ct_benchmark_timings benchmarked;
    ct_sizes import_digests; /* one for each table, or part of a file, that was imported */
    ct_link_samples links;
    ct_excluded_timings excluded;
    ct_faults faults;
    ct_trial_outcomes conformance;
    ct_pairs pairs;
    ct_checkpoints checkpoints;
    CT_LIST(ct_file_check) file_checks;
    CT_LIST(ct_campaign_record) campaigns; /* but none that an import of its collective followed */
    ct_calls scope;                        /* the calls that calibrations set out to cover */
    ct_listings listings;
    ct_facts facts; /* a later one replaces an earlier one of its name */
} ct_records;

void ct_records_append(ct_records *records, const ct_records *more);
void ct_records_free(ct_records *records);

/* Measurements, benchmarks' timings, links and excluded timings. */
size_t ct_records_count_timings(const ct_records *records);

/* The set of those with a measurement or a pair. */
unsigned ct_records_timed_collectives(const ct_records *records);

/* Adds a timing to the measurements or the links if a calibration could have taken it, and to the
 * excluded timings otherwise. Its probe is a known name. */
void ct_records_file(ct_records *records, const ct_excluded_timing *timing);

/* "" if there is none of that name. */
const char *ct_fact_text(const ct_facts *facts, const char *name);

void ct_facts_add(ct_facts *facts, const char *name, const char *text);
void ct_facts_free(ct_facts *facts);

/* Sets records->mpi from a name as typed, such as "Open MPI 4.1.6" or "openmpi/4.1.6". Fails if
 * that is no name, or if the records are of another MPI. */
colltune_status ct_records_name_mpi(ct_records *records, const char *typed, colltune_error *error);

/* By call, then by choice. */
int ct_order_faults(const void *a, const void *b);

#endif
