#include "db/result/shape.h"

#include "db/result/result.h"
#include "src/core/call.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef struct {
    bool (*test)(const cJSON *value);
    const char *description;
} kind;

static bool is_list(const cJSON *value)
{
    return cJSON_IsArray(value);
}

static bool is_object(const cJSON *value)
{
    return cJSON_IsObject(value);
}

static bool is_text(const cJSON *value)
{
    return cJSON_IsString(value);
}

static bool is_amount(const cJSON *value)
{
    return cJSON_IsNumber(value) && isfinite(value->valuedouble) && value->valuedouble >= 0;
}

static bool is_amount_or_null(const cJSON *value)
{
    return is_amount(value) || cJSON_IsNull(value);
}

static bool is_count(const cJSON *value)
{
    return is_amount(value) && value->valuedouble == floor(value->valuedouble) &&
           value->valuedouble < 0x1p63;
}

static bool is_label(const cJSON *value)
{
    return is_text(value) && ct_is_label(value->valuestring);
}

static bool is_file_name(const cJSON *value)
{
    return is_text(value) && ct_name_is_plain(value->valuestring) && *value->valuestring != '.';
}

/* Only one spelling, so that times sort as text. */
static bool is_time(const cJSON *value)
{
    struct tm parts = {0};
    char again[32] = "";
    if (!is_text(value) || !strptime(value->valuestring, "%FT%TZ", &parts))
        return false;
    timegm(&parts);
    strftime(again, sizeof again, "%FT%TZ", &parts);
    return parts.tm_year >= 70 && strcmp(again, value->valuestring) == 0;
}

static const kind LIST = {is_list, "a list"};
static const kind OBJECT = {is_object, "an object"};
static const kind TEXT = {is_text, "a string"};
static const kind AMOUNT = {is_amount, "a number that is not negative"};
static const kind AMOUNT_OR_NULL = {is_amount_or_null, "null or a number that is not negative"};
static const kind COUNT = {is_count, "a whole number that is not negative"};
static const kind LABEL = {is_label, "one line of UTF-8 text, of 1 to 200 bytes"};
static const kind FILE_NAME = {is_file_name, "a name of letters, digits and _-.+"};
static const kind TIME = {is_time, "a time such as 2026-01-31T12:00:00Z"};

/* In a path, "*" is every item or member, and "?" ends a member that may be missing. */
static const struct {
    const char *path;
    const kind *kind;
} SHAPE[] = {
    {"cluster", &LABEL},
    {"mpi", &LABEL},
    {"created", &TIME},
    {"colltune", &TEXT},
    {"timings", &COUNT},
    {"search?", &TEXT},
    {"assumptions", &LIST},
    {"assumptions.*", &TEXT},
    {"warnings", &LIST},
    {"warnings.*", &TEXT},
    {"thinned", &LIST},
    {"thinned.*", &TEXT},
    {"headline", &OBJECT},
    {"headline.path?", &LABEL},
    {"headline.nodes", &COUNT},
    {"headline.ppn", &COUNT},
    {"headline.latency_us?", &AMOUNT},
    {"headline.bandwidth_mb_per_s?", &AMOUNT},
    {"headline.library_overall_gain?", &AMOUNT},
    {"headline.library_overall_gain_low?", &AMOUNT},
    {"headline.library_overall_gain_high?", &AMOUNT},
    {"headline.selector_overall_gain?", &AMOUNT},
    {"headline.selector_overall_gain_low?", &AMOUNT},
    {"headline.selector_overall_gain_high?", &AMOUNT},
    {"headline.library_gain?", &AMOUNT},
    {"headline.selector_gain?", &AMOUNT},
    {"provenance", &LIST},
    {"provenance.*", &OBJECT},
    {"provenance.*.*", &TEXT},
    {"provenance.*.started", &TIME},
    {"parameters", &OBJECT},
    {"parameters.*", &LIST},
    {"parameters.*.*", &OBJECT},
    {"links", &LIST},
    {"links.*.quantity", &TEXT},
    {"links.*.nodes", &COUNT},
    {"links.*.ppn", &COUNT},
    {"links.*.bytes_us", &LIST},
    {"links.*.bytes_us.*", &LIST},
    {"links.*.bytes_us.*.*", &AMOUNT},
    {"faults", &LIST},
    {"faults.*.collective", &TEXT},
    {"faults.*.algorithm", &TEXT},
    {"faults.*.fault", &TEXT},
    {"verification", &OBJECT},
    {"verification.*.rules", &COUNT},
    {"verification.*.unverified_rules", &COUNT},
    {"verification.*.overall_gain?", &AMOUNT},
    {"verification.*.overall_gain_low?", &AMOUNT},
    {"verification.*.overall_gain_high?", &AMOUNT},
    {"verification.*.switch_on?", &TEXT},
    {"verification.*.verify?", &TEXT},
    {"verification.*.install?", &TEXT},
    {"verification.*.gain?", &AMOUNT},
    {"verification.*.gain_low?", &AMOUNT},
    {"verification.*.gain_high?", &AMOUNT},
    {"verification.*.application?.default_s", &AMOUNT},
    {"verification.*.application?.tuned_s", &AMOUNT},
    {"verification.*.application?.gain", &AMOUNT},
    {"verification.*.application?.split?.*", &AMOUNT},
    {"verification.*.application?.costliest?", &LIST},
    {"verification.*.application?.costliest?.*.bytes", &COUNT},
    {"verification.*.application?.costliest?.*.share", &AMOUNT},
    {"verification.*.application?.costliest?.*.gain", &AMOUNT},
    {"verification.*.application?.costliest?.*.advice?", &TEXT},
    {"verification.*.collectives", &LIST},
    {"verification.*.collectives.*.collective", &TEXT},
    {"verification.*.collectives.*.result", &TEXT},
    {"verification.*.collectives.*.rules", &COUNT},
    {"verification.*.collectives.*.raced?", &TIME},
    {"verification.*.collectives.*.gain?", &AMOUNT},
    {"verification.*.collectives.*.gain_low?", &AMOUNT},
    {"verification.*.collectives.*.gain_high?", &AMOUNT},
    {"verification.*.collectives.*.overall_gain?", &AMOUNT},
    {"verification.*.collectives.*.overall_gain_low?", &AMOUNT},
    {"verification.*.collectives.*.overall_gain_high?", &AMOUNT},
    {"verification.*.collectives.*.advice?", &TEXT},
    {"verification.*.collectives.*.races?", &LIST},
    {"verification.*.collectives.*.races?.*.bytes", &COUNT},
    {"verification.*.collectives.*.races?.*.default_us", &AMOUNT},
    {"verification.*.collectives.*.races?.*.tuned_us", &AMOUNT},
    {"decisions", &OBJECT},
    {"decisions.*", &OBJECT},
    {"decisions.*.*.blocks", &LIST},
    {"decisions.*.*.blocks.*.from_ppn", &COUNT},
    {"decisions.*.*.blocks.*.from_ranks", &COUNT},
    {"decisions.*.*.blocks.*.rules", &LIST},
    {"decisions.*.*.blocks.*.rules.*.from_bytes", &COUNT},
    {"decisions.*.*.blocks.*.rules.*.algorithm", &TEXT},
    {"collectives", &LIST},
    {"collectives.*.name", &TEXT},
    {"collectives.*.timings", &COUNT},
    {"collectives.*.errors", &OBJECT},
    {"collectives.*.errors.*", &AMOUNT},
    {"collectives.*.left_out", &LIST},
    {"collectives.*.left_out.*.algorithm", &TEXT},
    {"collectives.*.left_out.*.reason", &TEXT},
    {"collectives.*.candidates", &LIST},
    {"collectives.*.candidates.*.algorithm", &TEXT},
    {"collectives.*.candidates.*.target", &TEXT},
    {"collectives.*.sizes", &LIST},
    {"collectives.*.sizes.*", &COUNT},
    {"collectives.*.layouts", &LIST},
    {"collectives.*.layouts.*.nodes", &COUNT},
    {"collectives.*.layouts.*.ppn", &COUNT},
    {"collectives.*.layouts.*.measured", &LIST},
    {"collectives.*.layouts.*.measured.*", &LIST},
    {"collectives.*.layouts.*.measured.*.*", &AMOUNT},
    {"collectives.*.layouts.*.predicted_us", &LIST},
    {"collectives.*.layouts.*.predicted_us.*", &LIST},
    {"collectives.*.layouts.*.predicted_us.*.*", &AMOUNT_OR_NULL},
    {"collectives.*.layouts.*.other_sizes?", &LIST},
    {"collectives.*.layouts.*.other_sizes?.*", &COUNT},
    {"collectives.*.layouts.*.other_predicted_us?.*.*", &AMOUNT_OR_NULL},
    {"collectives.*.layouts.*.reasons?.*", &LIST},
    {"collectives.*.layouts.*.reasons?.*.*.advice", &TEXT},
    {"collectives.*.layouts.*.reasons?.*.*.sizes", &LIST},
    {"files", &LIST},
    {"files.*.name", &FILE_NAME},
    {"files.*.text", &TEXT},
};

/* The way back from a value to the document, to name it in a message. */
typedef struct trail {
    const struct trail *parent;
    const char *key; /* NULL in a list */
    int index;
} trail;

static colltune_status refuse(const trail *at, const char *fault, const char *detail,
                              colltune_error *error)
{
    ct_error_set(error, " %s%s", fault, detail);
    for (; error && at; at = at->parent) {
        colltune_error rest = *error;
        if (at->key)
            ct_error_set(error, "%s%.60s%s", at->parent ? "." : "", at->key, rest.message);
        else
            ct_error_set(error, "[%d]%s", at->index, rest.message);
    }
    return COLLTUNE_ERR_INPUT;
}

static colltune_status follow(const cJSON *value, const char *path, const kind *wanted,
                              const trail *at, colltune_error *error)
{
    if (!*path)
        return wanted->test(value) ? COLLTUNE_OK
                                   : refuse(at, "must be ", wanted->description, error);
    size_t length = strcspn(path, ".");
    const char *rest = path + length + (path[length] == '.');
    if (*path == '*') {
        int index = 0;
        for (const cJSON *each = value->child; each; each = each->next)
            CT_TRY(follow(each, rest, wanted, &(trail){at, each->string, index++}, error));
        return COLLTUNE_OK;
    }
    if (!cJSON_IsObject(value))
        return refuse(at, "must be ", OBJECT.description, error);
    bool optional = path[length - 1] == '?';
    char key[32];
    snprintf(key, sizeof key, "%.*s", (int)length - optional, path);
    /* Of two members with one name, cJSON reads the first and a browser the last. */
    int found = 0;
    for (const cJSON *each = value->child; each; each = each->next) {
        if (strcmp(each->string, key) != 0)
            continue;
        if (found++)
            return refuse(&(trail){at, key, 0}, "stands twice", "", error);
        CT_TRY(follow(each, rest, wanted, &(trail){at, key, 0}, error));
    }
    return found || optional ? COLLTUNE_OK : refuse(&(trail){at, key, 0}, "is missing", "", error);
}

colltune_status ct_result_check_shape(const cJSON *result, colltune_error *error)
{
    for (size_t i = 0; i < CT_LENGTH(SHAPE); i++)
        CT_TRY(follow(result, SHAPE[i].path, SHAPE[i].kind, NULL, error));
    return COLLTUNE_OK;
}
