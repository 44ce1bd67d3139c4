/* What a cost formula misses. Many observations are cut into overlapping tiles with one small
 * process each, so that time and memory grow in step with their number. */
#ifndef CT_RESIDUAL_H
#define CT_RESIDUAL_H

#include "models/regression/gaussian_process.h"

#include <stddef.h>

typedef struct ct_residual ct_residual;

/* The places are distinct. It keeps a pointer to the kernel. */
ct_residual *ct_residual_fit(const ct_observation *observations, size_t count,
                             const ct_kernel *kernel);

/* The process that answers for a place. */
const ct_gp *ct_residual_tile(const ct_residual *residual, const ct_place *place);

void ct_residual_free(ct_residual *residual);

#endif
