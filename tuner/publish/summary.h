/* What calibrate, tune and verify print when they are done. */
#ifndef CT_SUMMARY_H
#define CT_SUMMARY_H

#include "tuner/plan/verify.h"

#include <cjson/cJSON.h>

typedef struct {
    const ct_tuning *tuning;
    unsigned collectives;        /* those that the command dealt with */
    const ct_verdicts *verdicts; /* NULL if nothing was raced */
    bool with_parameters;
    const char *remark;   /* a sentence about the search, or NULL */
    bool changed_nothing; /* not even the report */
} ct_summary;

/* The caller deletes it. */
cJSON *ct_summary_document(const ct_summary *summary);

void ct_print_summary(const ct_summary *summary, bool json);

#endif
