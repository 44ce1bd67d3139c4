/* What a directory's other patch releases of the MPI hand on to the present one. It guides the
 * models and says which rules to try first, but proves nothing. */
#ifndef CT_SITE_CARRIED_H
#define CT_SITE_CARRIED_H

#include "db/store/store.h"
#include "tuner/site/proofs.h"

/* All zeros in a directory of one release. */
typedef struct {
    ct_stored_releases releases; /* the one that was used last comes last */
    ct_measurements timings; /* one for each call and choice, with all its uncertainty; sorted */
    ct_records records;      /* only links, pairs, checkpoints and facts */
    ct_proofs proofs;
} ct_carried;

/* From every release in the store but `mpi`. The caller frees *carried, also on failure. */
colltune_status ct_carried_load(ct_store *store, const char *mpi, ct_carried *carried,
                                colltune_error *error);
void ct_carried_free(ct_carried *carried);

/* The carried timings as priors for a release that has these measurements and proofs: where it has
 * timed nothing itself, and moved and widened by how far each algorithm has been seen to change.
 * They are sorted, and the caller frees them. */
ct_measurements ct_priors_of(const ct_carried *carried, const ct_measurements *measurements,
                             const ct_proofs *proofs);

/* Of the calls and choices that gained before and have been decided again, those that have lost
 * most of their gain. */
double ct_share_overturned(const ct_carried *carried, const ct_proofs *proofs);

/* The release's own samples, and carried ones of the sizes and layouts beyond those. The caller
 * frees them. */
ct_link_samples ct_links_with_carried(const ct_carried *carried, const ct_link_samples *own);

#endif
