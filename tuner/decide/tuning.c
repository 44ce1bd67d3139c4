#include "tuner/decide/tuning.h"

#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/table/ruleset.h"
#include "src/table/write.h"
#include "tuner/decide/curves.h"
#include "tuner/decide/decide.h"
#include "tuner/decide/shipping.h"
#include "tuner/site/hardware.h"

#include <string.h>

ct_ruleset *ct_tuning_rules(const ct_tuning *tuning, colltune_target target,
                            colltune_collective collective)
{
    return &tuning->table->rulesets[target][collective];
}

bool ct_tuning_nests(const ct_tuning *tuning, colltune_collective collective)
{
    return ct_adapter_sizing(tuning->site->adapter, COLLTUNE_TARGET_LIBRARY, collective, 0).nests;
}

static colltune_status load_table(const ct_site *site, colltune_table **table,
                                  colltune_error *error)
{
    char *path = ct_format("%s/" CT_TABLE_FILE, site->directory);
    colltune_status status = colltune_table_load(path, table, error);
    if (status == COLLTUNE_OK && strcmp((*table)->mpi, site->records.mpi) != 0)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s is for %s, but the store is for %s. Run colltune calibrate", path,
                         (*table)->mpi, site->records.mpi);
    free(path);
    return status;
}

static void ship(ct_tuning *tuning)
{
    int max_nodes = tuning->table->max_nodes;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_candidates *candidates = &tuning->candidates[each];
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
            ct_ruleset *rules = ct_tuning_rules(tuning, target, each);
            *rules = ct_shipped_rules(candidates, target, &tuning->proposed[target][each],
                                      max_nodes > 0);
            ct_lay_out_curves(candidates, target, max_nodes, rules);
            ct_predict_curves(candidates, rules);
        }
    }
}

ct_tuning ct_tuning_begin(const ct_site *site, unsigned assumptions)
{
    ct_tuning tuning = {site, ct_allocate(1, sizeof(colltune_table)), .candidates = {{0}}};
    memcpy(tuning.table->mpi, site->records.mpi, sizeof tuning.table->mpi);
    tuning.table->hardware = ct_hardware_of(&site->records.facts);
    tuning.table->assumptions = assumptions;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        tuning.candidates[each] = ct_candidates_make(site, each, assumptions, NULL);
    return tuning;
}

static ct_tuning make(const ct_site *site, unsigned assumptions, int max_nodes, bool all_layouts)
{
    ct_tuning tuning = ct_tuning_begin(site, assumptions);
    tuning.table->max_nodes = max_nodes;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_candidates *candidates = &tuning.candidates[each];
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
            tuning.proposed[target][each] = all_layouts || !ct_is_calibrated(candidates, target)
                                                ? ct_decide(candidates, target, max_nodes)
                                                : ct_decide_for_allocation(candidates, target);
    }
    return tuning;
}

ct_tuning ct_tuning_propose(const ct_site *site, unsigned assumptions, bool all_layouts)
{
    return make(site, assumptions, 0, all_layouts);
}

ct_tuning ct_tuning_decide(const ct_site *site, unsigned assumptions, int max_nodes)
{
    ct_tuning tuning = make(site, assumptions, max_nodes, max_nodes > 0);
    ship(&tuning);
    return tuning;
}

colltune_status ct_tuning_load(const ct_site *site, ct_tuning *tuning, colltune_error *error)
{
    *tuning = (ct_tuning){.site = site};
    return load_table(site, &tuning->table, error);
}

void ct_tuning_free(ct_tuning *tuning)
{
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_candidates_free(&tuning->candidates[each]);
        for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++)
            ct_ruleset_clear(&tuning->proposed[target][each]);
    }
    colltune_table_free(tuning->table);
    tuning->table = NULL;
}

static colltune_status add_mpi_files(const ct_tuning *tuning, const char *directory,
                                     ct_text_files *files, colltune_error *error)
{
    const ct_site *site = tuning->site;
    return site->adapter->add_files
               ? site->adapter->add_files(tuning->table, &site->catalog, &site->records.facts,
                                          directory, files, error)
               : COLLTUNE_OK;
}

colltune_status ct_tuning_write(const ct_tuning *tuning, const char *directory,
                                colltune_error *error)
{
    ct_text_files files = {0};
    colltune_status status = add_mpi_files(tuning, directory, &files, error);
    CT_APPEND(files, (ct_text_file){CT_TABLE_FILE, ct_table_text(tuning->table)});
    if (status == COLLTUNE_OK)
        status = ct_replace_files(directory, &files, error);
    ct_text_files_free(&files);
    return status;
}

/* Whether `text` is `expected`, but for what it has in place of `directory`. */
static bool same_elsewhere(const char *text, const char *expected, const char *directory)
{
    for (const char *at; (at = strstr(expected, directory));) {
        size_t before = (size_t)(at - expected);
        if (strncmp(text, expected, before) != 0)
            return false;
        expected = at + strlen(directory);
        size_t after = strcspn(expected, "\n");
        size_t rest = strcspn(text + before, "\n");
        if (rest < after)
            return false;
        text += before + rest - after;
    }
    return strcmp(text, expected) == 0;
}

colltune_status ct_refuse_outdated(const colltune_table *table, const char *directory,
                                   colltune_error *error)
{
    if (!table->outdated)
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "the tuning in %s was " CT_OUTDATED_ADVICE,
                   directory);
}

colltune_status ct_tuning_check_files(const ct_tuning *tuning, bool *moved, colltune_error *error)
{
    const char *directory = tuning->site->directory;
    CT_TRY(ct_refuse_outdated(tuning->table, directory, error));
    ct_text_files files = {0};
    colltune_status status = add_mpi_files(tuning, directory, &files, error);
    *moved = false;
    for (size_t i = 0; i < files.count && status == COLLTUNE_OK; i++) {
        char *path = ct_format("%s/%s", directory, files.items[i].name);
        char *text = NULL;
        status = ct_file_read(path, CT_MAX_INPUT_BYTES, &text, error);
        bool differs = status == COLLTUNE_OK && strcmp(text, files.items[i].text) != 0;
        if (differs && !same_elsewhere(text, files.items[i].text, directory))
            status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                             "%s does not match " CT_TABLE_FILE ": one of them was edited. Run "
                             "colltune tune to write both again",
                             path);
        *moved |= differs;
        free(text);
        free(path);
    }
    ct_text_files_free(&files);
    return status;
}

colltune_status ct_check_directory(const ct_site *site, colltune_error *error)
{
    colltune_table empty = {0};
    ct_text_files files = {0};
    colltune_status status =
        add_mpi_files(&(ct_tuning){site, .table = &empty}, site->directory, &files, error);
    ct_text_files_free(&files);
    return status;
}

size_t ct_tuning_count_rules(const ct_tuning *tuning, colltune_target target, bool unverified_only)
{
    size_t count = 0;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        count += ct_ruleset_count_rules(ct_tuning_rules(tuning, target, each), unverified_only);
    return count;
}
