/* Configuration files and presets: one name = value on each line. */
#ifndef CT_CONFIG_H
#define CT_CONFIG_H

#include "src/core/status.h"

typedef colltune_status ct_config_taker(const char *name, const char *value, void *context,
                                        colltune_error *error);

/* `name` is a preset's or a file's. An error names the file and the line. */
colltune_status ct_config_read(const char *name, ct_config_taker *take, void *context,
                               colltune_error *error);

#endif
