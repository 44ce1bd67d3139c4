/* A made-up cluster with Open MPI, on which the true time of every choice is known. */
#ifndef CT_VIRTUAL_MACHINE_H
#define CT_VIRTUAL_MACHINE_H

#include "tuner/mpi/adapter.h"

#define VIRTUAL_MPI                                                                           \
    "openmpi-4.1.4"              /* whose algorithms it has, whatever release it claims to be \
                                  */
#define VIRTUAL_MEMORY_BYTES 2e9 /* for each rank */

/* Each is set by a word NAME=NUMBER. The first eight make the machine, and the rest one run on it.
 */
#define VIRTUAL_SETTINGS(X)                                                                        \
    X(nodes, 4)                                                                                    \
    X(ppn, 2)                                                                                      \
    X(leaf, CT_USUAL_LEAF_NODES) /* the nodes under one switch */                                  \
    X(seed, 1)                                                                                     \
    X(gains, 1) /* with 0, no choice is faster than the default, and many tie */                   \
    X(minor, 1) /* the release that the probe names */                                             \
    X(patch, 4)                                                                                    \
    X(factor, 1) /* on the time of each algorithm that a word changed=COLLECTIVE:NAME,... names */ \
    X(run, 1)    /* seeds the noise */                                                             \
    X(noise, 0.05)    /* of a call's log time */                                                   \
    X(outliers, 0.03) /* the share of calls that take up to six times as long */                   \
    X(shift, 0.02)    /* of one choice's log time between launches; five times that for all */     \
    X(burst_s, 0)     /* a neighbour takes the cores for this long, and as long not */             \
    X(launch_s, 1)                                                                                 \
    X(later_launch_s, 0) /* added to every launch but the first */                                 \
    X(outage_s, 0)       /* the mean time until a node fails and ends the job */                   \
    X(drops_files, 0)    /* the MPI silently ignores its tuning files */                           \
    X(stop_s, 0)         /* when SIGTERM comes */                                                  \
    X(thinking, 0)       /* what a second of colltune's own processor time counts for */

typedef struct {
#define MEMBER(name, usual) double name;
    VIRTUAL_SETTINGS(MEMBER)
#undef MEMBER
    char changed[2048]; /* between commas */
    ct_catalog catalog;
    double rates[CT_TERM_COUNT]; /* in seconds for each unit of a term */
} virtual_machine;

/* Passes over the words that set nothing. */
virtual_machine virtual_machine_of(char *const *words);

/* A standard normal number that depends only on the key. */
double virtual_normal(uint64_t key);

uint64_t virtual_key_of(colltune_collective collective, const colltune_choice *choice);

/* INFINITY for a call that fails. */
double virtual_time_s(const virtual_machine *machine, const colltune_call *call,
                      const colltune_choice *choice);

double virtual_link_time_s(const virtual_machine *machine, const ct_link_sample *sample);

#endif
