#include "tuner/publish/decisions.h"

#include "db/result/result.h"
#include "src/table/write.h"
#include "tuner/publish/thinning.h"

#include <string.h>

enum { MOST_RULES = 15000, MOST_TABLE_POINTS = 100000 };

/* Returns the text of the table without its predictions, which take most of its room. */
static char *add_decisions(cJSON *result, const colltune_table *table, size_t *predictions)
{
    colltune_table bare = *table;
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            ct_ruleset *rules = &bare.rulesets[target][each];
            for (size_t i = 0; i < rules->curve_count; i++)
                *predictions += rules->curves[i].point_count;
            rules->curve_count = 0;
        }
    }
    char *text = ct_table_text(&bare);
    cJSON *json = cJSON_Parse(text);
    cJSON *decisions = cJSON_AddObjectToObject(result, "decisions");
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        for (cJSON *each = ct_member(json, ct_target_names[target])->child; each; each = each->next)
            cJSON_DeleteItemFromObject(each, "predictions");
        ct_json_move(json, ct_target_names[target], decisions);
    }
    cJSON_Delete(json);
    return text;
}

colltune_status ct_add_tuning(cJSON *result, const ct_tuning *tuning, colltune_error *error)
{
    const ct_site *site = tuning->site;
    ct_text_files files = {0};
    colltune_status status =
        site->adapter->add_files
            ? site->adapter->add_files(tuning->table, &site->catalog, &site->records.facts,
                                       site->directory, &files, error)
            : COLLTUNE_OK;
    size_t predictions = 0;
    char *table = add_decisions(result, tuning->table, &predictions);
    if (predictions > MOST_TABLE_POINTS) {
        ct_note_thinning(result,
                         ct_format(CT_TABLE_FILE ": its rules, without its predicted times."));
    } else {
        free(table);
        table = ct_table_text(tuning->table);
    }
    CT_APPEND(files, (ct_text_file){CT_TABLE_FILE, table});
    cJSON *rows = cJSON_AddArrayToObject(result, "files");
    size_t room = CT_MAX_RESULT_BYTES / 3;
    for (size_t i = 0; i < files.count; i++) {
        size_t bytes = strlen(files.items[i].text);
        if (bytes > room) {
            ct_note_thinning(result, ct_format("%s: too large to include.", files.items[i].name));
            continue;
        }
        room -= bytes;
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "name", files.items[i].name);
        cJSON_AddStringToObject(row, "text", files.items[i].text);
    }
    ct_text_files_free(&files);
    return status;
}

static void keep_shown_blocks(const ct_ruleset *ruleset, const cJSON *layouts, cJSON *blocks)
{
    bool *shown = ct_allocate(ruleset->block_count, sizeof *shown);
    for (const cJSON *each = layouts ? layouts->child : NULL; each; each = each->next) {
        colltune_layout layout = {ct_member(each, "nodes")->valueint,
                                  ct_member(each, "ppn")->valueint};
        shown[ct_ruleset_block(ruleset, layout) - ruleset->blocks] = true;
    }
    for (size_t i = 0, kept = 0; i < ruleset->block_count; kept += shown[i++])
        if (!shown[i])
            cJSON_DeleteItemFromArray(blocks, (int)kept);
    free(shown);
}

void ct_thin_decisions(cJSON *result, const ct_tuning *tuning)
{
    size_t rules = 0;
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        rules += ct_tuning_count_rules(tuning, target, false);
    if (rules <= MOST_RULES)
        return;
    ct_note_thinning(result, ct_format("decisions: only those for the layouts shown."));
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        const cJSON *decisions = ct_member(ct_member(result, "decisions"), ct_target_names[target]);
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            const char *name = ct_collectives[each].name;
            const cJSON *shown = ct_find_row(ct_member(result, "collectives"), "name", name);
            const ct_ruleset *ruleset = ct_tuning_rules(tuning, target, each);
            if (ruleset->block_count > 0)
                keep_shown_blocks(ruleset, ct_member(shown, "layouts"),
                                  ct_member(ct_member(decisions, name), "blocks"));
        }
    }
}
