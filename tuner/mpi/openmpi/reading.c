#include "probes/openmpi/names.h"
#include "src/core/lines.h"
#include "src/table/table.h"
#include "tuner/mpi/openmpi/steps.h"

#include <string.h>

ct_finding *ct_reading_note(ct_reading *reading, ct_severity severity, int line, char *message)
{
    CT_APPEND(reading->findings, (ct_finding){.line = line, .severity = severity});
    ct_finding *finding = &reading->findings.items[reading->findings.count - 1];
    ct_mask_controls(message, "");
    finding->message = message;
    return finding;
}

static void clear_section(ct_read_section *section)
{
    for (size_t i = 0; i < section->blocks.count; i++)
        free(section->blocks.items[i].rules.items);
    free(section->blocks.items);
    *section = (ct_read_section){0};
}

ct_read_section *ct_reading_begin_section(ct_reading *reading, int id, int line)
{
    ct_read_section *section = &reading->sections[id];
    if (section->line)
        ct_reading_note(reading, CT_WARNING, line,
                        ct_format("this replaces the rules for %s from line %d",
                                  ct_openmpi_id_names[id], section->line));
    clear_section(section);
    section->line = line;
    return section;
}

colltune_status ct_check_rules_list(size_t count, int line, colltune_error *error)
{
    return count < CT_MAX_RULES_LIST
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "line %d: more than the limit of %d blocks or rules in one list", line,
                         CT_MAX_RULES_LIST);
}

static bool looks_like_json(const char *text)
{
    return text[strspn(text, "\xEF\xBB\xBF \t\r\n")] == '{';
}

/* An older release picks the numbers out of JSON as out of any text, and they may add up. */
static colltune_status misread_json(const char *text, ct_reading *reading, colltune_error *error)
{
    ct_reading garbled = {.release = reading->release};
    colltune_status status = ct_read_classic_rules(text, &garbled, error);
    bool loads = ct_reading_has_rules(&garbled) && !ct_reading_first(&garbled, CT_DROPS_FILE);
    ct_reading_free(&garbled);
    ct_reading_note(reading, loads ? CT_HAZARD : CT_DROPS_FILE, 1,
                    ct_format("JSON needs Open MPI 6%s",
                              loads ? "; this one takes the numbers in it for classic rules" : ""));
    return status;
}

static int by_line(const void *a, const void *b)
{
    const ct_finding *left = a;
    const ct_finding *right = b;
    int order = CT_COMPARE(left->line, right->line);
    order = order ? order : CT_COMPARE(left->severity, right->severity);
    return order ? order : strcmp(left->message, right->message);
}

static bool is_outdated(const char *text)
{
    return strstr(text, CT_OPENMPI_SIGNATURE) && !strstr(text, CT_OPENMPI_SAFETY_MARK);
}

colltune_status ct_rules_read(const char *text, const ct_release *release, unsigned assumptions,
                              ct_reading *reading, colltune_error *error)
{
    *reading = (ct_reading){release, .format = "json"};
    CT_TRY(!looks_like_json(text) ? ct_read_classic_rules(text, reading, error)
           : release->reads_json  ? ct_read_json_rules(text, reading, error)
                                  : misread_json(text, reading, error));
    bool dropped = ct_reading_first(reading, CT_DROPS_FILE);
    for (int id = 0; dropped && id < CT_OPENMPI_ID_COUNT; id++)
        clear_section(&reading->sections[id]);
    ct_find_hazards(reading, assumptions);
    if (ct_reading_has_rules(reading) && is_outdated(text))
        ct_reading_note(reading, CT_HAZARD, 1, ct_format("this file was " CT_OUTDATED_ADVICE));
    CT_SORT(reading->findings, by_line);
    return COLLTUNE_OK;
}

bool ct_reading_has_rules(const ct_reading *reading)
{
    for (int id = 0; id < CT_OPENMPI_ID_COUNT; id++)
        if (reading->sections[id].blocks.count > 0)
            return true;
    return false;
}

void ct_reading_free(ct_reading *reading)
{
    for (int id = 0; id < CT_OPENMPI_ID_COUNT; id++)
        clear_section(&reading->sections[id]);
    for (size_t i = 0; i < reading->findings.count; i++)
        free(reading->findings.items[i].message);
    free(reading->findings.items);
    *reading = (ct_reading){0};
}

const ct_finding *ct_reading_first(const ct_reading *reading, ct_severity severity)
{
    for (size_t i = 0; i < reading->findings.count; i++)
        if (reading->findings.items[i].severity == severity)
            return &reading->findings.items[i];
    return NULL;
}

const ct_finding *ct_reading_fault(const ct_reading *reading)
{
    const ct_finding *dropping = ct_reading_first(reading, CT_DROPS_FILE);
    return dropping ? dropping : ct_reading_first(reading, CT_HAZARD);
}

static bool holds(ct_interval interval, int64_t value)
{
    return interval.from <= value && value <= interval.to;
}

const ct_read_block *ct_section_block(const ct_read_section *section, int64_t ranks,
                                      ct_spread spread)
{
    for (size_t i = 0; i < section->blocks.count; i++) {
        const ct_read_block *block = &section->blocks.items[i];
        if (holds(block->ranks, ranks) &&
            (block->spread == CT_ANY_SPREAD || block->spread == spread))
            return block;
    }
    return NULL;
}

const ct_read_rule *ct_read_block_rule(const ct_read_block *block, int64_t key)
{
    for (size_t i = 0; i < block->rules.count; i++)
        if (holds(block->rules.items[i].keys, key))
            return &block->rules.items[i];
    return NULL;
}
