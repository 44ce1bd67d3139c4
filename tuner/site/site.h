/* One directory: a cluster-and-MPI's store, what it holds, and the models' common ground. */
#ifndef CT_SITE_H
#define CT_SITE_H

#include "db/store/store.h"
#include "models/regression/model.h"
#include "tuner/mpi/adapter.h"
#include "tuner/site/application.h"
#include "tuner/site/carried.h"
#include "tuner/site/proofs.h"

/* The nodes under a leaf switch, as the scheduler gave them. */
#define CT_FACT_LEAF_NODES "leaf_nodes"

typedef enum {
    CT_READ,   /* the store must exist */
    CT_UPDATE, /* the same, and no other colltune may write meanwhile */
    CT_CREATE, /* the same, but the directory and the store are made if need be */
    CT_SCRATCH /* an empty store that is not kept */
} ct_access;

typedef struct {
    char *directory; /* absolute */
    ct_store *store;
    bool detached;      /* new results stay out of the store */
    ct_records records; /* of the present release of the MPI: the one that was used last */
    ct_proofs proofs;
    ct_carried carried;
    ct_measurements priors; /* what is made of that, for the models alone; sorted */
    const ct_adapter *adapter;
    ct_catalog catalog;
    ct_common common;
    bool provisional;           /* it comes from ct_site_update */
    ct_application application; /* of this command, and not stored */
} ct_site;

/* To write, it refuses a directory with outputs of a newer format. The caller closes the site, also
 * on failure, and does not move it. */
colltune_status ct_site_open(const char *directory, ct_access access, ct_site *site,
                             colltune_error *error);
void ct_site_close(ct_site *site);

/* Fails if the store has nothing that the models can be fitted to. */
colltune_status ct_site_require_timings(const ct_site *site, colltune_error *error);

/* The layouts on which any release has timed a collective, in their order. The caller frees them.
 */
ct_layouts ct_site_timed_layouts(const ct_site *site);

/* Does nothing for a NULL path. */
colltune_status ct_site_load_application(ct_site *site, const char *path, unsigned assumptions,
                                         colltune_error *error);

/* Makes another of the store's releases the present one, for this command alone. */
colltune_status ct_site_turn_to(ct_site *site, const char *mpi, colltune_error *error);

/* Says where the next results come from. A probe's may be of another patch release, which then
 * becomes the present one. */
colltune_status ct_site_begin_run(ct_site *site, const ct_provenance *provenance,
                                  colltune_error *error);

/* Whether other releases have timed the collective, and no campaign of the present one has taken it
 * up yet. Until one has, it gets no priors, so no rule can rest on those alone. */
bool ct_site_awaits_proof(const ct_site *site, colltune_collective collective);

/* Commits a batch, and adds it to the records. */
colltune_status ct_site_add(ct_site *site, const ct_records *batch, colltune_error *error);

/* Brings the proofs up to date with the records. */
void ct_site_review(ct_site *site);

/* The same for the catalog and the fits too. Earlier candidates become invalid.
 */
void ct_site_refresh(ct_site *site);

/* The same from the last fit, which is quicker. It serves planning, but no output, since those must
 * depend on the records alone. */
void ct_site_update(ct_site *site);

/* For a command that is about to measure: a refresh, or an update where priors keep the last fit
 * close. */
void ct_site_prepare(ct_site *site);

#endif
