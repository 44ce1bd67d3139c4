/* Timing what the user names, over a range of sizes. */
#ifndef CT_BENCH_H
#define CT_BENCH_H

#include "tuner/measure/cluster.h"

typedef struct {
    const char *probe;      /* a collective, a quantity, or a family of quantities */
    const char *algorithms; /* names parted by commas, or "all" */
    colltune_choice parameters;
    colltune_layout layout; /* a member is 0 where the user has not said */
    uint64_t min_bytes;
    uint64_t max_bytes;
    ct_method method;
    double confidence;
    ct_factors factors;
} ct_bench_request;

/* One command of the probe. */
typedef struct {
    const char *probe;
    ct_step step;
} ct_bench_step;

typedef CT_LIST(ct_bench_step) ct_bench_plan;

typedef struct {
    ct_excluded_timing timing;
    ct_sample sample;
} ct_bench_result;

typedef CT_LIST(ct_bench_result) ct_bench_results;

/* plan.c. The first finds what misuse it can before a launch. The caller frees the plan, also on
 * failure. */
colltune_status ct_bench_check(const ct_bench_request *request, colltune_error *error);
colltune_status ct_bench_make_plan(const ct_bench_request *request, const ct_site *site,
                                   const ct_cluster *cluster, ct_bench_plan *plan,
                                   colltune_error *error);

/* run.c. Each result goes to the site at once, and stays in `results` also on failure. */
colltune_status ct_bench_run(const ct_bench_request *request, const ct_bench_plan *plan,
                             ct_site *site, ct_cluster *cluster, ct_probe *probe,
                             ct_bench_results *results, colltune_error *error);

#endif
