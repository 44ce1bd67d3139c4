#include "tuner/install/module.h"

#include "src/core/lines.h"
#include "src/guest/agent.h"
#include "src/guest/fit.h"
#include "src/table/choose.h"
#include "tuner/measure/preload.h"

#include <string.h>

#define SETENV "setenv "
#define PREPEND "prepend-path "
#define RETIRED "# Uninstalled. These lines let a shell that has loaded the module unload it.\n"

const ct_program *ct_module_programs(colltune_target target)
{
    static const ct_program for_rules[] = {{CT_PROGRAMS, CT_FIT_FILE}, {0}};
    static const ct_program for_selector[] = {{CT_LIBRARIES, "colltune/selector.so"},
                                              {CT_LIBRARIES, CT_SELECTOR_LIBRARY},
                                              {CT_PROGRAMS, CT_AGENT_FILE},
                                              {0}};
    return target == COLLTUNE_TARGET_SELECTOR ? for_selector : for_rules;
}

/* The loader parts its paths at semicolons too, and expands dollars in them. */
colltune_status ct_module_check_place(const ct_destination *place, colltune_target target,
                                      colltune_error *error)
{
    const char *barred = strpbrk(place->path, target == COLLTUNE_TARGET_SELECTOR ? ":;$\n" : ":\n");
    return barred ? CT_FAIL(error, COLLTUNE_ERR_INPUT,
                            "the module's variables cannot hold a path with \"%c\", as %s has; "
                            "give another place",
                            *barred, place->path)
                  : COLLTUNE_OK;
}

char *ct_module_variables(const ct_settings *settings, const ct_flavour *flavour)
{
    ct_strings variables = {0};
    for (const ct_setting *s = settings->items; s < settings->items + settings->count; s++)
        if (!flavour->add_variables || !flavour->add_variables(s, &variables))
            CT_APPEND(variables, ct_format("%s%s=%s", flavour->variable_prefix, s->name, s->value));
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    for (size_t i = 0; i < variables.count; i++)
        fprintf(out, "%s\n", variables.items[i]);
    fclose(out);
    ct_strings_free(&variables);
    return text;
}

/* With a space before it. */
static void write_word(FILE *out, const char *text)
{
    fputs(" \"", out);
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\\"$[]{}", *text) ? "\\" : "", *text);
    fputc('"', out);
}

static void write_edit(FILE *out, const char *indent, const ct_edit *edit)
{
    fprintf(out, "%s%s", indent, edit->separator ? PREPEND : SETENV);
    if (edit->separator && edit->separator != ':')
        fprintf(out, "-d \"%c\" ", edit->separator);
    fputs(edit->name, out);
    write_word(out, edit->value);
    fputc('\n', out);
}

/* Unloading unsets a variable whatever its value, but takes only the named item out of a list. */
static bool undo_the_same(const char *line, const char *other)
{
    size_t name_end = strlen(SETENV) + strcspn(line + strlen(SETENV), " ");
    return ct_starts_with(line, SETENV) ? strncmp(line, other, name_end + 1) == 0
                                        : strcmp(line, other) == 0;
}

/* Opens the branch for unloading, with each edit that the new lines or the place's old ones make.
 */
static void write_unloading(FILE *out, const ct_destination *place, const char *loading)
{
    fputs("if {[module-info mode remove]} {\n"
          "    # Unloading reverses these, which include what earlier versions of this file did.\n",
          out);
    char *text = ct_format("%s%s", loading, place->split.block ? place->split.block : "");
    CT_LIST(const char *) written = {0};
    ct_lines lines = ct_lines_of(place->path, text);
    for (char *line; (line = ct_lines_next(&lines));) {
        line = ct_trim(line);
        bool is_new = ct_starts_with(line, SETENV) || ct_starts_with(line, PREPEND);
        for (size_t i = 0; is_new && i < written.count; i++)
            is_new = !undo_the_same(line, written.items[i]);
        if (is_new) {
            CT_APPEND(written, line);
            fprintf(out, "    %s\n", line);
        }
    }
    free(written.items);
    free(text);
}

static void write_module(FILE *out, const ct_destination *place, const char *mpi,
                         const char *loading)
{
    fprintf(out, "module-whatis \"Tuned collectives for %s\"\n", mpi);
    write_unloading(out, place, loading);
    fprintf(out, "} elseif {[module-info mode load] || [module-info mode display]} {\n%s}\n",
            loading);
}

static void write_mpi_check(FILE *out, const ct_flavour *flavour, const char *mpi)
{
    fprintf(out,
            "    if {[module-info mode load] && ([catch {exec -ignorestderr %s --version} found]\n"
            "            || ![regexp {[0-9][0-9.]*} $found found] || \"%s-$found\" ne \"%s\")} {\n"
            "        error \"this tuning is only for %s; load that MPI first\"\n"
            "    }\n",
            flavour->program, flavour->name, mpi, mpi);
}

static void write_choice(FILE *out, const ct_installed_tunings *tunings, const char *programs)
{
    char *chooser = ct_format("%s/" CT_FIT_FILE, programs);
    char *tables = ct_installed_tables(tunings);
    fputs("    catch {exec -ignorestderr", out);
    write_word(out, chooser);
    write_word(out, tables);
    fputs("} answer\n    switch -- $answer {\n", out);
    for (size_t i = 0; i < tunings->count; i++) {
        fprintf(out, "        %zu {\n", i);
        char *text = ct_format("%s", tunings->items[i].variables);
        ct_lines lines = ct_lines_of(CT_VARIABLES_FILE, text);
        for (char *value; (value = ct_lines_next(&lines));) {
            char *name = strsep(&value, "=");
            if (value)
                write_edit(out, "            ", &(ct_edit){name, value, 0});
        }
        free(text);
        fputs("        }\n", out);
    }
    fputs("        default {puts stderr \"colltune: no rules are loaded: $answer\"}\n    }\n", out);
    free(tables);
    free(chooser);
}

void ct_module_write_rules(FILE *out, const ct_destination *place,
                           const ct_installed_tunings *tunings, const char *programs,
                           const ct_flavour *flavour)
{
    char *loading = NULL;
    FILE *lines = ct_text_stream(&loading);
    write_mpi_check(lines, flavour, tunings->items->mpi);
    write_choice(lines, tunings, programs);
    fclose(lines);
    write_module(out, place, tunings->items->mpi, loading);
    free(loading);
}

void ct_module_write_selector(FILE *out, const ct_destination *place,
                              const ct_installed_tunings *tunings, const char *programs)
{
    char *tables = ct_installed_tables(tunings);
    ct_edits edits = ct_selector_edits(programs, tables);
    char *loading = NULL;
    FILE *lines = ct_text_stream(&loading);
    for (size_t i = 0; i < edits.count; i++)
        write_edit(lines, "    ", &edits.items[i]);
    fclose(lines);
    write_module(out, place, tunings->items->mpi, loading);
    free(loading);
    ct_edits_free(&edits);
    free(tables);
}

/* With lines of its owner's, the module still has a use. */
char *ct_module_retired_text(const ct_destination *place)
{
    char *body = NULL;
    FILE *out = ct_text_stream(&body);
    fputs(RETIRED, out);
    write_unloading(out, place, "");
    if (strcmp(place->split.rest, CT_MODULE_MAGIC) == 0)
        fputs("} elseif {[module-info mode load]} {\n"
              "    puts stderr \"this tuning has been uninstalled\"\n"
              "    break\n",
              out);
    fputs("}\n", out);
    fclose(out);
    char *text = ct_block_append(place->split.rest, body, place->split.made);
    free(body);
    return text;
}

bool ct_module_is_retired(const ct_destination *place)
{
    return place->split.block &&
           memmem(place->split.block, strlen(place->split.block), RETIRED, strlen(RETIRED) - 1);
}
