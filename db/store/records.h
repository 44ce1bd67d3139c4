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

typedef struct {
    char mpi[COLLTUNE_NAME_SIZE]; /* "" while nothing is known */
    ct_measurements measurements;
    ct_link_samples links;
    ct_excluded_timings excluded;
    ct_faults faults;
    ct_trial_outcomes conformance;
    ct_calls scope; /* the calls that calibrations set out to cover */
    ct_listings listings;
    ct_facts facts; /* a later one replaces an earlier one of its name */
} ct_records;

void ct_records_append(ct_records *records, const ct_records *more);
void ct_records_free(ct_records *records);

/* Measurements, links and excluded timings. */
size_t ct_records_count_timings(const ct_records *records);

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
