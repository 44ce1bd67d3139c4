/* Fits what all algorithms share to all of their timings together: the rates by generalised least
 * squares, and every scale by restricted maximum likelihood. */
#ifndef CT_POOLING_H
#define CT_POOLING_H

#include "models/regression/common.h"

/* Sets all of `common` but its catalog and machine. */
void ct_common_fit(ct_common *common, const ct_measurements *measurements);

/* A quick step from an earlier fit toward that, after some more measurements. */
void ct_common_update(ct_common *common, const ct_measurements *measurements);

#endif
