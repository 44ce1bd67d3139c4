#include "tuner/mpi/settings.h"

#include "src/core/lines.h"

#include <string.h>

ct_settings ct_settings_of(const char *text)
{
    ct_settings settings = {.text = ct_format("%s", text)};
    ct_lines lines = ct_lines_of("", settings.text);
    for (char *line; (line = ct_lines_next(&lines));) {
        const char *name = ct_trim(strsep(&line, "="));
        if (line && *name && *name != '#')
            CT_APPEND(settings, (ct_setting){lines.number, name, ct_trim(line)});
    }
    return settings;
}

void ct_settings_free(ct_settings *settings)
{
    free(settings->text);
    free(settings->items);
    *settings = (ct_settings){0};
}

const ct_setting *ct_settings_find(const ct_settings *settings, const char *name)
{
    for (size_t i = settings->count; i-- > 0;)
        if (strcmp(settings->items[i].name, name) == 0)
            return &settings->items[i];
    return NULL;
}

void ct_settings_write(FILE *out, const ct_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        fprintf(out, "%s=%s\n", settings->items[i].name, settings->items[i].value);
}

bool ct_settings_contradict(const ct_settings *settings, const ct_setting *other)
{
    const ct_setting *own = ct_settings_find(settings, other->name);
    return own && strcmp(own->value, other->value) != 0;
}

colltune_status ct_refuse_setting(const char *path, const ct_setting *setting,
                                  colltune_error *error)
{
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s:%zu fixes %s, so the tuning cannot take effect",
                   path, setting->line, setting->name);
}
