/* The table's rules for the selector, as far as this job can meet them, ready to be carried out. */
#ifndef CT_PLANS_H
#define CT_PLANS_H

#include "src/algorithms/algorithm.h"
#include "src/table/table.h"

/* Plans come in lists, by ascending size, which end with one from CT_PLANS_END. A list is NULL if
 * all calls go to the MPI. */
typedef struct {
    const ct_algorithm *algorithm; /* NULL for the MPI's own choice */
    uint32_t from_bytes;
    int segment_bytes;
    int index; /* of the algorithm, or -1 */
    int branches;
} ct_plan;

#define CT_PLANS_END UINT32_MAX

static inline const ct_plan *ct_plan_at(const ct_plan *list, uint32_t bytes)
{
    while (list[1].from_bytes <= bytes)
        list++;
    return list;
}

/* What a plan's index numbers: colltune's own algorithms, and then libnbc's. */
int ct_plan_algorithm_count(void);
const ct_algorithm *ct_plan_algorithm(int index);

/* False if the choice names an algorithm or a parameter that this library lacks. */
bool ct_plan_from(colltune_collective collective, const colltune_choice *choice, ct_plan *plan);

typedef struct ct_plans ct_plans;

/* Fails on a table that is not for `mpi`, or that this library cannot carry out. The caller frees
 * *plans, also on failure. */
colltune_status ct_plans_load(const char *path, const char *mpi, int job_ranks, ct_plans **plans,
                              colltune_error *error);
void ct_plans_free(ct_plans *plans);

/* Of all that decides a choice. */
uint64_t ct_plans_digest(const ct_plans *plans);

/* Whether any is a composition, or runs in shared memory. */
bool ct_plans_look_inside_nodes(const ct_plans *plans);

const ct_plan *ct_plans_for(const ct_plans *plans, colltune_collective collective,
                            colltune_layout layout);

/* For a layout that is not yet known: it has an own algorithm wherever any layout has one. */
const ct_plan *ct_plans_for_any_layout(const ct_plans *plans, colltune_collective collective);

#endif
