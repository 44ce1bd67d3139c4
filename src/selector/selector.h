/* The selector's state for the whole job, set up inside MPI_Init and never changed after. */
#ifndef CT_SELECTOR_H
#define CT_SELECTOR_H

#include "src/selector/job_table.h"
#include "src/selector/plans.h"

#include "src/runtime/topology.h"

typedef struct {
    bool active;           /* the same on every rank */
    bool threaded;         /* some rank has MPI_THREAD_MULTIPLE */
    bool counting;         /* for the summary */
    bool has_gpus;         /* on any of the job's nodes */
    int calls_per_barrier; /* 0 for no barriers; the same on every rank */
    ct_plans *plans;       /* NULL in a program that forces its choices */
    ct_seat *seats;        /* of the job's ranks */
    ct_job_nodes job;
} ct_selector_state;

extern ct_selector_state ct_selector;

/* Set before MPI_Init by a program that will call ct_selector_force, and so needs no table. */
extern bool ct_selector_is_forced;

/* Makes every call of the collective on `comm` take the choice, and all others go to the MPI.
 * Returns false if colltune has no such algorithm. */
bool ct_selector_force(MPI_Comm comm, colltune_collective collective,
                       const colltune_choice *choice);

#endif
