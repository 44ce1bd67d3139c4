#include "tuner/install/module.h"

#include <string.h>

static void write_tcl_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\\"$[]{}", *text) ? "\\" : "", *text);
    fputc('"', out);
}

void ct_module_write(FILE *out, const ct_settings *settings, const ct_flavour *flavour,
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
    ct_strings variables = {0};
    for (const ct_setting *s = settings->items; s < settings->items + settings->count; s++)
        if (!flavour->add_variables || !flavour->add_variables(s, &variables))
            CT_APPEND(variables, ct_format("%s%s=%s", flavour->variable_prefix, s->name, s->value));
    for (size_t i = 0; i < variables.count; i++) {
        char *value = variables.items[i];
        fprintf(out, "setenv %s ", strsep(&value, "="));
        write_tcl_string(out, value);
        fputc('\n', out);
    }
    ct_strings_free(&variables);
}
