/* How one MPI's launcher is told what to do. */
#ifndef CT_LAUNCHING_H
#define CT_LAUNCHING_H

#include "tuner/system/shell.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    char *value;
} ct_variable;

typedef CT_LIST(ct_variable) ct_variables;

/* A change to the environment. It owns its texts. */
typedef struct {
    char *name;
    char *value;
    char separator; /* of the list that the value is put in front of; 0 to replace all */
} ct_edit;

typedef CT_LIST(ct_edit) ct_edits;

void ct_edits_add(ct_edits *edits, const char *name, const char *value, char separator);
void ct_edits_free(ct_edits *edits);

typedef struct {
    const char *programs[8]; /* the names that no other MPI's launcher has, up to a NULL */
    char *slurm_option;      /* with which srun starts the MPI */
    char *as_root;           /* what root must add, or NULL */
    char *oversubscribe;     /* NULL if it starts one rank by itself, and not one on each core */

    /* Adds the flags that set the variables. False if they must come from its environment. */
    bool (*add_flags)(const ct_variables *variables, ct_strings *words);
    bool flags_per_program; /* of a job with several */

    /* Whether a word of the user's, which is not the first, would replace LD_PRELOAD. */
    bool (*sets_preload)(char *const *word);
    bool can_join_preloads; /* that word may be rewritten as LD_PRELOAD=... */

    /* Adds the edits that have the launcher pass the variables on from its environment. NULL if it
     * does so anyway. `agent` is the path of colltune-agent, or NULL. */
    void (*forward)(const ct_variables *variables, const char *agent, ct_edits *edits);
} ct_launching;

/* Whether the word is "LD_PRELOAD", with or without a value, and follows this flag. */
bool ct_flag_sets_preload(char *const *word, const char *flag);

#endif
