#include "src/core/units.h"

#include "src/core/call.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static const double MAX_DURATION_S = 1e9;

/* Returns what follows the number and any spaces, or NULL if the text starts with none. */
static const char *leading_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    bool decimal = strspn(text, " +-.0123456789eE") >= (size_t)(end - text);
    return end != text && decimal && isfinite(*number) ? end + strspn(end, " ") : NULL;
}

bool ct_parse_number(const char *text, double *number)
{
    const char *rest = leading_number(text, number);
    return rest && !*rest;
}

bool ct_could_group_thousands(const char *text)
{
    size_t before = strspn(text, DIGITS);
    return before >= 1 && before <= 3 && text[0] != '0' && text[before] &&
           strchr(".,", text[before]) && strspn(text + before + 1, DIGITS) == 3 &&
           !strpbrk(text, "eE");
}

static colltune_status check_ungrouped(const char *text, colltune_error *error)
{
    bool has_unit = text[strspn(text, DIGITS "., ")];
    return ct_could_group_thousands(text) && !has_unit
               ? CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "\"%s\" is ambiguous; write it with digits only", text)
               : COLLTUNE_OK;
}

colltune_status ct_parse_int(const char *text, int least, int most, int *value,
                             colltune_error *error)
{
    CT_TRY(check_ungrouped(text, error));
    double number = 0;
    if (!ct_parse_number(text, &number) || number != floor(number) || number < least ||
        number > most)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is not a whole number from %d to %d",
                       text, least, most);
    *value = (int)number;
    return COLLTUNE_OK;
}

colltune_status ct_parse_bytes(const char *text, uint64_t *bytes, colltune_error *error)
{
    static const char prefixes[] = "KMGT";
    CT_TRY(check_ungrouped(text, error));
    double number = 0;
    const char *unit = leading_number(text, &number);
    const char *prefix = unit && *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        number = ldexp(number, 10 * (int)(prefix - prefixes + 1));
        unit += strncasecmp(unit + 1, "ib", 2) == 0 ? 2 : 1;
    }
    if (!unit || (*unit && strcasecmp(unit, "b") != 0) || number < 0 || number != floor(number))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is not a size such as 4096, 256K or 4M",
                       text);
    if (number > (double)CT_MAX_BYTES)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s will not fit in memory; the limit is %s",
                       text, ct_say_bytes((double)CT_MAX_BYTES).text);
    *bytes = (uint64_t)number;
    return COLLTUNE_OK;
}

static double unit_in_seconds(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    for (size_t i = 0; i < CT_LENGTH(units); i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return units[i].seconds;
    return 0;
}

colltune_status ct_parse_duration(const char *text, double *seconds, colltune_error *error)
{
    double number = 0;
    const char *rest = leading_number(text, &number);
    double total = rest ? number * (*rest == ':' ? 1 : unit_in_seconds(rest)) : 0;
    for (int part = 0; rest && *rest == ':'; part++) {
        rest = leading_number(rest + 1, &number);
        bool fits = rest && (!*rest || *rest == ':') && part < 2 && number >= 0 && number < 60;
        total = fits ? 60 * total + number : NAN;
    }
    if (!(total > 0 && total <= MAX_DURATION_S))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is not a duration such as 30s, 5m or 1h",
                       text);
    *seconds = total;
    return COLLTUNE_OK;
}

colltune_status ct_parse_collective(const char *name, colltune_collective *collective,
                                    colltune_error *error)
{
    if (colltune_collective_find(name, collective))
        return COLLTUNE_OK;
    char known[256] = "";
    for (size_t i = 0, used = 0; i < CT_BLOCKING_COUNT; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 ct_collectives[i].name);
    return CT_FAIL(
        error, COLLTUNE_ERR_INPUT,
        "unknown collective \"%s\"; the collectives are %s, and each with an i in front for its non-blocking form",
        name, known);
}

ct_words ct_say_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < CT_LENGTH(units); unit++)
        bytes /= 1024;
    ct_words words;
    snprintf(words.text, sizeof words.text, "%.4g %s", bytes, units[unit]);
    return words;
}

ct_words ct_say_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds != 0 && fabs(seconds) < 0.9995 && unit + 1 < CT_LENGTH(units); unit++)
        seconds *= 1000;
    ct_words words;
    snprintf(words.text, sizeof words.text, seconds < 999 ? "%.3g %s" : "%.0f %s", seconds,
             units[unit]);
    return words;
}

ct_words ct_say_choice(const colltune_choice *choice)
{
    ct_words words;
    size_t size = sizeof words.text;
    size_t used = (size_t)snprintf(words.text, size, "%s", choice->algorithm);
    if (choice->segment_bytes)
        used += (size_t)snprintf(words.text + used, size - used, ", %.12s segments",
                                 ct_say_bytes(choice->segment_bytes).text);
    if (choice->fanout)
        used += (size_t)snprintf(words.text + used, size - used, ", fan-out %d", choice->fanout);
    if (choice->radix)
        snprintf(words.text + used, size - used, ", radix %d", choice->radix);
    return words;
}

ct_words ct_say_call(const colltune_call *call)
{
    ct_words words;
    snprintf(words.text, sizeof words.text, "%s of %.12s on %d x %d ranks",
             ct_collectives[call->collective].name, ct_say_bytes((double)call->bytes).text,
             call->layout.nodes, call->layout.ppn);
    return words;
}
