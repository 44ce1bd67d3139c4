#include "tuner/publish/summary.h"

#include "db/result/page.h"
#include "src/core/lines.h"
#include "src/table/ruleset.h"
#include "tuner/publish/faults.h"
#include "tuner/publish/gains.h"
#include "tuner/publish/parameters.h"

#include <string.h>

enum { LINE_WIDTH = 90 };

#define DEFAULT_KEPT "no gain: the default is kept"

static char *describe(const ct_verdict *verdict, size_t rules, bool timed)
{
    if (verdict && verdict->wrong)
        return ct_format(
            "WRONG RESULTS, a crash or a hang under the tuning; all of its rules are withdrawn");
    if (verdict && verdict->calls > 0)
        return ct_format(verdict->gain.low > 1
                             ? "%.2fx faster (%.2f to %.2f) in %zu tuned call%s"
                             : "%.2fx (%.2f to %.2f) in %zu tuned call%s: no clear gain",
                         verdict->gain.mean, verdict->gain.low, verdict->gain.high, verdict->calls,
                         verdict->calls == 1 ? "" : "s");
    if (rules > 0)
        return ct_format(verdict ? "not raced this time" : "not verified");
    if (verdict && verdict->withdrawn > 0)
        return ct_format("no gain: none held in fresh runs");
    if (verdict && verdict->unraced > 0)
        return ct_format("no gain proved: the budget was too short to verify");
    return ct_format(timed ? DEFAULT_KEPT : "not measured");
}

static bool has_algorithms(const ct_catalog *catalog, colltune_target target,
                           colltune_collective collective)
{
    for (const ct_algorithm *each = catalog->items; each < catalog->items + catalog->count; each++)
        if (each->collective == collective && each->target == target &&
            strcmp(each->name, CT_DEFAULT) != 0)
            return true;
    return false;
}

static void add_collective(const ct_summary *s, colltune_target target,
                           colltune_collective collective, cJSON *rows)
{
    size_t rules = ct_ruleset_count_rules(ct_tuning_rules(s->tuning, target, collective), false);
    bool dealt_with = s->collectives >> collective & 1;
    bool timed = dealt_with && ct_candidates_has_timed(&s->tuning->candidates[collective], target);
    bool was_asked_for =
        dealt_with && s->verdicts && s->remark && target == COLLTUNE_TARGET_LIBRARY;
    if ((rules == 0 && !timed && !was_asked_for) ||
        !has_algorithms(&s->tuning->site->catalog, target, collective))
        return;
    const ct_verdict *verdict =
        s->verdicts && dealt_with ? &s->verdicts->of[target][collective] : NULL;
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "collective", ct_collectives[collective].name);
    cJSON_AddNumberToObject(row, "rules", (double)rules);
    ct_json_add_text(row, "result",
                     dealt_with ? describe(verdict, rules, timed) : ct_format("kept from before"));
    if (!verdict)
        return;
    cJSON_AddNumberToObject(row, "withdrawn", (double)verdict->withdrawn);
    cJSON_AddNumberToObject(row, "unraced", (double)verdict->unraced);
    cJSON_AddNumberToObject(row, "harmed_calls", (double)verdict->harmed);
    cJSON_AddNumberToObject(row, "calls", (double)verdict->calls);
    if (verdict->calls > 0) {
        ct_json_add_figure(row, "gain", verdict->gain.mean);
        ct_json_add_figure(row, "gain_low", verdict->gain.low);
        ct_json_add_figure(row, "gain_high", verdict->gain.high);
        ct_json_add_races(row, s, target, collective);
    }
}

static char *run_command(const char *directory)
{
    char *word = ct_shell_word(directory);
    char *command = ct_format("colltune run --dir %s -- mpirun", word);
    free(word);
    return command;
}

static void add_target(const ct_summary *s, colltune_target target, cJSON *object)
{
    const ct_site *site = s->tuning->site;
    cJSON *rows = cJSON_AddArrayToObject(object, "collectives");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        add_collective(s, target, each, rows);
    size_t rules = ct_tuning_count_rules(s->tuning, target, false);
    cJSON_AddNumberToObject(object, "rules", (double)rules);
    cJSON_AddNumberToObject(object, "unverified_rules",
                            (double)ct_tuning_count_rules(s->tuning, target, true));
    ct_json_add_application(object, s, target);
    if (rules > 0 && target == COLLTUNE_TARGET_SELECTOR)
        ct_json_add_text(object, "switch_on", run_command(site->directory));
    else if (rules > 0 && site->adapter->switch_on)
        ct_json_add_text(object, "switch_on",
                         site->adapter->switch_on(site->records.mpi, site->directory));
}

static void add_warnings(const ct_facts *facts, cJSON *warnings)
{
    char *text = ct_format("%s\n%s", ct_fact_text(facts, CT_FACT_WARNINGS),
                           ct_fact_text(facts, CT_FACT_CAVEATS));
    ct_lines lines = ct_lines_of("warnings", text);
    for (char *line; (line = ct_lines_next(&lines));)
        if (*line)
            ct_json_append_text(warnings, line);
    free(text);
}

cJSON *ct_summary_document(const ct_summary *s)
{
    const ct_site *site = s->tuning->site;
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    cJSON_AddStringToObject(document, "directory", site->directory);
    cJSON_AddNumberToObject(document, "timings", (double)site->records.measurements.count);
    ct_json_add_assumptions(document, s->tuning->table->assumptions);
    if (s->remark)
        cJSON_AddStringToObject(document, "search", s->remark);
    add_warnings(&site->records.facts, cJSON_AddArrayToObject(document, "warnings"));
    if (s->with_parameters)
        ct_json_add_parameters(document, &site->common.machine);
    ct_json_add_faults(document, &site->records.faults);
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        add_target(s, target, cJSON_AddObjectToObject(document, ct_target_names[target]));
    return document;
}

static void print_advice(const ct_tuning *tuning, colltune_target target, const char *switch_on)
{
    const ct_site *site = tuning->site;
    size_t unverified = ct_tuning_count_rules(tuning, target, true);
    if (ct_tuning_count_rules(tuning, target, false) == 0) {
        printf("These measurements show no gain, so there is nothing to switch on.\n");
        return;
    }
    if (!switch_on) {
        printf("The choices are in %s/" CT_TABLE_FILE "; colltune writes no tuning file for %s.\n",
               site->directory, site->records.mpi);
        return;
    }
    for (int bit = 0; target == COLLTUNE_TARGET_LIBRARY && bit < CT_ASSUMPTION_COUNT; bit++)
        if (tuning->table->assumptions >> bit & 1)
            printf("It is safe only for programs that meet %s.\n", ct_assumption_names[bit]);
    if (unverified > 0)
        printf(
            "Rules without proof: %zu. Run colltune verify on enough nodes before you rely on them.\n",
            unverified);
    printf("To switch it on: %s ...\n", switch_on);
}

/* Collectives for which no rule was even tried share a few lines below the table. */
static void print_results(const char *title, const cJSON *rows, const ct_column *columns)
{
    cJSON *tried = cJSON_CreateArray();
    cJSON *kept = cJSON_CreateArray();
    for (cJSON *row = rows->child; row; row = row->next)
        cJSON_AddItemReferenceToArray(
            strcmp(ct_member_text(row, "result"), DEFAULT_KEPT) == 0 ? kept : tried, row);
    ct_print_table(title, tried, columns);
    if (kept->child && !tried->child)
        printf("\n%s\n", title);
    int column = kept->child ? printf("  " DEFAULT_KEPT " for") : 0;
    for (const cJSON *row = kept->child; row; row = row->next) {
        const char *name = ct_member_text(row, "collective");
        if (column + (int)strlen(name) > LINE_WIDTH)
            column = printf("\n   ");
        column += printf(" %s%s", name, row->next ? "," : "\n");
    }
    cJSON_Delete(kept);
    cJSON_Delete(tried);
}

static void print_target(const ct_tuning *tuning, colltune_target target, const cJSON *object)
{
    static const char *const titles[] = {"With the MPI's own algorithms", "With the selector"};
    static const ct_column results[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"rules", "rules", CT_AS_NUMBER},
        {"withdrawn", "withdrawn", CT_AS_NUMBER},
        {"unraced", "unraced", CT_AS_NUMBER},
        {"gain_on_all_ranks", "on all ranks", CT_AS_FACTOR},
        {"result", "against the default (95% interval)", CT_AS_TEXT},
        {0},
    };
    const cJSON *rows = cJSON_GetObjectItem(object, "collectives");
    print_results(titles[target], rows, results);
    if (rows->child)
        ct_print_application(object);
    if (rows->child || target == COLLTUNE_TARGET_LIBRARY)
        print_advice(tuning, target,
                     cJSON_GetStringValue(cJSON_GetObjectItem(object, "switch_on")));
}

static void print_faults(const cJSON *document, const char *directory)
{
    ct_print_faults("Left out", document);
    if (cJSON_GetArraySize(ct_member(document, "faults")) == 0)
        return;
    char *word = ct_shell_word(directory);
    printf("Once the cause is mended: colltune faults --lift --dir %s\n", word);
    free(word);
}

void ct_print_summary(const ct_summary *summary, bool json)
{
    cJSON *document = ct_summary_document(summary);
    const ct_site *site = summary->tuning->site;
    const ct_records *records = &site->records;
    if (!summary->changed_nothing)
        ct_json_add_text(document, "report", ct_format("%s/" CT_REPORT_FILE, site->directory));
    if (json) {
        ct_print_json(document);
    } else {
        printf("%s, %zu timings of collectives. %s\n", records->mpi, records->measurements.count,
               summary->remark ? summary->remark : "");
        for (const cJSON *each = cJSON_GetObjectItem(document, "warnings")->child; each;
             each = each->next)
            printf("Warning: %s\n", each->valuestring);
        ct_print_parameters(document);
        print_faults(document, site->directory);
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
            print_target(summary->tuning, target,
                         cJSON_GetObjectItem(document, ct_target_names[target]));
        if (!summary->changed_nothing)
            printf("\nThe report is %s\n", cJSON_GetObjectItem(document, "report")->valuestring);
    }
    cJSON_Delete(document);
}
