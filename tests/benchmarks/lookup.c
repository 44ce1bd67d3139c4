/* lookup TABLE: times libcolltune's lookup on random calls, beside an empty call of the same shape
 * through a pointer. Exits with 1 at 15 ns or more. */
#include "src/core/colltune.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CALLS = 1 << 16, PASSES = 200 };
static const double TARGET_NS = 15;

typedef const colltune_decision *lookup(const colltune_table *, colltune_target,
                                        const colltune_call *);

static const colltune_decision *no_lookup(const colltune_table *table, colltune_target target,
                                          const colltune_call *call)
{
    static const colltune_decision nothing;
    (void)table;
    (void)target;
    (void)call;
    return &nothing;
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double mean_ns(lookup *volatile look_up, const colltune_table *table,
                      const colltune_call *calls, double *tuned_share)
{
    long tuned = 0;
    double start_ns = now_ns();
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < CALLS; i++)
            tuned += look_up(table, COLLTUNE_TARGET_LIBRARY, &calls[i])->choice.algorithm[0] != 'd';
    *tuned_share = (double)tuned / PASSES / CALLS;
    return (now_ns() - start_ns) / PASSES / CALLS;
}

int main(int argc, char **argv)
{
    static const colltune_collective collectives[] = {
        COLLTUNE_ALLGATHER, COLLTUNE_ALLREDUCE, COLLTUNE_ALLTOALL, COLLTUNE_BCAST, COLLTUNE_REDUCE};
    static colltune_call calls[CALLS];
    colltune_table *table = NULL;
    colltune_error error = {"usage: lookup TABLE"};
    if (argc != 2 || colltune_table_load(argv[1], &table, &error) != COLLTUNE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    unsigned short state[3] = {1, 2, 3};
    for (int i = 0; i < CALLS; i++)
        calls[i] = (colltune_call){collectives[nrand48(state) % 5],
                                   {2 + (int)(nrand48(state) % 63), nrand48(state) % 2 ? 1 : 4},
                                   (uint64_t)nrand48(state) % (UINT64_C(8) << nrand48(state) % 19)};
    double tuned_share = 0;
    double empty_ns = mean_ns(no_lookup, table, calls, &tuned_share);
    double lookup_ns = mean_ns(colltune_table_lookup, table, calls, &tuned_share);
    printf("%.1f ns a lookup, %.1f times an empty call; %.0f%% of the calls leave the default\n",
           lookup_ns, lookup_ns / empty_ns, 100 * tuned_share);
    colltune_table_free(table);
    return lookup_ns >= TARGET_NS;
}
