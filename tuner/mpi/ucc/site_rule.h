/* One rule of a site's UCC_TL_UCP_TUNE, as UCC reads it. */
#ifndef CT_UCC_SITE_RULE_H
#define CT_UCC_SITE_RULE_H

#include "src/core/memory.h"
#include "src/core/status.h"

/* Of sizes or rank counts. UINT64_MAX is UCC's "inf". */
typedef struct {
    uint64_t from, to;
} ct_ucc_range;

typedef CT_LIST(ct_ucc_range) ct_ucc_ranges;

/* UCC's names, each list up to a NULL. The host's memory comes first. */
extern const char *const ct_ucc_collectives[];
extern const char *const ct_ucc_memories[];

/* What the rule leaves out is filled in with everything. */
typedef struct {
    unsigned collectives, memories; /* a bit for each of those names */
    ct_ucc_ranges sizes, ranks;
    char action[2 * COLLTUNE_NAME_SIZE]; /* its score and its algorithm, each after a colon */
} ct_ucc_site_rule;

/* The caller frees the rule, also on failure. */
colltune_status ct_ucc_site_rule_read(const char *text, ct_ucc_site_rule *rule,
                                      colltune_error *error);
void ct_ucc_site_rule_free(ct_ucc_site_rule *rule);

#endif
