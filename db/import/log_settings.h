/* What the lines between a log's tables say about the next ones: the algorithm that a sweep echoes
 * or sets, and the layout in a launcher's command. */
#ifndef CT_LOG_SETTINGS_H
#define CT_LOG_SETTINGS_H

#include "db/import/log_layout.h"

typedef enum {
    CT_SET_ALGORITHM,
    CT_SET_SEGMENT,
    CT_SET_FANOUT,
    CT_SET_RADIX,
    CT_SETTING_COUNT
} ct_setting_kind;

typedef enum {
    CT_UNTIL_CHANGED,
    CT_FOR_NEXT_LAUNCH,
    CT_FOR_THIS_LAUNCH,
    CT_FOR_THIS_STARTUP, /* Intel MPI has listed it, as it does with I_MPI_DEBUG */
} ct_setting_scope;

typedef struct {
    size_t line; /* 0 if it is not set */
    ct_setting_scope scope;
    char value[COLLTUNE_NAME_SIZE];
} ct_log_setting;

typedef struct {
    const ct_import_hints *hints;
    /* The last are from an echo that names no collective. */
    ct_log_setting set[COLLTUNE_COLLECTIVE_COUNT + 1][CT_SETTING_COUNT];
    size_t used_echo;           /* the line of the last such echo that a table has taken, */
    colltune_collective echoed; /* and that table's collective */
    ct_launch launch;
    bool in_script; /* the job has printed its own, and no table has come since */
} ct_log_settings;

/* Cuts up `text`. */
void ct_log_settings_read(ct_log_settings *settings, char *text, size_t line);

/* The choice for a table that starts now: the log's, or else the user's, or else the default. Fails
 * if the log leaves it in doubt. */
colltune_status ct_log_settings_choice(ct_log_settings *settings, colltune_collective collective,
                                       colltune_choice *choice, colltune_error *error);

#endif
