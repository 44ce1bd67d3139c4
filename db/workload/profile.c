#include "db/workload/profile.h"

#include "db/result/versions.h"
#include "src/core/file.h"
#include "src/core/json.h"
#include "src/core/lines.h"
#include "src/core/units.h"
#include "src/table/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define FORMAT "colltune-workload"
#define MET "met"
#define BROKEN "not met"
#define UNKNOWN "unknown"
#define INVALID(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

enum { VERSION = 1, MAX_FILE_BYTES = 16 << 20 };

/* Of a count, or of a time in microseconds. */
static const double MOST = 1e18;

static void add_time(cJSON *object, const char *key, double time_s)
{
    cJSON_AddNumberToObject(object, key, round(1e6 * time_s));
}

/* Computation takes what the others leave once they are rounded, so that the parts add up. */
static void add_split(cJSON *json, const ct_profile *profile)
{
    const ct_split *split = &profile->split;
    const struct {
        const char *key;
        double time_s;
    } parts[] = {{"point_to_point_us", split->point_to_point_s},
                 {"collectives_us", split->collectives_s},
                 {"waiting_us", split->waiting_s}};
    cJSON *object = cJSON_AddObjectToObject(json, "split");
    cJSON *computation = cJSON_AddNumberToObject(object, "computation_us", 0);
    double left_us = round(1e6 * profile->run_s);
    for (size_t i = 0; i < CT_LENGTH(parts); i++) {
        double time_us = fmin(left_us, round(1e6 * parts[i].time_s));
        cJSON_AddNumberToObject(object, parts[i].key, time_us);
        left_us -= time_us;
    }
    cJSON_SetNumberValue(computation, left_us);
    add_time(json, "most_saved_us", profile->most_saved_s);
}

cJSON *ct_profile_heading(const ct_profile *profile)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "format", FORMAT);
    cJSON_AddNumberToObject(json, "version", VERSION);
    cJSON_AddNumberToObject(json, "ranks", profile->ranks);
    cJSON_AddBoolToObject(json, "selector", profile->selector);
    add_time(json, "run_us", profile->run_s);
    if (profile->has_split)
        add_split(json, profile);
    add_time(json, "collective_us", profile->collective_s);
    add_time(json, "unlisted_us", profile->unlisted_s);
    cJSON_AddNumberToObject(json, "size_error", profile->size_error);
    cJSON *verdicts = cJSON_AddObjectToObject(json, "assumptions");
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        cJSON_AddStringToObject(verdicts, ct_assumption_names[bit],
                                profile->workload.met_assumptions >> bit & 1 ? MET
                                : profile->broken_assumptions >> bit & 1     ? BROKEN
                                                                             : UNKNOWN);
    return json;
}

/* One line to a call, so that the file reads as a table. */
char *ct_profile_text(const ct_profile *profile)
{
    cJSON *json = ct_profile_heading(profile);
    cJSON *calls = cJSON_AddArrayToObject(json, "calls");
    for (size_t i = 0; i < profile->workload.entries.count; i++) {
        const ct_workload_entry *e = &profile->workload.entries.items[i];
        char element[32] = "";
        if (e->element_bytes > 0)
            snprintf(element, sizeof element, ", \"element_bytes\": %d", e->element_bytes);
        char *line =
            ct_format("\n\t\t{\"collective\": \"%s\", \"nodes\": %d, \"ppn\": %d, "
                      "\"bytes\": %" PRIu64 ", \"count\": %.10g, \"time_us\": %.3f%s}",
                      ct_collectives[e->call.collective].name, e->call.layout.nodes,
                      e->call.layout.ppn, e->call.bytes, e->count, 1e6 * e->time_s, element);
        cJSON_AddItemToArray(calls, cJSON_CreateRaw(line));
        free(line);
    }
    char *text = ct_json_text(json);
    cJSON_Delete(json);
    return text;
}

/* One that is missing reads as 0. */
static colltune_status read_optional(const cJSON *object, const char *key, double unit,
                                     double *value, colltune_error *error)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    double number = item ? cJSON_GetNumberValue(item) : 0;
    if (!(number >= 0 && number <= MOST))
        return INVALID(error, "\"%s\" must be a number from 0 to %g", key, MOST);
    *value = number * unit;
    return COLLTUNE_OK;
}

static colltune_status read_whole(const cJSON *object, const char *key, uint64_t least,
                                  uint64_t most, uint64_t *value, colltune_error *error)
{
    double number = cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
    if (!(number >= (double)least && number <= (double)most) || number != floor(number))
        return INVALID(error, "\"%s\" must be a whole number from %" PRIu64 " to %" PRIu64, key,
                       least, most);
    *value = (uint64_t)number;
    return COLLTUNE_OK;
}

static colltune_status read_entry(const cJSON *json, ct_workload *workload, colltune_error *error)
{
    ct_workload_entry entry = {0};
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(json, "collective"));
    CT_TRY(ct_parse_collective(name ? name : "", &entry.call.collective, error));
    uint64_t nodes = 1;
    uint64_t ppn = 1;
    CT_TRY(read_whole(json, "nodes", 1, CT_MAX_RANKS, &nodes, error));
    CT_TRY(read_whole(json, "ppn", 1, CT_MAX_RANKS / nodes, &ppn, error));
    if (nodes * ppn < 2)
        return INVALID(error, "a collective needs at least two ranks");
    entry.call.layout = (colltune_layout){(int)nodes, (int)ppn};
    if (!ct_is_barrier(entry.call.collective))
        CT_TRY(read_whole(json, "bytes", 0, CT_MAX_BYTES, &entry.call.bytes, error));
    CT_TRY(read_optional(json, "count", 1, &entry.count, error));
    if (entry.count == 0)
        return INVALID(error, "\"count\" must be a number above 0");
    CT_TRY(read_optional(json, "time_us", 1e-6, &entry.time_s, error));
    uint64_t element_bytes = 0;
    if (cJSON_HasObjectItem(json, "element_bytes"))
        CT_TRY(read_whole(json, "element_bytes", 1, INT32_MAX, &element_bytes, error));
    entry.element_bytes = (int)element_bytes;
    CT_APPEND(workload->entries, entry);
    return COLLTUNE_OK;
}

static colltune_status read_verdicts(const cJSON *json, ct_profile *profile, colltune_error *error)
{
    if (json && !cJSON_IsObject(json))
        return INVALID(error, "\"assumptions\" must be an object");
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++) {
        const cJSON *item = cJSON_GetObjectItem(json, ct_assumption_names[bit]);
        const char *verdict = !item ? UNKNOWN : cJSON_IsString(item) ? item->valuestring : "";
        if (strcasecmp(verdict, MET) == 0)
            profile->workload.met_assumptions |= 1U << bit;
        else if (strcasecmp(verdict, BROKEN) == 0)
            profile->broken_assumptions |= 1U << bit;
        else if (strcasecmp(verdict, UNKNOWN) != 0)
            return INVALID(error, "\"%s\" must be \"" MET "\", \"" BROKEN "\" or \"" UNKNOWN "\"",
                           ct_assumption_names[bit]);
    }
    return COLLTUNE_OK;
}

static colltune_status read_split(const cJSON *json, ct_profile *profile, colltune_error *error)
{
    const cJSON *object = cJSON_GetObjectItem(json, "split");
    if (object && !cJSON_IsObject(object))
        return INVALID(error, "\"split\" must be an object");
    profile->has_split = object != NULL;
    ct_split *split = &profile->split;
    CT_TRY(read_optional(object, "point_to_point_us", 1e-6, &split->point_to_point_s, error));
    CT_TRY(read_optional(object, "collectives_us", 1e-6, &split->collectives_s, error));
    CT_TRY(read_optional(object, "waiting_us", 1e-6, &split->waiting_s, error));
    return read_optional(json, "most_saved_us", 1e-6, &profile->most_saved_s, error);
}

static colltune_status read_heading(const cJSON *json, ct_profile *profile, colltune_error *error)
{
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItem(json, "format"));
    if (!format || strcmp(format, FORMAT) != 0)
        return INVALID(error, "not a workload file, as colltune profile writes them");
    uint64_t number = 0;
    CT_TRY(read_whole(json, "version", 1, INT32_MAX, &number, error));
    if (number != VERSION)
        return INVALID(error, "format version %d needs a newer colltune; this one reads %d",
                       (int)number, VERSION);
    if (cJSON_HasObjectItem(json, "ranks")) {
        CT_TRY(read_whole(json, "ranks", 1, CT_MAX_RANKS, &number, error));
        profile->ranks = (int)number;
    }
    profile->selector = cJSON_IsTrue(cJSON_GetObjectItem(json, "selector"));
    CT_TRY(read_optional(json, "run_us", 1e-6, &profile->run_s, error));
    CT_TRY(read_split(json, profile, error));
    CT_TRY(read_optional(json, "collective_us", 1e-6, &profile->collective_s, error));
    CT_TRY(read_optional(json, "unlisted_us", 1e-6, &profile->unlisted_s, error));
    CT_TRY(read_optional(json, "size_error", 1, &profile->size_error, error));
    return read_verdicts(cJSON_GetObjectItem(json, "assumptions"), profile, error);
}

static colltune_status read_document(const cJSON *json, ct_profile *profile, colltune_error *error)
{
    CT_TRY(read_heading(json, profile, error));
    const cJSON *calls = cJSON_GetObjectItem(json, "calls");
    if (!cJSON_IsArray(calls))
        return INVALID(error, "\"calls\" must be a list");
    for (const cJSON *call = calls->child; call; call = call->next) {
        if (read_entry(call, &profile->workload, error) != COLLTUNE_OK) {
            ct_error_locate(error, "call %zu", profile->workload.entries.count + 1);
            return COLLTUNE_ERR_INPUT;
        }
    }
    ct_workload_settle(&profile->workload);
    return COLLTUNE_OK;
}

colltune_status ct_profile_read(const char *path, ct_profile *profile, colltune_error *error)
{
    char *text = NULL;
    CT_TRY(ct_file_read(path, MAX_FILE_BYTES, &text, error));
    const char *stop = text;
    cJSON *json = cJSON_ParseWithOpts(text, &stop, true);
    ct_profile read = {0};
    colltune_status status =
        json ? read_document(json, &read, error) : ct_refuse_json(text, stop, error);
    cJSON_Delete(json);
    free(text);
    if (status != COLLTUNE_OK) {
        ct_workload_free(&read.workload);
        ct_error_locate(error, "%s", path);
        return status;
    }
    *profile = read;
    return COLLTUNE_OK;
}

colltune_status ct_profile_refuse_newer(const char *path, colltune_error *error)
{
    return ct_refuse_newer(path, FORMAT, VERSION, error);
}
