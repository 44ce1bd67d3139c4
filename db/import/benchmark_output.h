/* Finds the tables of the OSU Micro-Benchmarks and the Intel MPI Benchmarks in a job's log. */
#ifndef CT_BENCHMARK_OUTPUT_H
#define CT_BENCHMARK_OUTPUT_H

#include "db/import/exchange.h"

bool ct_has_benchmark_output(const char *text);

colltune_status ct_read_benchmark_output(char *text, const ct_import_hints *hints,
                                         ct_import_file *file, colltune_error *error);

#endif
