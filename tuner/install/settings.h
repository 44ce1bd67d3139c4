/* Files of NAME=VALUE lines and # comments, and the same settings as an environment module. */
#ifndef CT_SETTINGS_H
#define CT_SETTINGS_H

#include "src/memory.h"
#include "tuner/install/installed.h"

#define CT_MODULE_MAGIC "#%Module\n"

typedef struct {
    size_t line;
    const char *name;
    const char *value;
} ct_setting;

typedef struct {
    char *text; /* that the items point into */
    ct_setting *items;
    size_t count;
} ct_settings;

/* Passes over lines of any other form. The caller frees the settings. */
ct_settings ct_settings_of(const char *text);
void ct_settings_free(ct_settings *settings);

/* The last of that name, or NULL. */
const ct_setting *ct_settings_find(const ct_settings *settings, const char *name);

void ct_settings_write(FILE *out, const ct_settings *settings);

/* Tcl that sets them as variables, and refuses to load unless `mpi` is the one on the PATH. */
void ct_settings_write_module(FILE *out, const ct_settings *settings, const ct_flavour *flavour,
                              const char *mpi);

#endif
