#include "db/dashboard/figures.h"

#include "src/core/lines.h"
#include "src/core/memory.h"
#include "src/core/units.h"

#include <math.h>
#include <string.h>

const ct_figure ct_figures[] = {
    {"latency_us", NULL, false, "latency_seconds", "Ping-pong latency", 1e-6},
    {"bandwidth_mb_per_s", NULL, true, "bandwidth_bytes_per_second", "Ping-pong bandwidth", 1e6},
    {"library_overall_gain", "library", true, "library_overall_gain_ratio",
     "The rules file's proved gain over all calls", 1},
    {"library_gain", "library", true, "library_gain_ratio",
     "The rules file's proved gain on tuned calls", 1},
    {"selector_overall_gain", "selector", true, "selector_overall_gain_ratio",
     "The selector's proved gain over all calls", 1},
    {"selector_gain", "selector", true, "selector_gain_ratio",
     "The selector's proved gain on tuned calls", 1},
    {0},
};

const ct_figure *ct_figure_named(const char *key)
{
    for (const ct_figure *figure = ct_figures; figure->key; figure++)
        if (strcmp(figure->key, key) == 0)
            return figure;
    return NULL;
}

static bool has_tried(const cJSON *result, const char *target)
{
    for (const cJSON *each = ct_member(result, "collectives")->child; each; each = each->next)
        if (ct_find_row(ct_member(each, "candidates"), "target", target))
            return true;
    return false;
}

double ct_figure_value(const ct_figure *figure, const cJSON *result)
{
    const cJSON *headline = ct_member(result, "headline");
    double value = ct_member_number(headline, figure->key);
    if (value > 0)
        return value;
    if (!figure->target || !has_tried(result, figure->target))
        return NAN;
    /* An early result may have proved a gain and yet lack the overall one. */
    char *key = ct_format("%s_gain", figure->target);
    bool has_proved = ct_member_number(headline, key) > 0;
    free(key);
    return has_proved ? NAN : 1;
}

static uint64_t digest_of(const char *text)
{
    return ct_text_digest(0, text, strchr(text, '\0'));
}

/* A gain is a mean over calls, so it depends on which were in scope. Their order does not count. */
static char *scope_of(const cJSON *result, const char *target, uint64_t *names)
{
    const cJSON *headline = ct_member(result, "headline");
    const cJSON *collectives = ct_member(result, "collectives");
    double largest = 0;
    for (const cJSON *each = collectives->child; each; each = each->next) {
        *names += digest_of(ct_member_text(each, "name"));
        for (const cJSON *size = ct_member(each, "sizes")->child; size; size = size->next)
            largest = fmax(largest, size->valuedouble);
    }
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    int count = cJSON_GetArraySize(collectives);
    fprintf(out, "%.0f x %.0f ranks, %d collective%s up to %s", ct_member_number(headline, "nodes"),
            ct_member_number(headline, "ppn"), count, count == 1 ? "" : "s",
            ct_say_bytes(largest).text);
    count = cJSON_GetArraySize(ct_member(result, "assumptions"));
    if (count > 0)
        fprintf(out, ", %d assumption%s", count, count == 1 ? "" : "s");
    for (const cJSON *each = ct_member(result, "assumptions")->child; each; each = each->next)
        *names += digest_of(each->valuestring);
    if (ct_member(ct_member(ct_member(result, "verification"), target), "application"))
        fputs(", for a workload", out);
    if (!ct_find_row(ct_member(result, "provenance"), "source", "probe"))
        fputs(", recorded or imported", out);
    fclose(out);
    return text;
}

ct_setup ct_figure_setup(const ct_figure *figure, const cJSON *result)
{
    uint64_t names = 0;
    char *text = figure->target
                     ? scope_of(result, figure->target, &names)
                     : ct_format("%s", ct_member_text(ct_member(result, "headline"), "path"));
    return (ct_setup){text, (int64_t)((names + digest_of(text)) >> 1)};
}

/* What a minor upgrade changes is worth a flag. Major releases are often installed side by side. */
char *ct_mpi_major(const char *mpi)
{
    size_t family = strcspn(mpi, "0123456789");
    return ct_format("%.*s", (int)(family + strcspn(mpi + family, ".")), mpi);
}
