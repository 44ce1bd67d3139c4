/* Reads table.json, checking everything that a lookup relies on. */
#include "src/file.h"
#include "src/table.h"

#include <cjson/cJSON.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TABLE_BYTES = 64 << 20 };
static const double MAX_WHOLE = 0x1p62;

#define INVALID(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool is_whole(const cJSON *item, double least, double most)
{
    return item && cJSON_IsNumber(item) && item->valuedouble >= least &&
           item->valuedouble <= most && item->valuedouble == floor(item->valuedouble);
}

/* A member that may be 0 may also be left out. */
static colltune_status read_int(const cJSON *object, const char *key, int least, int *value,
                                colltune_error *error)
{
    const cJSON *item = member(object, key);
    if ((item || least > 0) && !is_whole(item, least, INT32_MAX))
        return INVALID(error, "\"%s\" must be a whole number from %d", key, least);
    *value = item ? item->valueint : 0;
    return COLLTUNE_OK;
}

static colltune_status read_name(const cJSON *object, const char *key,
                                 char name[COLLTUNE_NAME_SIZE], colltune_error *error)
{
    const char *text = cJSON_GetStringValue(member(object, key));
    if (!text || !ct_name_is_plain(text))
        return INVALID(error, "\"%s\" must be a short name of letters, digits and _-.+", key);
    snprintf(name, COLLTUNE_NAME_SIZE, "%s", text);
    return COLLTUNE_OK;
}

static int index_of(const char *name, const char *const *names, int count)
{
    for (int i = 0; name && i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

/* Makes zeroed room for the items of an array. NULL means that *status says why not. */
static void *room_for(const cJSON *array, const char *what, size_t item_size, size_t *count,
                      colltune_status *status, colltune_error *error)
{
    if (!cJSON_IsArray(array)) {
        *status = INVALID(error, "\"%s\" must be a list", what);
        return NULL;
    }
    size_t length = (size_t)cJSON_GetArraySize(array);
    void *items = calloc(length + 1, item_size);
    if (items)
        *count = length;
    else
        *status = CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    return items;
}

static colltune_status read_rule(const cJSON *json, ct_rule *rule, colltune_error *error)
{
    const cJSON *from = member(json, "from_bytes");
    if (!is_whole(from, 0, MAX_WHOLE))
        return INVALID(error, "\"from_bytes\" must be a whole number from 0");
    rule->from_bytes = (uint64_t)from->valuedouble;
    colltune_choice *choice = &rule->decision.choice;
    CT_TRY(read_name(json, "algorithm", choice->algorithm, error));
    CT_TRY(read_int(json, "segment", 0, &choice->segment_bytes, error));
    CT_TRY(read_int(json, "fanout", 0, &choice->fanout, error));
    CT_TRY(read_int(json, "radix", 0, &choice->radix, error));
    int basis =
        index_of(cJSON_GetStringValue(member(json, "basis")), ct_basis_names, COLLTUNE_BASIS_COUNT);
    if (basis < 0)
        return INVALID(error, "\"basis\" must be measured, interpolated or extrapolated");
    rule->decision.basis = (colltune_basis)basis;
    rule->decision.verified = cJSON_IsTrue(member(json, "verified"));
    return COLLTUNE_OK;
}

static colltune_status read_block(const cJSON *json, ct_block *block, colltune_error *error)
{
    CT_TRY(read_int(json, "from_ppn", 1, &block->from_ppn, error));
    CT_TRY(read_int(json, "from_ranks", 1, &block->from_ranks, error));
    const cJSON *rules = member(json, "rules");
    colltune_status status = COLLTUNE_OK;
    block->rules = room_for(rules, "rules", sizeof(ct_rule), &block->rule_count, &status, error);
    if (!block->rules)
        return status;
    ct_rule *rule = block->rules;
    for (const cJSON *item = rules->child; item; item = item->next, rule++) {
        CT_TRY(read_rule(item, rule, error));
        if (rule == block->rules ? rule->from_bytes != 0 : rule->from_bytes <= rule[-1].from_bytes)
            return INVALID(error, "rules must ascend from 0 bytes");
    }
    return block->rule_count ? COLLTUNE_OK : INVALID(error, "a block has no rules");
}

static bool follows(const ct_block *block, const ct_block *before)
{
    if (!before)
        return block->from_ppn == 1 && block->from_ranks == 1;
    return block->from_ppn == before->from_ppn
               ? block->from_ranks > before->from_ranks
               : block->from_ppn > before->from_ppn && block->from_ranks == 1;
}

static colltune_status read_curve(const cJSON *json, ct_curve *curve, colltune_error *error)
{
    CT_TRY(read_int(json, "nodes", 1, &curve->layout.nodes, error));
    CT_TRY(read_int(json, "ppn", 1, &curve->layout.ppn, error));
    const cJSON *points = member(json, "bytes_ns");
    colltune_status status = COLLTUNE_OK;
    curve->points =
        room_for(points, "bytes_ns", sizeof(ct_curve_point), &curve->point_count, &status, error);
    if (!curve->points)
        return status;
    ct_curve_point *point = curve->points;
    for (const cJSON *item = points->child; item; item = item->next, point++) {
        const cJSON *bytes = cJSON_GetArrayItem(item, 0);
        const cJSON *time = cJSON_GetArrayItem(item, 1);
        double least = point == curve->points ? 0 : (double)point[-1].bytes + 1;
        if (!is_whole(bytes, least, MAX_WHOLE) || !is_whole(time, 0, MAX_WHOLE))
            return INVALID(error, "\"bytes_ns\" must hold pairs of whole numbers, by size");
        *point = (ct_curve_point){(uint64_t)bytes->valuedouble, time->valuedouble / 1e3};
    }
    return curve->point_count ? COLLTUNE_OK : INVALID(error, "a prediction has no points");
}

static colltune_status read_ruleset(const cJSON *json, ct_ruleset *set, colltune_error *error)
{
    if (set->blocks)
        return INVALID(error, "listed twice");
    set->times_ranks = cJSON_IsTrue(member(json, "times_ranks"));
    const cJSON *blocks = member(json, "blocks");
    const cJSON *curves = member(json, "predictions");
    colltune_status status = COLLTUNE_OK;
    set->blocks = room_for(blocks, "blocks", sizeof(ct_block), &set->block_count, &status, error);
    set->curves =
        room_for(curves, "predictions", sizeof(ct_curve), &set->curve_count, &status, error);
    if (!set->blocks || !set->curves)
        return status;
    ct_block *block = set->blocks;
    for (const cJSON *item = blocks->child; item; item = item->next, block++) {
        CT_TRY(read_block(item, block, error));
        if (!follows(block, block == set->blocks ? NULL : block - 1))
            return INVALID(error, "blocks must ascend from one rank");
    }
    ct_curve *curve = set->curves;
    for (const cJSON *item = curves->child; item; item = item->next)
        CT_TRY(read_curve(item, curve++, error));
    return COLLTUNE_OK;
}

static colltune_status read_target(const cJSON *json, const char *name, ct_ruleset *rulesets,
                                   colltune_error *error)
{
    if (!cJSON_IsObject(json))
        return INVALID(error, "\"%s\" must be an object", name);
    for (const cJSON *item = json->child; item; item = item->next) {
        colltune_collective collective = 0;
        colltune_status status = colltune_collective_find(item->string, &collective)
                                     ? read_ruleset(item, &rulesets[collective], error)
                                     : INVALID(error, "no such collective");
        if (status != COLLTUNE_OK) {
            ct_error_locate(error, "%s", item->string);
            return status;
        }
    }
    return COLLTUNE_OK;
}

static colltune_status read_table(const cJSON *json, colltune_table *table, colltune_error *error)
{
    const char *format = cJSON_GetStringValue(member(json, "format"));
    if (!format || strcmp(format, CT_TABLE_FORMAT) != 0)
        return INVALID(error, "not a colltune decision table");
    int version = 0;
    CT_TRY(read_int(json, "version", 1, &version, error));
    table->outdated = version < CT_TABLE_VERSION;
    if (version > CT_TABLE_VERSION)
        return INVALID(error, "format version %d needs a newer colltune; this one reads %d",
                       version, CT_TABLE_VERSION);
    CT_TRY(read_name(json, "mpi", table->mpi, error));
    const cJSON *assumed = member(json, "assumptions");
    if (!cJSON_IsArray(assumed))
        return INVALID(error, "\"assumptions\" must be a list");
    for (const cJSON *item = assumed->child; item; item = item->next) {
        int bit = index_of(cJSON_GetStringValue(item), ct_assumption_names, CT_ASSUMPTION_COUNT);
        if (bit < 0)
            return INVALID(error, "unknown assumption");
        table->assumptions |= 1U << bit;
    }
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        const char *name = ct_target_names[target];
        CT_TRY(read_target(member(json, name), name, table->rulesets[target], error));
    }
    return COLLTUNE_OK;
}

static colltune_status load(const char *path, colltune_table **table, colltune_error *error)
{
    char *text = NULL;
    CT_TRY(ct_file_read(path, MAX_TABLE_BYTES, &text, error));
    const char *stop = text;
    cJSON *json = cJSON_ParseWithOpts(text, &stop, true);
    colltune_table *loaded = calloc(1, sizeof *loaded);
    colltune_status status = COLLTUNE_OK;
    if (!loaded)
        status = CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    else if (!json)
        status = ct_refuse_json(text, stop, error);
    else
        status = read_table(json, loaded, error);
    cJSON_Delete(json);
    free(text);
    if (status != COLLTUNE_OK) {
        colltune_table_free(loaded);
        ct_error_locate(error, "%s", path);
        return status;
    }
    ct_table_index(loaded);
    *table = loaded;
    return COLLTUNE_OK;
}

/* The program may have set a locale, by which numbers and letter case would be read otherwise. */
colltune_status colltune_table_load(const char *path, colltune_table **table, colltune_error *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    locale_t theirs = uselocale(plain);
    colltune_status status = load(path, table, error);
    uselocale(theirs);
    freelocale(plain);
    return status;
}
