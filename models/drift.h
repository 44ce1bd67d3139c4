/* Repeats within one second agree better than timings taken at different moments do. */
#ifndef CT_DRIFT_H
#define CT_DRIFT_H

#include "src/measurement.h"

/* Widens each spread by how much repeated timings of about that length were seen to differ. The
 * measurements are sorted by call and choice. Exact ones stay exact. */
void ct_add_drift(ct_measurements *measurements);

#endif
