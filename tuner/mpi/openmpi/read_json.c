/* Open MPI 6's JSON. */
#include "src/core/file.h"
#include "tuner/mpi/openmpi/read_json_dialect.h"
#include "tuner/mpi/openmpi/steps.h"

#include <cjson/cJSON.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const SPREADS[CT_SPREAD_COUNT] = {"any", "single-node", "one-per-node"};

typedef struct {
    const char *next;
    int line;
} position;

/* cJSON keeps no positions. Objects and arrays come in the order of their opening brackets, so
 * each is given its line in `valueint`, for which it has no other use. */
static void number_lines(cJSON *item, position *at)
{
    if (!cJSON_IsObject(item) && !cJSON_IsArray(item))
        return;
    for (bool quoted = false; *at->next && (quoted || !strchr("{[", *at->next)); at->next++) {
        at->line += *at->next == '\n';
        quoted ^= *at->next == '"';
        at->next += *at->next == '\\';
    }
    at->next += *at->next != '\0';
    item->valueint = at->line;
    for (cJSON *child = item->child; child; child = child->next)
        number_lines(child, at);
}

static int line_of(const cJSON *item, const cJSON *parent)
{
    return cJSON_IsObject(item) || cJSON_IsArray(item) ? item->valueint : parent->valueint;
}

static bool is_integer(const cJSON *item)
{
    return cJSON_IsNumber(item) && item->valuedouble == floor(item->valuedouble);
}

static int64_t integer_of(ct_reading *reading, const cJSON *object, const char *key, int64_t absent)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    const char *text = cJSON_GetStringValue(item);
    if (is_integer(item))
        return fabs(item->valuedouble) < 0x1p63 ? (int64_t)item->valuedouble : INT64_MAX;
    if (text && (!strncmp(text, "inf", 3) || !strncmp(text, "Inf", 3) || !strncmp(text, "INF", 3)))
        return INT64_MAX;
    if (item)
        ct_reading_note(reading, CT_DROPS_FILE, object->valueint,
                        ct_format("\"%s\" must be a whole number or \"inf\"", key));
    return absent;
}

/* `known` ends in NULL. */
static void note_strange_keys(ct_reading *reading, const cJSON *object, const char *const *known)
{
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item;
         item = item->next) {
        const char *const *key = known;
        while (*key && strcmp(*key, item->string) != 0)
            key++;
        if (!*key)
            ct_reading_note(reading, CT_WARNING, object->valueint,
                            ct_format("the key \"%.40s\" is ignored", item->string));
    }
}

/* -1 if the release has no such algorithm. */
static int algorithm_id(const ct_release *release, colltune_collective collective, const cJSON *alg)
{
    const char *name = cJSON_GetStringValue(alg);
    char *end = NULL;
    long id = name ? strtol(name, &end, 0) : alg->valueint;
    if (!name || (*name && !*end))
        return id == 0 || (id == (int)id && ct_release_algorithm(release, collective, (int)id))
                   ? (int)id
                   : -1;
    if (strcasecmp(name, "ignore") == 0)
        return 0;
    /* colltune has another name for allgatherv's "default". */
    name = strcasecmp(name, CT_DEFAULT) == 0   ? "basic_default"
           : strcasecmp(name, "basic_default") ? name
                                               : "";
    for (int each = 1; ct_release_algorithm(release, collective, each); each++)
        if (strcasecmp(name, ct_release_algorithm(release, collective, each)->name) == 0)
            return each;
    return -1;
}

static void read_rule(ct_reading *reading, int id, const cJSON *item, ct_read_block *block)
{
    static const char *const keys[] = {"msg_size_min", "msg_size_max", "alg", "faninout",
                                       "seg_size",     "reqs",         NULL};
    ct_read_rule rule = {.line = cJSON_IsObject(item) ? item->valueint : block->line};
    /* Open MPI keeps sizes unsigned, so a negative one is huge. */
    rule.keys.from = integer_of(reading, item, "msg_size_min", 0);
    rule.keys.to = integer_of(reading, item, "msg_size_max", INT64_MAX);
    rule.keys.from = rule.keys.from < 0 ? INT64_MAX : rule.keys.from;
    rule.keys.to = rule.keys.to < 0 ? INT64_MAX : rule.keys.to;
    rule.fanout = (int)integer_of(reading, item, "faninout", 0);
    rule.segment_bytes = (int)integer_of(reading, item, "seg_size", 0);
    integer_of(reading, item, "reqs", 0);
    note_strange_keys(reading, item, keys);

    const cJSON *alg = cJSON_GetObjectItemCaseSensitive(item, "alg");
    colltune_collective collective = 0;
    if (!cJSON_IsString(alg) && !is_integer(alg))
        ct_reading_note(
            reading, CT_WARNING, rule.line,
            ct_format("with no id or name in \"alg\", the rule leaves the choice to Open MPI"));
    else if (ct_openmpi_collective_of(id, &collective))
        rule.id = algorithm_id(reading->release, collective, alg);
    if (rule.id >= 0)
        CT_APPEND(block->rules, rule);
    else
        ct_reading_note(reading, CT_WARNING, rule.line,
                        ct_format("%s has no such %s algorithm, and ignores the rule",
                                  reading->release->name, ct_openmpi_id_names[id]));
}

static ct_spread spread_of(ct_reading *reading, const cJSON *object)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, "comm_rank_distribution");
    for (ct_spread spread = 0; cJSON_IsString(item) && spread < CT_SPREAD_COUNT; spread++)
        if (strcmp(item->valuestring, SPREADS[spread]) == 0)
            return spread;
    if (item)
        ct_reading_note(
            reading, CT_WARNING, object->valueint,
            ct_format("this \"comm_rank_distribution\" is unknown, and counts as \"any\""));
    return CT_ANY_SPREAD;
}

static colltune_status read_block(ct_reading *reading, int id, const cJSON *item,
                                  ct_read_block *block, colltune_error *error)
{
    static const char *const keys[] = {"comm_size_min", "comm_size_max", "comm_rank_distribution",
                                       "rules", NULL};
    block->ranks.from = integer_of(reading, item, "comm_size_min", 0);
    block->ranks.to = integer_of(reading, item, "comm_size_max", INT_MAX);
    block->spread = spread_of(reading, item);
    note_strange_keys(reading, item, keys);
    const cJSON *rules = cJSON_GetObjectItemCaseSensitive(item, "rules");
    if (!cJSON_IsArray(rules)) {
        ct_reading_note(reading, CT_DROPS_FILE, block->line,
                        ct_format("a block needs an array of \"rules\""));
        return COLLTUNE_OK;
    }
    for (const cJSON *rule = rules->child; rule; rule = rule->next) {
        CT_TRY(ct_check_rules_list(block->rules.count, line_of(rule, rules), error));
        read_rule(reading, id, rule, block);
    }
    return COLLTUNE_OK;
}

static colltune_status read_section(ct_reading *reading, const cJSON *item, int line,
                                    colltune_error *error)
{
    int id = ct_openmpi_id_of(item->string);
    if (id < 0 || !cJSON_IsArray(item)) {
        ct_reading_note(
            reading, CT_DROPS_FILE, line,
            ct_format(id < 0 ? "\"%.40s\" is not a collective's name such as reduce_scatter"
                             : "\"%s\" must be an array of blocks",
                      item->string));
        return COLLTUNE_OK;
    }
    ct_read_section *section = ct_reading_begin_section(reading, id, line);
    for (const cJSON *block = item->child; block; block = block->next) {
        CT_TRY(ct_check_rules_list(section->blocks.count, line_of(block, item), error));
        CT_APPEND(section->blocks, (ct_read_block){.line = line_of(block, item)});
        CT_TRY(read_block(reading, id, block, &section->blocks.items[section->blocks.count - 1],
                          error));
    }
    return COLLTUNE_OK;
}

static colltune_status read_document(const char *text, ct_reading *reading, colltune_error *error)
{
    const char *end = text;
    cJSON *root = cJSON_ParseWithOpts(text, &end, true);
    if (!root) {
        ct_reading_note(reading, CT_DROPS_FILE, ct_line_at(text, end),
                        ct_format("this is not valid JSON"));
        return COLLTUNE_OK;
    }
    number_lines(root, &(position){text, 1});
    const cJSON *collectives = cJSON_GetObjectItemCaseSensitive(root, "collectives");
    colltune_status status = COLLTUNE_OK;
    if (!cJSON_IsObject(collectives))
        ct_reading_note(reading, CT_DROPS_FILE, root->valueint,
                        ct_format("the object \"collectives\" is missing"));
    else
        for (const cJSON *item = collectives->child; item && status == COLLTUNE_OK;
             item = item->next)
            status = read_section(reading, item, line_of(item, collectives), error);
    cJSON_Delete(root);
    return status;
}

colltune_status ct_read_json_rules(const char *text, ct_reading *reading, colltune_error *error)
{
    char *respelt = ct_respell_openmpi_json(text);
    colltune_status status = read_document(respelt, reading, error);
    free(respelt);
    return status;
}
