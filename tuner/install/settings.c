#include "tuner/install/settings.h"

#include "db/lines.h"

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

static void write_tcl_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\\"$[]{}", *text) ? "\\" : "", *text);
    fputc('"', out);
}

void ct_settings_write_module(FILE *out, const ct_settings *settings, const ct_flavour *flavour,
                              const char *mpi)
{
    fprintf(out,
            "module-whatis \"Tuned collectives for %s\"\n"
            "if {[module-info mode load]} {\n"
            "    if {[catch {exec -ignorestderr %s --version} found]\n"
            "            || ![regexp {[0-9][0-9.]*} $found found] || \"%s-$found\" ne \"%s\"} {\n"
            "        error \"this tuning is only for %s; load that MPI first\"\n"
            "    }\n"
            "}\n",
            mpi, flavour->program, flavour->name, mpi, mpi);
    for (size_t i = 0; i < settings->count; i++) {
        fprintf(out, "setenv %s%s ", flavour->variable_prefix, settings->items[i].name);
        write_tcl_string(out, settings->items[i].value);
        fputc('\n', out);
    }
}
