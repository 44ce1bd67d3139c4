/* Measurements in and out: colltune's CSV, and the output of the OSU and Intel benchmarks. */
#ifndef CT_EXCHANGE_H
#define CT_EXCHANGE_H

#include "db/import/omissions.h"
#include "db/store/records.h"

#include <stdio.h>

enum { CT_MAX_HEADINGS = 24, CT_HEADING_SIZE = 128 };

/* What a CSV calls some of colltune's columns. */
typedef struct {
    int count;
    struct {
        const char *column;
        char heading[CT_HEADING_SIZE];
    } items[CT_MAX_HEADINGS];
} ct_headings;

/* Adds those in a text such as "bytes=Size,time_ms=Latency". */
colltune_status ct_headings_add(ct_headings *headings, const char *text, colltune_error *error);

/* What a file may not say. Members are 0 or empty where the user did not say either. */
typedef struct {
    colltune_layout layout;
    colltune_choice choice;
    const char *collective; /* this and the next two are only for a CSV */
    const char *statistic;
    const ct_headings *headings;
    bool (*is_algorithm)(const char *word); /* of any MPI */
} ct_import_hints;

/* One file, as it is read. */
typedef struct {
    const char *name;
    ct_records records;
    bool is_log; /* of benchmarks, and not a CSV */
    ct_omissions passed_over;
    size_t repeats; /* the timings that were taken out since they had been imported before */
} ct_import_file;

/* Reads a CSV or a benchmark's output, and cuts up `text`. The caller frees the file, also on
 * failure. */
colltune_status ct_import_read(char *text, const ct_import_hints *hints, ct_import_file *file,
                               colltune_error *error);
void ct_import_file_free(ct_import_file *file);

/* Reads a CSV with colltune's own columns, so that all it can compare is among the measurements. */
colltune_status ct_read_measurement_csv(const char *name, char *text, ct_records *records,
                                        colltune_error *error);

void ct_write_measurement_csv(FILE *out, const ct_records *records);

/* Checks a time in microseconds, as files give it. */
colltune_status ct_time_from_us(double time_us, double *time_s, colltune_error *error);

#endif
