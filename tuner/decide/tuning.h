/* A decision table in the making, with the candidates that it comes from. */
#ifndef CT_TUNING_H
#define CT_TUNING_H

#include "tuner/decide/candidates.h"

typedef struct {
    const ct_site *site;
    colltune_table *table;
    ct_candidates candidates[COLLTUNE_COLLECTIVE_COUNT];
    /* What the models alone would choose; after a calibration, perhaps only for its whole
     * allocation. */
    ct_ruleset proposed[COLLTUNE_TARGET_COUNT][COLLTUNE_COLLECTIVE_COUNT];
} ct_tuning;

/* The table depends on nothing but the site's records and application, and these options. */
ct_tuning ct_tuning_decide(const ct_site *site, unsigned assumptions, int max_nodes);

/* The first half of that, which leaves the table without rules. */
ct_tuning ct_tuning_propose(const ct_site *site, unsigned assumptions, bool all_layouts);

/* Only its candidates, with nothing proposed. */
ct_tuning ct_tuning_begin(const ct_site *site, unsigned assumptions);

/* Loads the site's table, with no candidates. The caller frees the tuning, also on failure. */
colltune_status ct_tuning_load(const ct_site *site, ct_tuning *tuning, colltune_error *error);

void ct_tuning_free(ct_tuning *tuning);

ct_ruleset *ct_tuning_rules(const ct_tuning *tuning, colltune_target target,
                            colltune_collective collective);

/* See ct_sizing. */
bool ct_tuning_nests(const ct_tuning *tuning, colltune_collective collective);

size_t ct_tuning_count_rules(const ct_tuning *tuning, colltune_target target, bool unverified_only);

/* Fails if the site's MPI could not load tuning files from the site's directory. */
colltune_status ct_check_directory(const ct_site *site, colltune_error *error);

/* Replaces the MPI's tuning files in `directory`, and then the table. */
colltune_status ct_tuning_write(const ct_tuning *tuning, const char *directory,
                                colltune_error *error);

colltune_status ct_refuse_outdated(const colltune_table *table, const char *directory,
                                   colltune_error *error);

/* Fails unless the table is up to date, and the site's tuning files are those that it gives. *moved
 * is set if they still name a directory that they were in before. */
colltune_status ct_tuning_check_files(const ct_tuning *tuning, bool *moved, colltune_error *error);

#endif
