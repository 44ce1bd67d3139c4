#include "src/selector/summary.h"

#include "src/algorithms/algorithm.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>

/* One for each collective's calls to the MPI, then one for each algorithm. */
enum { COUNTERS = 256 };

static atomic_ullong calls[COUNTERS];

void ct_summary_count(colltune_collective collective, int algorithm)
{
    int counter = algorithm < 0 ? (int)collective : COLLTUNE_COLLECTIVE_COUNT + algorithm;
    if (counter < COUNTERS)
        atomic_fetch_add_explicit(&calls[counter], 1, memory_order_relaxed);
}

static void print_line(colltune_collective collective, const char *algorithm,
                       unsigned long long count)
{
    if (count > 0)
        fprintf(stderr, "colltune: %-20s %-33s %12llu calls\n", ct_collectives[collective].name,
                algorithm, count);
}

void ct_summary_print(void)
{
    unsigned long long mine[COUNTERS];
    unsigned long long all[COUNTERS] = {0};
    for (int i = 0; i < COUNTERS; i++)
        mine[i] = atomic_load(&calls[i]);
    PMPI_Reduce(mine, all, COUNTERS, MPI_UNSIGNED_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        print_line(each, CT_DEFAULT, all[each]);
        const ct_algorithm *algorithm = NULL;
        for (int i = 0;
             COLLTUNE_COLLECTIVE_COUNT + i < COUNTERS && (algorithm = ct_own_algorithms[i]); i++)
            if (algorithm->collective == each)
                print_line(each, algorithm->name, all[COLLTUNE_COLLECTIVE_COUNT + i]);
    }
}
