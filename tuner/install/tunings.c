#include "tuner/install/tunings.h"

#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/table/load.h"
#include "tuner/mpi/settings.h"

#include <string.h>

static const char *const MARKS[COLLTUNE_TARGET_COUNT] = {
    [COLLTUNE_TARGET_LIBRARY] = "# Rules ", [COLLTUNE_TARGET_SELECTOR] = "# Table "};

static ct_installed_tuning read_tuning(const ct_destination *place, colltune_target target,
                                       const char *digest)
{
    ct_installed_tuning tuning = {ct_format("%s/%.*s", place->copies, CT_DIGEST_LETTERS, digest),
                                  .target = target};
    char *table = ct_format("%s/" CT_TABLE_FILE, tuning.folder);
    char *variables = ct_format("%s/" CT_VARIABLES_FILE, tuning.folder);
    bool has_variables = place->is_module && target == COLLTUNE_TARGET_LIBRARY;
    colltune_table head = {0};
    if (ct_table_read_head(table, &head, NULL) == COLLTUNE_OK &&
        (!has_variables ||
         ct_file_read(variables, CT_MAX_SETTINGS_BYTES, &tuning.variables, NULL) == COLLTUNE_OK)) {
        memcpy(tuning.mpi, head.mpi, sizeof tuning.mpi);
        tuning.hardware = head.hardware;
    }
    free(variables);
    free(table);
    return tuning;
}

ct_installed_tunings ct_installed_tunings_of(const ct_destination *place)
{
    ct_installed_tunings tunings = {0};
    char *block = ct_format("%s", place->split.block ? place->split.block : "");
    ct_lines lines = ct_lines_of(place->path, block);
    for (const char *line; (line = ct_lines_next(&lines));)
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
            if (ct_starts_with(line, MARKS[target]) &&
                ct_starts_with_digest(line + strlen(MARKS[target])))
                CT_APPEND(tunings, read_tuning(place, target, line + strlen(MARKS[target])));
    free(block);
    return tunings;
}

void ct_installed_tuning_free(ct_installed_tuning *tuning)
{
    free(tuning->folder);
    free(tuning->variables);
}

void ct_installed_tunings_free(ct_installed_tunings *tunings)
{
    for (size_t i = 0; i < tunings->count; i++)
        ct_installed_tuning_free(&tunings->items[i]);
    free(tunings->items);
    *tunings = (ct_installed_tunings){0};
}

void ct_installed_tunings_write(FILE *out, const ct_installed_tunings *tunings)
{
    for (size_t i = 0; i < tunings->count; i++) {
        const ct_installed_tuning *each = &tunings->items[i];
        fprintf(out, "%s%s, for %s\n", MARKS[each->target], basename(each->folder),
                ct_say_hardware(&each->hardware).text);
    }
}

char *ct_installed_tables(const ct_installed_tunings *tunings)
{
    char *list = NULL;
    FILE *out = ct_text_stream(&list);
    for (size_t i = 0; i < tunings->count; i++)
        fprintf(out, "%s%s/" CT_TABLE_FILE, i ? ":" : "", tunings->items[i].folder);
    fclose(out);
    return list;
}
