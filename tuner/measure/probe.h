/* One launch of colltune-probe. */
#ifndef CT_PROBE_H
#define CT_PROBE_H

#include "tuner/measure/source.h"
#include "tuner/options/options.h"
#include "tuner/system/process.h"

/* What a probe says about the allocation when it starts. */
typedef struct {
    char *mpi, *build, *transports, *hosts, *cpu;
    colltune_layout layout; /* the largest with equally many ranks on each node */
    int ranks;
    double memory_bytes; /* for one rank */
    ct_listings listings;
    ct_facts facts; /* the others, for the adapter and the user */
} ct_allocation;

enum { CT_LAUNCH_SETTINGS_SIZE = 1 << 14 };

typedef struct {
    char *const *launcher;
    const ct_adapter *adapter;
    const char *mode;
    const char *tuning_directory;   /* of the files to load, or NULL */
    colltune_collective collective; /* these two for a simulator */
    colltune_choice choice;
    char settings[CT_LAUNCH_SETTINGS_SIZE]; /* NAME=VALUE lines; see launch_settings.h */
} ct_launch;

typedef struct {
    ct_process *process; /* NULL while it is not running */
    ct_allocation allocation;
    colltune_layout layout; /* the current one */
    double start_up_s;
    double pulse_s;     /* the latest round trip through that layout, or 0 */
    char failure[1536]; /* why it stopped answering */
} ct_probe;

typedef struct {
    double time_s;
    double spread;
    int repeats;
    bool right;
    double first_s;                     /* of the first call on a new communicator, or 0 */
    double low_s, high_s;               /* an interval for the median, or 0 */
    double rounds_s[CT_MAX_ROUNDS];     /* of a paired step */
    double overlapped_s[CT_MAX_ROUNDS]; /* the same with computation; see ct_pair */
} ct_sample;

/* The caller closes the probe, also on failure. */
colltune_status ct_probe_start(const ct_launch *launch, double deadline_s, ct_probe *probe,
                               colltune_error *error);

/* Times the step's choices for a collective, or for the point-to-point quantity named
 * `operation`. Unless it answers, the probe is stopped. */
ct_response ct_probe_time(ct_probe *probe, const char *operation, const ct_step *step,
                          const ct_options *options, double seconds_each, double deadline_s,
                          ct_sample *samples);

/* A sample for each of ct_distances_within(nodes), with no repeats if it was garbled. */
ct_response ct_probe_time_distances(ct_probe *probe, int nodes, double deadline_s,
                                    ct_sample samples[CT_MAX_DISTANCES]);

/* Sets the probe's pulse, on this layout. */
ct_response ct_probe_feel(ct_probe *probe, colltune_layout layout, double deadline_s);

/* Runs a choice through some trials of the conformance battery, on up to `most_ranks` ranks of the
 * call's layout. There is a verdict for each trial, with no repeats if it did not end. */
ct_response ct_probe_test(ct_probe *probe, const colltune_call *call, const colltune_choice *choice,
                          unsigned trials, int most_ranks, double deadline_s,
                          ct_sample verdicts[CT_TRIAL_COUNT]);

/* Changes how the timings that follow are taken, and has each come with an interval. */
ct_response ct_probe_restyle(ct_probe *probe, ct_method method, double confidence,
                             const ct_factors *factors, double deadline_s);

/* Leaves the probe as if it had never started. */
void ct_probe_close(ct_probe *probe);

/* The text of `provenance` lives as long as the probe. */
ct_provenance ct_probe_provenance(const ct_probe *probe);

#endif
