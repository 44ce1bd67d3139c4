/* The sink that runs a schedule over the MPI's messages and the node's shared memory, with no list
 * of steps in between. */
#ifndef CT_WIRE_H
#define CT_WIRE_H

#include "src/algorithms/task.h"
#include "src/core/colltune.h"
#include "src/runtime/arena.h"

#include <mpi.h>

/* A rank receives the messages of each wire in a slot: on a private communicator of the whole job,
 * which returns its errors, and under one tag for each collective. */
enum { CT_SLOTS = 100 };
extern MPI_Comm ct_comm_of_slot[CT_SLOTS];

/* Its ranks are those of the program's communicator. */
typedef struct {
    ct_sink sink;         /* its error is an MPI error code, of this call */
    const int *job_ranks; /* of each rank */
    uint8_t *slots;       /* of each rank */
    ct_lane *lane;        /* NULL if it has no shared memory */
    int rank;
    int collective;    /* of this call */
    bool has_failed;   /* in any call */
    ct_arena *arena;   /* borrowed by this call, or NULL */
    ct_piece *retired; /* the scratch memory of failed calls */
} ct_wire;

extern const ct_steps ct_wire_steps;

/* A handle is a pointer in some MPIs, and an int in others. */
#define CT_WORD_OF(handle) ((uintptr_t)(handle))
#define CT_HANDLE(type, word) ((type)(word)) /* NOLINT(performance-no-int-to-ptr) */

#endif
