/* colltune's own algorithms. Each is right for any group, root and count. */
#ifndef CT_OWN_ALGORITHMS_H
#define CT_OWN_ALGORITHMS_H

#include "src/call.h"
#include "src/selector/wire.h"

typedef struct {
    colltune_collective collective;
    const char *name;
    void (*run)(const ct_task *task);
    bool reorders; /* so it cannot serve an operation that does not commute */
    bool by_node;  /* `run` is for the nodes' leaders, with a binomial tree inside each node */
} ct_own_algorithm;

/* Each list ends with an entry that has no name. */
extern const ct_own_algorithm ct_vector_algorithms[];
extern const ct_own_algorithm ct_block_algorithms[];
extern const ct_own_algorithm ct_uneven_algorithms[];

/* Counts through all lists, and returns NULL after the last. */
const ct_own_algorithm *ct_own_algorithm_at(int index);

/* The index, or -1. */
int ct_own_algorithm_find(colltune_collective collective, const char *name);

/* Runs a by_node algorithm. The task's group is this rank's node, with its leader as member 0.
 * `leaders` counts only on a leader. */
void ct_run_by_node(const ct_own_algorithm *algorithm, const ct_task *task, ct_group leaders);

#endif
