#include "src/table/write.h"

#include "src/core/memory.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

colltune_status ct_table_load_if_any(const char *directory, colltune_table **table,
                                     colltune_error *error)
{
    char *path = ct_format("%s/" CT_TABLE_FILE, directory);
    *table = NULL;
    colltune_status status = access(path, F_OK) != 0 && errno == ENOENT
                                 ? COLLTUNE_OK
                                 : colltune_table_load(path, table, error);
    free(path);
    return status;
}

colltune_status ct_table_load_from(const char *directory, colltune_table **table,
                                   colltune_error *error)
{
    CT_TRY(ct_table_load_if_any(directory, table, error));
    return *table ? COLLTUNE_OK
                  : CT_FAIL(error, COLLTUNE_ERR_IO,
                            "there is no %s/" CT_TABLE_FILE
                            ". Run colltune calibrate or tune first, or give --dir",
                            directory);
}

void ct_json_add_choice(cJSON *object, const colltune_choice *choice)
{
    cJSON_AddStringToObject(object, "algorithm", choice->algorithm);
    if (choice->segment_bytes)
        cJSON_AddNumberToObject(object, "segment", choice->segment_bytes);
    if (choice->fanout)
        cJSON_AddNumberToObject(object, "fanout", choice->fanout);
    if (choice->radix)
        cJSON_AddNumberToObject(object, "radix", choice->radix);
}

void ct_json_add_assumptions(cJSON *object, unsigned assumptions)
{
    cJSON *names = cJSON_AddArrayToObject(object, "assumptions");
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (assumptions >> bit & 1)
            ct_json_append_text(names, ct_assumption_names[bit]);
}

/* Keeps a small value on one line, so that the file reads as a table. */
static void append_on_one_line(cJSON *array, cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    cJSON_AddItemToArray(array, cJSON_CreateRaw(text));
    cJSON_free(text);
    cJSON_Delete(value);
}

static void add_block(cJSON *blocks, const ct_block *block)
{
    cJSON *json = ct_json_append_object(blocks);
    cJSON_AddNumberToObject(json, "from_ppn", block->from_ppn);
    cJSON_AddNumberToObject(json, "from_ranks", block->from_ranks);
    cJSON *rules = cJSON_AddArrayToObject(json, "rules");
    for (size_t i = 0; i < block->rule_count; i++) {
        const colltune_decision *decision = &block->rules[i].decision;
        cJSON *rule = ct_json_append_object(rules);
        cJSON_AddNumberToObject(rule, "from_bytes", (double)block->rules[i].from_bytes);
        ct_json_add_choice(rule, &decision->choice);
        cJSON_AddStringToObject(rule, "basis", ct_basis_names[decision->basis]);
        cJSON_AddBoolToObject(rule, "verified", decision->verified);
    }
}

/* Whole nanoseconds, so that the table holds no decimal mark for a job's locale to misread. */
static void add_curve(cJSON *curves, const ct_curve *curve)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "nodes", curve->layout.nodes);
    cJSON_AddNumberToObject(json, "ppn", curve->layout.ppn);
    cJSON *points = cJSON_AddArrayToObject(json, "bytes_ns");
    for (size_t i = 0; i < curve->point_count; i++) {
        double pair[] = {(double)curve->points[i].bytes,
                         fmin(1e14, round(1e3 * curve->points[i].time_us))};
        cJSON_AddItemToArray(points, cJSON_CreateDoubleArray(pair, 2));
    }
    append_on_one_line(curves, json);
}

static void add_ruleset(cJSON *target, const char *name, const ct_ruleset *ruleset)
{
    cJSON *json = cJSON_AddObjectToObject(target, name);
    cJSON_AddBoolToObject(json, "times_ranks", ruleset->times_ranks);
    cJSON *blocks = cJSON_AddArrayToObject(json, "blocks");
    for (size_t i = 0; i < ruleset->block_count; i++)
        add_block(blocks, &ruleset->blocks[i]);
    cJSON *curves = cJSON_AddArrayToObject(json, "predictions");
    for (size_t i = 0; i < ruleset->curve_count; i++)
        add_curve(curves, &ruleset->curves[i]);
}

static void add_kinds(cJSON *object, const char *key, const ct_kinds *kinds)
{
    cJSON *names = cJSON_AddArrayToObject(object, key);
    for (int i = 0; i < kinds->count; i++)
        ct_json_append_text(names, kinds->names[i]);
}

static void add_hardware(cJSON *table, const ct_hardware *hardware)
{
    cJSON *json = cJSON_AddObjectToObject(table, "hardware");
    add_kinds(json, "processors", &hardware->processors);
    add_kinds(json, "networks", &hardware->networks);
    if (*hardware->partition)
        cJSON_AddStringToObject(json, "partition", hardware->partition);
}

char *ct_table_text(const colltune_table *table)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "format", CT_TABLE_FORMAT);
    cJSON_AddNumberToObject(json, "version", table->outdated ? 1 : CT_TABLE_VERSION);
    cJSON_AddStringToObject(json, "mpi", table->mpi);
    if (ct_hardware_is_named(&table->hardware))
        add_hardware(json, &table->hardware);
    ct_json_add_assumptions(json, table->assumptions);
    if (table->max_nodes > 0)
        cJSON_AddNumberToObject(json, "max_nodes", table->max_nodes);
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        cJSON *rulesets = cJSON_AddObjectToObject(json, ct_target_names[target]);
        for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            const ct_ruleset *ruleset = &table->rulesets[target][each];
            if (ruleset->block_count + ruleset->curve_count > 0)
                add_ruleset(rulesets, ct_collectives[each].name, ruleset);
        }
    }
    char *text = ct_json_text(json);
    cJSON_Delete(json);
    return text;
}
