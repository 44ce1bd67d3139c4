#include "tuner/mpi/openmpi/write_json.h"

#include "src/table/write.h"
#include "tuner/mpi/openmpi/reading.h"

enum { RULE_FILE_VERSION = 3, BRUCK_RADIX = 2 };

static colltune_status add_rule(const ct_release *release, colltune_collective collective,
                                const ct_block *block, size_t index, cJSON *rules,
                                colltune_error *error)
{
    const ct_rule *rule = &block->rules[index];
    const colltune_choice *choice = &rule->decision.choice;
    if (ct_choice_is_default(choice) || ct_is_han_algorithm(choice->algorithm))
        return COLLTUNE_OK;
    const ct_algorithm *timed = ct_catalog_find(&release->catalog, collective, choice->algorithm);
    if (!timed)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s has no %s algorithm %s", release->name,
                       ct_collectives[collective].name, choice->algorithm);
    cJSON *item = ct_json_append_object(rules);
    cJSON_AddNumberToObject(item, "msg_size_min", (double)rule->from_bytes);
    if (index + 1 < block->rule_count)
        cJSON_AddNumberToObject(item, "msg_size_max", (double)rule[1].from_bytes - 1);
    /* Ids last from release to release, and names do not. */
    cJSON_AddNumberToObject(item, "alg", timed->id);
    if (timed->parameters & CT_USES_FANOUT)
        cJSON_AddNumberToObject(item, "faninout",
                                choice->fanout ? choice->fanout : CT_USUAL_FANOUT);
    else if (ct_release_algorithm(release, collective, timed->id)->parameters & CT_USES_FANOUT)
        cJSON_AddNumberToObject(item, "faninout", BRUCK_RADIX);
    if ((timed->parameters & CT_USES_SEGMENT) && choice->segment_bytes)
        cJSON_AddNumberToObject(item, "seg_size", choice->segment_bytes);
    return COLLTUNE_OK;
}

/* Of rules that depend on the ranks per node, the format can hold only those for one. */
static colltune_status add_blocks(const ct_release *release, colltune_collective collective,
                                  const ct_ruleset *ruleset, cJSON *blocks, colltune_error *error)
{
    size_t count = 0;
    while (count < ruleset->block_count && ruleset->blocks[count].from_ppn <= 1)
        count++;
    for (size_t b = 0; b < count; b++) {
        const ct_block *block = &ruleset->blocks[b];
        cJSON *item = ct_json_append_object(blocks);
        cJSON_AddNumberToObject(item, "comm_size_min", block->from_ranks);
        if (b + 1 < count)
            cJSON_AddNumberToObject(item, "comm_size_max", block[1].from_ranks - 1);
        if (count < ruleset->block_count)
            cJSON_AddStringToObject(item, "comm_rank_distribution", "one-per-node");
        cJSON *rules = cJSON_AddArrayToObject(item, "rules");
        for (size_t r = 0; r < block->rule_count; r++)
            CT_TRY(add_rule(release, collective, block, r, rules, error));
        if (!rules->child)
            cJSON_Delete(cJSON_DetachItemViaPointer(blocks, item));
    }
    return COLLTUNE_OK;
}

static colltune_status add_collectives(const ct_release *release, const colltune_table *table,
                                       cJSON *collectives, colltune_error *error)
{
    for (int id = 0; id < CT_OPENMPI_ID_COUNT; id++) {
        colltune_collective each = 0;
        if (!ct_openmpi_collective_of(id, &each))
            continue;
        cJSON *blocks = cJSON_AddArrayToObject(collectives, ct_openmpi_id_names[id]);
        CT_TRY(add_blocks(release, each, &table->rulesets[COLLTUNE_TARGET_LIBRARY][each], blocks,
                          error));
        if (!blocks->child)
            cJSON_Delete(cJSON_DetachItemViaPointer(collectives, blocks));
    }
    return COLLTUNE_OK;
}

static colltune_status check_safe(const char *text, const ct_release *release, unsigned assumptions,
                                  colltune_error *error)
{
    ct_reading reading;
    colltune_status status = ct_rules_read(text, release, assumptions, &reading, error);
    const ct_finding *fault = ct_reading_fault(&reading);
    if (status == COLLTUNE_OK && fault)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT, "the table is unsafe: %s", fault->message);
    ct_reading_free(&reading);
    return status;
}

colltune_status ct_openmpi_json_of(const colltune_table *table, char **text, colltune_error *error)
{
    ct_release release;
    CT_TRY(ct_release_named("6.0", &release, error));
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "rule_file_version", RULE_FILE_VERSION);
    cJSON_AddStringToObject(document, "module", "tuned");
    colltune_status status =
        add_collectives(&release, table, cJSON_AddObjectToObject(document, "collectives"), error);
    *text = cJSON_Print(document);
    if (status == COLLTUNE_OK)
        status = check_safe(*text, &release, table->assumptions, error);
    cJSON_Delete(document);
    ct_release_free(&release);
    return status;
}
