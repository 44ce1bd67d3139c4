/* The algorithms that one MPI has, with colltune's own, and which of them really runs for a call.
 */
#ifndef CT_CATALOG_H
#define CT_CATALOG_H

#include "src/algorithms/algorithm.h"
#include "src/core/memory.h"

typedef struct {
    ct_algorithm *items;
    size_t count;
    int leaf_nodes; /* of the machine that the costs are for; see ct_shape */
} ct_catalog;

void ct_catalog_extend(ct_catalog *catalog, const ct_algorithm *algorithms, size_t count);
void ct_add_own_algorithms(ct_catalog *catalog);
void ct_add_libnbc_algorithms(ct_catalog *catalog);

/* The selector's choices for a non-blocking call are the MPI's algorithms, not colltune's. */
static inline bool ct_algorithm_is_own(const ct_algorithm *algorithm)
{
    return algorithm->target == COLLTUNE_TARGET_SELECTOR &&
           !ct_is_nonblocking(algorithm->collective);
}

/* NULL if there is none of that name. */
const ct_algorithm *ct_catalog_find(const ct_catalog *catalog, colltune_collective collective,
                                    const char *name);

/* Whether the algorithm itself serves the call. */
bool ct_algorithm_applies(const ct_algorithm *algorithm, const colltune_choice *choice,
                          const colltune_call *call);

/* The algorithm that really runs when this one is asked for, or NULL if the call fails. */
const ct_algorithm *ct_algorithm_resolve(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                         const colltune_choice *choice, const colltune_call *call);

/* The same for elements of another size than the probe's. */
const ct_algorithm *ct_algorithm_resolve_with(const ct_catalog *catalog,
                                              const ct_algorithm *algorithm,
                                              const colltune_choice *choice,
                                              const colltune_call *call, int element_bytes);

/* The cost of what really runs. */
ct_cost ct_algorithm_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call);

/* The same where each rank has its own bytes in `blocks`, and call->bytes is their mean. */
ct_cost ct_algorithm_uneven_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                 const colltune_choice *choice, const colltune_call *call,
                                 const double *blocks);

#endif
