#include "tuner/cli/profile_summary.h"

#include "src/core/units.h"

#include <math.h>

enum { CALLS_SHOWN = 12 };

/* Groups that make a call side by side each spend their own time on it. */
static double rank_seconds(const ct_workload_entry *entry)
{
    return entry->time_s * ct_layout_ranks(entry->call.layout);
}

static int longest_first(const void *a, const void *b)
{
    return CT_COMPARE(rank_seconds(b), rank_seconds(a));
}

/* On the job's average rank. */
static double time_in(const ct_profile *profile, colltune_collective collective, double *count)
{
    double sum = 0;
    for (size_t i = 0; i < profile->workload.entries.count; i++) {
        const ct_workload_entry *entry = &profile->workload.entries.items[i];
        sum += entry->call.collective == collective ? rank_seconds(entry) : 0;
        *count += entry->call.collective == collective ? entry->count : 0;
    }
    return sum / profile->ranks;
}

static void add_collectives(cJSON *rows, const ct_profile *profile, const ct_profile *before)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        double count = 0;
        double time_s = time_in(profile, each, &count);
        double before_s = before ? time_in(before, each, &(double){0}) : NAN;
        if (count == 0)
            continue;
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "collective", ct_collectives[each].name);
        cJSON_AddNumberToObject(row, "count", round(count));
        ct_json_add_figure(row, "time_us", 1e6 * time_s);
        ct_json_add_figure(row, "share", time_s / profile->run_s);
        ct_json_add_figure(row, "before_us", 1e6 * before_s);
        ct_json_add_figure(row, "speedup", before_s / time_s);
    }
}

static void add_costliest(cJSON *rows, const ct_profile *profile)
{
    CT_LIST(ct_workload_entry) entries = {0};
    for (size_t i = 0; i < profile->workload.entries.count; i++)
        CT_APPEND(entries, profile->workload.entries.items[i]);
    CT_SORT(entries, longest_first);
    for (size_t i = 0; i < entries.count && i < CALLS_SHOWN; i++) {
        const ct_workload_entry *entry = &entries.items[i];
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_call(row, &entry->call);
        cJSON_AddNumberToObject(row, "count", round(1e3 * entry->count) / 1e3);
        ct_json_add_figure(row, "each_us", 1e6 * entry->time_s / entry->count);
        ct_json_add_figure(row, "share", rank_seconds(entry) / profile->ranks / profile->run_s);
    }
    free(entries.items);
}

cJSON *ct_profile_summary(const ct_profile *profile, const ct_profile *before, const char *path)
{
    cJSON *document = ct_profile_heading(profile);
    cJSON_DeleteItemFromObject(document, "format");
    cJSON_DeleteItemFromObject(document, "version");
    cJSON_AddStringToObject(document, "workload", path);
    ct_json_add_figure(document, "most_saved_share", profile->most_saved_s / profile->run_s);
    if (before) {
        cJSON *earlier = ct_profile_heading(before);
        cJSON_AddItemToObject(document, "before_split",
                              cJSON_DetachItemFromObject(earlier, "split"));
        cJSON_Delete(earlier);
        ct_json_add_figure(document, "before_run_us", 1e6 * before->run_s);
        ct_json_add_figure(document, "before_collective_us", 1e6 * before->collective_s);
    }
    add_collectives(cJSON_AddArrayToObject(document, "collectives"), profile, before);
    add_costliest(cJSON_AddArrayToObject(document, "costliest"), profile);
    return document;
}

static double figure(const cJSON *document, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(document, key));
}

static ct_words time_at(const cJSON *document, const char *key)
{
    return ct_say_time(figure(document, key) / 1e6);
}

static void print_split(const cJSON *d)
{
    static const char *const parts[][2] = {{"computation_us", "computation"},
                                           {"point_to_point_us", "point-to-point"},
                                           {"collectives_us", "collectives"},
                                           {"waiting_us", "waiting for late ranks"}};
    static const ct_column columns[] = {
        {"part", "part", CT_AS_TEXT},
        {"time_us", "time", CT_AS_MICROSECONDS},
        {"share", "of the run", CT_AS_PERCENT},
        {"before_us", "before", CT_AS_MICROSECONDS},
        {0},
    };
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < CT_LENGTH(parts); i++) {
        double time_us = figure(cJSON_GetObjectItem(d, "split"), parts[i][0]);
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "part", parts[i][1]);
        ct_json_add_figure(row, "time_us", time_us);
        ct_json_add_figure(row, "share", time_us / fmax(1, figure(d, "run_us")));
        ct_json_add_figure(row, "before_us",
                           figure(cJSON_GetObjectItem(d, "before_split"), parts[i][0]));
    }
    ct_print_table("Where the average rank's time went", rows, columns);
    cJSON_Delete(rows);
}

static void print_totals(const cJSON *d)
{
    bool selector = cJSON_IsTrue(cJSON_GetObjectItem(d, "selector"));
    printf("\nThe run took %s on %.0f ranks%s.\n", time_at(d, "run_us").text, figure(d, "ranks"),
           selector ? ", with the selector" : "");
    if (cJSON_HasObjectItem(d, "before_run_us"))
        printf("Before, it took %s.\n", time_at(d, "before_run_us").text);
    print_split(d);
    printf(
        "\n%s could save at most %s, or %.1f%% of the run, if the collectives took no time at all.\n",
        selector ? "More tuning" : "Tuning", time_at(d, "most_saved_us").text,
        100 * figure(d, "most_saved_share"));
    if (figure(d, "unlisted_us") > 0.01 * figure(d, "collective_us"))
        printf("%s went to collectives that are not listed, such as on intercommunicators.\n",
               time_at(d, "unlisted_us").text);
    if (figure(d, "size_error") > 0)
        printf("There were so many sizes that those within %.2g%% of each other were merged.\n",
               fmin(99, 100 * figure(d, "size_error")));
}

void ct_print_profile_summary(const cJSON *document)
{
    static const ct_column collectives[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"count", "calls", CT_AS_NUMBER},
        {"time_us", "time", CT_AS_MICROSECONDS},
        {"share", "of the run", CT_AS_PERCENT},
        {"before_us", "before", CT_AS_MICROSECONDS},
        {"speedup", "speed-up", CT_AS_NUMBER},
        {0},
    };
    static const ct_column calls[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"nodes", "nodes", CT_AS_NUMBER},
        {"ppn", "ppn", CT_AS_NUMBER},
        {"bytes", "size", CT_AS_BYTES},
        {"count", "calls", CT_AS_NUMBER},
        {"each_us", "each", CT_AS_MICROSECONDS},
        {"share", "of the run", CT_AS_PERCENT},
        {0},
    };
    print_totals(document);
    ct_print_table("By collective, with the wait for other ranks",
                   cJSON_GetObjectItem(document, "collectives"), collectives);
    ct_print_table("The costliest calls", cJSON_GetObjectItem(document, "costliest"), calls);
    puts("\nConditions of --assume, in this run");
    for (const cJSON *a = cJSON_GetObjectItem(document, "assumptions")->child; a; a = a->next)
        printf("  %-17s%s\n", a->string, a->valuestring);
    printf("\nWrote %s\n", cJSON_GetStringValue(cJSON_GetObjectItem(document, "workload")));
}
