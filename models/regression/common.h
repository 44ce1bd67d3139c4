/* What all algorithms on a machine have in common, and their timings as the models see them. */
#ifndef CT_COMMON_H
#define CT_COMMON_H

#include "models/network/machine.h"
#include "models/regression/catalog.h"
#include "models/regression/drift.h"
#include "models/regression/rates.h"

typedef struct {
    const ct_catalog *catalog;
    ct_machine machine;
    ct_drift drift;
    ct_shared_rates rates;
    ct_kernel kernels[2]; /* for algorithms without a formula, and with one */
} ct_common;

typedef struct {
    ct_terms terms;
    ct_estimate log_time;
} ct_timing;

typedef CT_LIST(ct_timing) ct_timings;

static inline const ct_kernel *ct_kernel_of(const ct_common *common, const ct_algorithm *algorithm)
{
    return &common->kernels[ct_algorithm_has_formula(algorithm)];
}

/* Parameters that make no difference to a call, such as a segment larger than the message, give the
 * same place. Its shares are not set. */
ct_terms ct_terms_of(const ct_common *common, const ct_algorithm *algorithm,
                     const colltune_choice *choice, const colltune_call *call);

/* A list for each entry of the catalog, of at most `most` evenly sampled timings, with repeats
 * merged. Algorithms that the catalog lacks are passed over. */
ct_timings *ct_timings_by_algorithm(const ct_common *common, const ct_measurements *measurements,
                                    size_t most);
void ct_timings_free(const ct_common *common, ct_timings *lists);

/* Which of `count` items is number `index` in an even sample of `most`, which differs from
 * seed to seed. */
size_t ct_evenly(size_t index, size_t most, size_t count, size_t seed);

#endif
