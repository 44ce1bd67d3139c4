/* Reads table.json, checking everything that a lookup relies on. */
#include "src/table/load.h"

#include "src/core/file.h"
#include "src/table/json_scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TABLE_BYTES = 64 << 20, MOST_MEMBERS = 8 };
static const double MAX_WHOLE = 0x1p62;

_Static_assert((int)CT_JSON_TEXT_SIZE > (int)COLLTUNE_NAME_SIZE, "a cut string is no name");
_Static_assert((int)CT_JSON_TEXT_SIZE >= (int)CT_KIND_SIZE, "hardware is compared whole");

#define INVALID(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

typedef struct {
    unsigned targets;       /* a bit for each whose rules are read */
    ct_rule_visitor *visit; /* NULL if they are kept */
    void *context;
} request;

typedef struct {
    request asked;
    ct_json_file json;
} reader;

typedef struct {
    const char *keys[MOST_MEMBERS + 1];
    ct_json_value values[MOST_MEMBERS];
} object;

static bool next_object(reader *r, ct_json_cursor *cursor, object *o)
{
    return ct_json_next(&r->json, cursor, NULL, (ct_json_members){o->keys, o->values});
}

/* `key` is one of the object's. */
static const ct_json_value *member(const object *o, const char *key)
{
    size_t i = 0;
    while (strcmp(o->keys[i], key) != 0)
        i++;
    return &o->values[i];
}

static bool is_whole(const ct_json_value *item, double least, double most)
{
    return item->kind == CT_JSON_NUMBER && item->number >= least && item->number <= most &&
           item->number == floor(item->number);
}

/* A member that may be 0 may also be left out. */
static colltune_status read_int(const object *o, const char *key, int least, int *value,
                                colltune_error *error)
{
    const ct_json_value *item = member(o, key);
    bool given = item->kind != CT_JSON_ABSENT;
    if ((given || least > 0) && !is_whole(item, least, INT32_MAX))
        return INVALID(error, "\"%s\" must be a whole number from %d", key, least);
    *value = given ? (int)item->number : 0;
    return COLLTUNE_OK;
}

static colltune_status read_name(const object *o, const char *key, char name[COLLTUNE_NAME_SIZE],
                                 colltune_error *error)
{
    const char *text = member(o, key)->text;
    if (!ct_name_is_plain(text))
        return INVALID(error, "\"%s\" must be a short name of letters, digits and _-.+", key);
    snprintf(name, COLLTUNE_NAME_SIZE, "%.*s", COLLTUNE_NAME_SIZE - 1, text);
    return COLLTUNE_OK;
}

static int index_of(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

static colltune_status enter_list(const object *o, const char *key, ct_json_cursor *items,
                                  colltune_error *error)
{
    if (member(o, key)->kind != CT_JSON_ARRAY)
        return INVALID(error, "\"%s\" must be a list", key);
    *items = ct_json_enter(member(o, key));
    return COLLTUNE_OK;
}

static colltune_status out_of_memory(colltune_error *error)
{
    return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
}

static colltune_status read_rule(const object *o, ct_rule *rule, colltune_error *error)
{
    const ct_json_value *from = member(o, "from_bytes");
    if (!is_whole(from, 0, MAX_WHOLE))
        return INVALID(error, "\"from_bytes\" must be a whole number from 0");
    rule->from_bytes = (uint64_t)from->number;
    colltune_choice *choice = &rule->decision.choice;
    CT_TRY(read_name(o, "algorithm", choice->algorithm, error));
    CT_TRY(read_int(o, "segment", 0, &choice->segment_bytes, error));
    CT_TRY(read_int(o, "fanout", 0, &choice->fanout, error));
    CT_TRY(read_int(o, "radix", 0, &choice->radix, error));
    int basis = index_of(member(o, "basis")->text, ct_basis_names, COLLTUNE_BASIS_COUNT);
    if (basis < 0)
        return INVALID(error, "\"basis\" must be measured, interpolated or extrapolated");
    rule->decision.basis = (colltune_basis)basis;
    rule->decision.verified = member(o, "verified")->kind == CT_JSON_TRUE;
    return COLLTUNE_OK;
}

static colltune_status read_rules(reader *r, ct_json_cursor rules, colltune_collective collective,
                                  ct_block *block, colltune_error *error)
{
    if (rules.left == 0)
        return INVALID(error, "a block has no rules");
    block->rule_count = rules.left;
    if (!r->asked.visit && !(block->rules = calloc(rules.left, sizeof(ct_rule))))
        return out_of_memory(error);
    object o = {
        .keys = {"from_bytes", "algorithm", "segment", "fanout", "radix", "basis", "verified"}};
    uint64_t before = 0;
    for (size_t i = 0; next_object(r, &rules, &o); i++) {
        ct_rule rule = {0};
        CT_TRY(read_rule(&o, &rule, error));
        if (i == 0 ? rule.from_bytes != 0 : rule.from_bytes <= before)
            return INVALID(error, "rules must ascend from 0 bytes");
        before = rule.from_bytes;
        if (r->asked.visit)
            CT_TRY(r->asked.visit(r->asked.context, collective, block, &rule, error));
        else
            block->rules[i] = rule;
    }
    return COLLTUNE_OK;
}

/* Before the first block comes a zeroed one. */
static bool follows(const ct_block *block, const ct_block *before)
{
    if (block->from_ppn == before->from_ppn)
        return block->from_ranks > before->from_ranks;
    return block->from_ranks == 1 &&
           (before->from_ppn ? block->from_ppn > before->from_ppn : block->from_ppn == 1);
}

static colltune_status read_blocks(reader *r, ct_json_cursor blocks, colltune_collective collective,
                                   ct_ruleset *set, colltune_error *error)
{
    if (!r->asked.visit && !(set->blocks = calloc(blocks.left + 1, sizeof(ct_block))))
        return out_of_memory(error);
    object o = {.keys = {"from_ppn", "from_ranks", "rules"}};
    for (ct_block before = {0}, passing = {0}; next_object(r, &blocks, &o);) {
        ct_block *block = r->asked.visit ? &passing : &set->blocks[set->block_count++];
        ct_json_cursor rules;
        CT_TRY(read_int(&o, "from_ppn", 1, &block->from_ppn, error));
        CT_TRY(read_int(&o, "from_ranks", 1, &block->from_ranks, error));
        if (!follows(block, &before))
            return INVALID(error, "blocks must ascend from one rank");
        CT_TRY(enter_list(&o, "rules", &rules, error));
        CT_TRY(read_rules(r, rules, collective, block, error));
        before = *block;
    }
    return COLLTUNE_OK;
}

static bool read_point(reader *r, const ct_json_value *pair, double least, ct_curve_point *point)
{
    if (pair->kind != CT_JSON_ARRAY)
        return false;
    ct_json_cursor numbers = ct_json_enter(pair);
    ct_json_value bytes;
    ct_json_value time_ns;
    if (!ct_json_next(&r->json, &numbers, &bytes, (ct_json_members){0}) ||
        !ct_json_next(&r->json, &numbers, &time_ns, (ct_json_members){0}) ||
        !is_whole(&bytes, least, MAX_WHOLE) || !is_whole(&time_ns, 0, MAX_WHOLE))
        return false;
    *point = (ct_curve_point){(uint64_t)bytes.number, time_ns.number / 1e3};
    return true;
}

static colltune_status read_curve(reader *r, const object *o, ct_curve *curve,
                                  colltune_error *error)
{
    ct_json_cursor points;
    CT_TRY(read_int(o, "nodes", 1, &curve->layout.nodes, error));
    CT_TRY(read_int(o, "ppn", 1, &curve->layout.ppn, error));
    CT_TRY(enter_list(o, "bytes_ns", &points, error));
    if (points.left == 0)
        return INVALID(error, "a prediction has no points");
    if (!(curve->points = calloc(points.left, sizeof(ct_curve_point))))
        return out_of_memory(error);
    for (ct_json_value pair; ct_json_next(&r->json, &points, &pair, (ct_json_members){0});) {
        ct_curve_point *point = &curve->points[curve->point_count++];
        if (!read_point(r, &pair, point == curve->points ? 0 : (double)point[-1].bytes + 1, point))
            return INVALID(error, "\"bytes_ns\" must hold pairs of whole numbers, by size");
    }
    return COLLTUNE_OK;
}

static colltune_status read_ruleset(reader *r, const object *o, colltune_collective collective,
                                    ct_ruleset *set, colltune_error *error)
{
    ct_json_cursor blocks;
    ct_json_cursor curves;
    set->times_ranks = member(o, "times_ranks")->kind == CT_JSON_TRUE;
    CT_TRY(enter_list(o, "blocks", &blocks, error));
    CT_TRY(enter_list(o, "predictions", &curves, error));
    CT_TRY(read_blocks(r, blocks, collective, set, error));
    if (r->asked.visit)
        return COLLTUNE_OK;
    if (!(set->curves = calloc(curves.left + 1, sizeof(ct_curve))))
        return out_of_memory(error);
    for (object curve = {.keys = {"nodes", "ppn", "bytes_ns"}}; next_object(r, &curves, &curve);)
        CT_TRY(read_curve(r, &curve, &set->curves[set->curve_count++], error));
    return COLLTUNE_OK;
}

static colltune_status read_target(reader *r, const object *table, const char *name,
                                   ct_ruleset *rulesets, colltune_error *error)
{
    if (member(table, name)->kind != CT_JSON_OBJECT)
        return INVALID(error, "\"%s\" must be an object", name);
    ct_json_cursor cursor = ct_json_enter(member(table, name));
    object o = {.keys = {"times_ranks", "blocks", "predictions"}};
    for (unsigned seen = 0; next_object(r, &cursor, &o);) {
        colltune_collective each = 0;
        colltune_status status =
            !colltune_collective_find(cursor.key, &each) ? INVALID(error, "no such collective")
            : seen >> each & 1                           ? INVALID(error, "listed twice")
                               : read_ruleset(r, &o, each, &rulesets[each], error);
        if (status != COLLTUNE_OK) {
            ct_error_locate(error, "%s", cursor.key);
            return status;
        }
        seen |= 1U << each;
    }
    return COLLTUNE_OK;
}

static colltune_status read_kinds(reader *r, const object *o, const char *key, ct_kinds *kinds,
                                  colltune_error *error)
{
    ct_json_cursor names;
    CT_TRY(enter_list(o, key, &names, error));
    if (names.left > CT_MOST_KINDS)
        return INVALID(error, "\"%s\" may hold %d names", key, CT_MOST_KINDS);
    for (ct_json_value name; ct_json_next(&r->json, &names, &name, (ct_json_members){0});) {
        if (name.kind != CT_JSON_STRING || !*name.text)
            return INVALID(error, "\"%s\" must hold names", key);
        ct_kinds_add(kinds, name.text);
    }
    return COLLTUNE_OK;
}

static colltune_status read_hardware(reader *r, const ct_json_value *value, ct_hardware *hardware,
                                     colltune_error *error)
{
    if (value->kind == CT_JSON_ABSENT)
        return COLLTUNE_OK;
    if (value->kind != CT_JSON_OBJECT)
        return INVALID(error, "\"hardware\" must be an object");
    object o = {.keys = {"processors", "networks", "partition"}};
    ct_json_reread(&r->json, value, (ct_json_members){o.keys, o.values});
    ct_kind_name(member(&o, "partition")->text, hardware->partition);
    CT_TRY(read_kinds(r, &o, "processors", &hardware->processors, error));
    return read_kinds(r, &o, "networks", &hardware->networks, error);
}

static colltune_status read_table(reader *r, colltune_table *table, colltune_error *error)
{
    object o = {.keys = {"format", "version", "mpi", "hardware", "assumptions", "max_nodes",
                         ct_target_names[COLLTUNE_TARGET_LIBRARY],
                         ct_target_names[COLLTUNE_TARGET_SELECTOR]}};
    ct_json_scan(&r->json, (ct_json_members){o.keys, o.values});
    if (strcmp(member(&o, "format")->text, CT_TABLE_FORMAT) != 0)
        return INVALID(error, "not a colltune decision table");
    int version = 0;
    CT_TRY(read_int(&o, "version", 1, &version, error));
    table->outdated = version == 1;
    if (version > CT_TABLE_VERSION)
        return INVALID(error, "format version %d needs a newer colltune; this one reads %d",
                       version, CT_TABLE_VERSION);
    CT_TRY(read_name(&o, "mpi", table->mpi, error));
    CT_TRY(read_hardware(r, member(&o, "hardware"), &table->hardware, error));
    if (member(&o, "max_nodes")->kind != CT_JSON_ABSENT)
        CT_TRY(read_int(&o, "max_nodes", 1, &table->max_nodes, error));
    ct_json_cursor assumed;
    CT_TRY(enter_list(&o, "assumptions", &assumed, error));
    for (ct_json_value item; ct_json_next(&r->json, &assumed, &item, (ct_json_members){0});) {
        int bit = index_of(item.text, ct_assumption_names, CT_ASSUMPTION_COUNT);
        if (bit < 0)
            return INVALID(error, "unknown assumption");
        table->assumptions |= 1U << bit;
    }
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        if (r->asked.targets >> target & 1)
            CT_TRY(read_target(r, &o, ct_target_names[target], table->rulesets[target], error));
    return COLLTUNE_OK;
}

static colltune_status read_file(const char *path, request asked, colltune_table *table,
                                 colltune_error *error)
{
    int file = -1;
    CT_TRY(ct_file_open(path, MAX_TABLE_BYTES, &file, error));
    reader *r = calloc(1, sizeof *r);
    colltune_status status = r ? COLLTUNE_OK : out_of_memory(error);
    if (r) {
        r->asked = asked;
        r->json.file = file;
        status = read_table(r, table, error);
        if (r->json.status != COLLTUNE_OK)
            status = CT_FAIL(error, r->json.status, "%s", r->json.error.message);
    }
    free(r);
    close(file);
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s", path);
    return status;
}

colltune_status ct_table_visit_selector(const char *path, ct_rule_visitor *visit, void *context,
                                        colltune_table *head, colltune_error *error)
{
    return read_file(path, (request){1U << COLLTUNE_TARGET_SELECTOR, visit, context}, head, error);
}

colltune_status ct_table_read_head(const char *path, colltune_table *head, colltune_error *error)
{
    return read_file(path, (request){0}, head, error);
}

colltune_status colltune_table_load(const char *path, colltune_table **table, colltune_error *error)
{
    colltune_table *loaded = calloc(1, sizeof *loaded);
    colltune_status status =
        loaded ? read_file(path, (request){.targets = ~0U}, loaded, error) : out_of_memory(error);
    if (status != COLLTUNE_OK) {
        colltune_table_free(loaded);
        return status;
    }
    ct_table_index(loaded);
    *table = loaded;
    return COLLTUNE_OK;
}
