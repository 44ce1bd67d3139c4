/* What calibrate, tune and verify print when they are done. */
#ifndef CT_SUMMARY_H
#define CT_SUMMARY_H

#include "tuner/decide/tuning.h"

#include <cjson/cJSON.h>

/* What a verification found wrong with the rules that one collective and target had before. */
typedef struct {
    size_t harmed; /* calls that were clearly slower */
    bool wrong;
} ct_setback;

typedef struct {
    const ct_tuning *tuning;
    bool with_parameters;
    const char *remark;                                      /* about the search, or NULL */
    const ct_setback (*setbacks)[COLLTUNE_COLLECTIVE_COUNT]; /* for each target, or NULL */
} ct_summary;

/* The caller deletes it. */
cJSON *ct_summary_document(const ct_summary *summary);

void ct_print_summary(const ct_summary *summary, bool json);

#endif
