/* Knows a file that has grown since it was imported. Each import leaves a digest of the rows that
 * it added to each table, so those rows are known again whatever the file's name and line ends. */
#ifndef CT_GROWTH_H
#define CT_GROWTH_H

#include "db/import/exchange.h"

typedef struct {
    void *tree;
    int files; /* how many have been taken in */
} ct_imported_parts;

ct_imported_parts ct_imported_parts_of(const ct_sizes *digests);
void ct_imported_parts_free(ct_imported_parts *parts);

/* `repeats` has a mark for each of the file's measurements, benchmarks' timings, links and excluded
 * timings, in that order. This marks the parts that were imported, and adds digests of the rest to
 * the file and to `parts`. */
void ct_mark_imported_parts(ct_imported_parts *parts, ct_import_file *file, bool *repeats);

#endif
