/* Files of NAME=VALUE lines and # comments. */
#ifndef CT_SETTINGS_H
#define CT_SETTINGS_H

#include "src/core/memory.h"
#include "src/core/status.h"

enum { CT_MAX_SETTINGS_BYTES = 1 << 20 };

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

/* Whether they give `other`'s name another value. */
bool ct_settings_contradict(const ct_settings *settings, const ct_setting *other);

/* The failure for a line of `path` that would beat the tuning. */
colltune_status ct_refuse_setting(const char *path, const ct_setting *setting,
                                  colltune_error *error);

#endif
