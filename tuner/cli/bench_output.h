/* The results of bench, as a table, CSV or JSON. */
#ifndef CT_BENCH_OUTPUT_H
#define CT_BENCH_OUTPUT_H

#include "tuner/measure/bench.h"

void ct_print_bench_csv(const ct_site *site, const ct_bench_results *results);

/* A table, or with options->json a document. There is at least one result. */
void ct_print_bench(const ct_bench_request *request, const ct_options *options, const ct_site *site,
                    const ct_bench_results *results);

#endif
