/* colltune.db: every result, with where it came from. */
#ifndef CT_STORE_H
#define CT_STORE_H

#include "db/store/records.h"
#include "src/core/status.h"

typedef struct ct_store ct_store;

/* Members that are not known are NULL. */
typedef struct {
    const char *source; /* "probe", "recording" or "import" */
    const char *mpi;
    const char *build;
    const char *transports;
    const char *hosts;
    const char *cpu;
} ct_provenance;

/* A writable store is created if there is none, and is this process's alone until it is closed;
 * ":memory:" gives one that is not kept. Any other shows what was committed when it was opened. */
colltune_status ct_store_open(const char *path, bool writable, ct_store **store,
                              colltune_error *error);
void ct_store_close(ct_store *store);

/* Says where the next results come from. Fails if earlier ones are from another processor, or from
 * an MPI that differs in more than its patch release. */
colltune_status ct_store_begin_run(ct_store *store, const ct_provenance *provenance,
                                   colltune_error *error);

/* Commits the whole batch or none of it. */
colltune_status ct_store_add(ct_store *store, const ct_records *batch, colltune_error *error);

/* The records of one release of the MPI, or for NULL of the one that was used last. The scope, the
 * imports' digests and the faults are those of all: nothing shows that a release has mended a
 * fault. The caller frees *records, also on failure. */
colltune_status ct_store_load(ct_store *store, const char *mpi, ct_records *records,
                              colltune_error *error);

typedef struct {
    char mpi[COLLTUNE_NAME_SIZE];
} ct_stored_release;

typedef CT_LIST(ct_stored_release) ct_stored_releases;

/* In the order of their last use. The caller frees the list, also on failure. */
colltune_status ct_store_other_releases(ct_store *store, const char *mpi,
                                        ct_stored_releases *releases, colltune_error *error);

/* Deletes those faults, and every conformance trial of those choices. */
colltune_status ct_store_forget(ct_store *store, const ct_records *failures, colltune_error *error);

/* `started` is in UTC, as in 2026-01-31T12:00:00Z. What is not known is "". */
typedef void ct_run_visitor(const char *started, const ct_provenance *provenance, void *context);

/* The oldest comes first. */
colltune_status ct_store_each_run(ct_store *store, ct_run_visitor *visit, void *context,
                                  colltune_error *error);

#endif
