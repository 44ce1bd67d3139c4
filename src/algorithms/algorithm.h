/* An algorithm is one unit: its name, when it applies, its parameters, its cost and its schedule.
 * An MPI's algorithm has the same descriptor, with no schedule. */
#ifndef CT_ALGORITHM_H
#define CT_ALGORITHM_H

#include "src/algorithms/cost.h"
#include "src/algorithms/placement.h"

enum { CT_USES_SEGMENT = 1, CT_USES_FANOUT = 2, CT_USES_RADIX = 4 };

/* What a fanout or radix of 0 stands for. */
enum { CT_USUAL_FANOUT = 4, CT_USUAL_RADIX = 4 };

typedef bool (*ct_condition)(const ct_shape *shape);

typedef struct ct_algorithm ct_algorithm;

/* What a composition does with messages, on one level inside a node. */
typedef struct {
    const ct_algorithm *up;   /* a reduction to the level's leader */
    const ct_algorithm *down; /* a broadcast from it */
} ct_stage;

/* What joins a composition's levels. The task is used up. */
typedef struct {
    void (*run)(const ct_algorithm *composition, ct_task *task, const ct_placement *placement);
    ct_cost (*cost)(const ct_algorithm *composition, const ct_shape *shape);
} ct_composer;

struct ct_algorithm {
    colltune_collective collective;
    char name[COLLTUNE_NAME_SIZE];
    int id;                 /* the MPI's number for it */
    ct_formula cost;        /* NULL if it is unknown, or composed */
    unsigned parameters;    /* CT_USES_... */
    ct_condition needs;     /* NULL if it serves every call */
    colltune_target target; /* who carries it out; a catalog sets it */

    /* Of colltune's own. A schedule is right for any group, root and count. */
    void (*schedule)(const ct_task *task);
    bool reorders; /* so it cannot serve an operation that does not commute */
    bool shares;   /* it runs in one node's shared memory, and only on a task with a lane */

    /* Of a composition. */
    const ct_composer *composer;
    const ct_stage *inside;     /* for each level below CT_NETWORK */
    const ct_algorithm *across; /* between the nodes' leaders; it takes the parameters */

    /* Of an MPI's. */
    const char *fallback;     /* what silently runs where `needs` fails; NULL if the call fails */
    unsigned hazards;         /* the trials that it fails; see trials.h */
    unsigned segment_hazards; /* further ones when it is given a segment size */
    double (*own_segment_bytes)(const ct_shape *shape); /* where the MPI sets the size itself */
    int since_major; /* the first major version of the MPI that has it */
};

/* Members of an algorithm in shared memory. */
#define CT_SHARES(condition) .needs = (condition), .reorders = true, .shares = true

/* One schedule for a collective and its twin with other blocks: `symbol`, and the same with "v" or
 * "_block". The other arguments are the members from the name on. */
#define CT_ALLGATHERS(symbol, ...)                                 \
    const ct_algorithm symbol = {COLLTUNE_ALLGATHER, __VA_ARGS__}; \
    const ct_algorithm symbol##v = {COLLTUNE_ALLGATHERV, __VA_ARGS__}
#define CT_REDUCE_SCATTERS(symbol, ...)                                 \
    const ct_algorithm symbol = {COLLTUNE_REDUCE_SCATTER, __VA_ARGS__}; \
    const ct_algorithm symbol##_block = {COLLTUNE_REDUCE_SCATTER_BLOCK, __VA_ARGS__}

/* colltune's own algorithms, up to a NULL. */
extern const ct_algorithm *const ct_own_algorithms[];
extern const int ct_own_algorithm_count;

/* The index in that table, or -1. */
int ct_own_algorithm_find(colltune_collective collective, const char *name);

bool ct_algorithm_has_formula(const ct_algorithm *algorithm);

/* Of the algorithm itself, whether or not it applies. */
ct_cost ct_algorithm_cost_at(const ct_algorithm *algorithm, const ct_shape *shape);

/* Carries out one rank's part. The task needs no group, and is used up. */
void ct_algorithm_run(const ct_algorithm *algorithm, ct_task *task, const ct_placement *placement,
                      int root);

ct_shape ct_algorithm_shape(const ct_algorithm *algorithm, const colltune_choice *choice,
                            const colltune_call *call);

unsigned ct_algorithm_hazards(const ct_algorithm *algorithm, const colltune_choice *choice);

bool ct_needs_two_ranks(const ct_shape *shape);
bool ct_needs_two_levels(const ct_shape *shape);
bool ct_needs_several_nodes(const ct_shape *shape);
bool ct_needs_wide_radix(const ct_shape *shape); /* and a network, whose latency it saves */
bool ct_needs_even_ranks(const ct_shape *shape);
bool ct_needs_power_of_two(const ct_shape *shape);
bool ct_needs_element_per_rank(const ct_shape *shape);
bool ct_needs_element_per_core_rank(const ct_shape *shape);
bool ct_needs_segment_per_rank(const ct_shape *shape);
bool ct_needs_two_segments(const ct_shape *shape);

#endif
