/* Measurements in and out: colltune's CSV, and the output of the OSU and Intel benchmarks. */
#ifndef CT_EXCHANGE_H
#define CT_EXCHANGE_H

#include "db/store/records.h"
#include "src/core/status.h"

#include <stdio.h>

/* What a benchmark's output does not say. Members are 0 where the user did not say either. */
typedef struct {
    colltune_layout layout;
    colltune_choice choice;
} ct_import_hints;

/* The readers cut up `text` and add to `records`, which the caller frees whatever they return. */
colltune_status ct_read_measurement_csv(const char *name, char *text, ct_records *records,
                                        colltune_error *error);

bool ct_is_benchmark_output(const char *text);

/* `passed_over` counts the tables of benchmarks that colltune has no use for. */
colltune_status ct_read_benchmark_output(const char *name, char *text, const ct_import_hints *hints,
                                         ct_records *records, int *passed_over,
                                         colltune_error *error);

void ct_write_measurement_csv(FILE *out, const ct_records *records);

/* Checks a time in microseconds, as files give it. */
colltune_status ct_time_from_us(double time_us, double *time_s, colltune_error *error);

#endif
