#include "src/selector/summary.h"

#include "src/selector/plans.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* One for each collective's calls to the MPI, then one for each algorithm. */
static atomic_ullong *calls;

static int counter_count(void)
{
    return COLLTUNE_COLLECTIVE_COUNT + ct_plan_algorithm_count();
}

void ct_summary_start(void)
{
    calls = calloc((size_t)counter_count(), sizeof *calls);
}

void ct_summary_count(colltune_collective collective, int algorithm)
{
    int counter = algorithm < 0 ? (int)collective : COLLTUNE_COLLECTIVE_COUNT + algorithm;
    if (calls)
        atomic_fetch_add_explicit(&calls[counter], 1, memory_order_relaxed);
}

static void print_line(colltune_collective collective, const char *algorithm,
                       unsigned long long count)
{
    if (count > 0)
        fprintf(stderr, "colltune: %-20s %-33s %12llu calls\n", ct_collectives[collective].name,
                algorithm, count);
}

void ct_summary_stop(void)
{
    int counters = counter_count();
    unsigned long long mine[counters];
    unsigned long long all[counters];
    for (int i = 0; i < counters; i++) {
        mine[i] = calls ? atomic_load(&calls[i]) : 0;
        all[i] = 0;
    }
    free(calls);
    calls = NULL;
    PMPI_Reduce(mine, all, counters, MPI_UNSIGNED_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        print_line(each, CT_DEFAULT, all[each]);
        for (int i = 0; i < ct_plan_algorithm_count(); i++)
            if (ct_plan_algorithm(i)->collective == each)
                print_line(each, ct_plan_algorithm(i)->name, all[COLLTUNE_COLLECTIVE_COUNT + i]);
    }
}
