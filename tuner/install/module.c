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
    for (size_t i = 0; i < settings->count; i++) {
        fprintf(out, "setenv %s%s ", flavour->variable_prefix, settings->items[i].name);
        write_tcl_string(out, settings->items[i].value);
        fputc('\n', out);
    }
}
