#include "tuner/publish/summary.h"

#include "db/result/page.h"
#include "probes/protocol.h"
#include "src/core/lines.h"
#include "src/table/ruleset.h"
#include "tuner/decide/advice.h"
#include "tuner/decide/coverage.h"
#include "tuner/publish/commands.h"
#include "tuner/publish/faults.h"
#include "tuner/publish/gains.h"
#include "tuner/publish/parameters.h"

#include <math.h>
#include <string.h>

static char *describe(const ct_verdict *verdict)
{
    size_t calls = verdict->tuned.calls;
    if (calls == 0)
        return ct_format("not verified");
    ct_gain gain = ct_gain_of(verdict->tuned);
    return ct_format(gain.low > 1 ? "%.2fx faster (%.2f to %.2f) in %zu tuned call%s"
                                  : "%.2fx (%.2f to %.2f) in %zu tuned call%s: no clear gain",
                     gain.mean, gain.low, gain.high, calls, calls == 1 ? "" : "s");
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

/* A collective with rules gets a reason too, if its other calls might gain. */
static void add_reason(cJSON *row, const ct_site *site, const ct_reason *reason, size_t rules)
{
    if (rules > 0 && reason->kind != CT_NOT_MEASURED &&
        (reason->kind == CT_NO_GAIN || reason->gain < CT_HARM))
        return;
    cJSON_AddStringToObject(row, "reason", ct_reason_names[reason->kind]);
    ct_json_add_text(row, "advice", ct_say_reason(site, reason));
    if (reason->kind == CT_NOT_MEASURED && reason->needed_s > 0)
        cJSON_AddNumberToObject(row, "needed_budget_s", reason->needed_s);
    if (reason->kind == CT_NEEDS_ASSUMPTION)
        ct_json_add_assumptions(row, reason->assumptions);
    if (reason->kind != CT_NO_GAIN && reason->gain > 0)
        ct_json_add_figure(row, "possible_gain", exp(reason->gain));
}

static void add_collective(const ct_summary *s, colltune_target target,
                           colltune_collective collective, const ct_verdict *verdict, cJSON *rows)
{
    const ct_site *site = s->tuning->site;
    size_t rules = ct_ruleset_count_rules(ct_tuning_rules(s->tuning, target, collective), false);
    bool was_tried = ct_largest_campaign(&site->records, collective);
    if ((rules == 0 && !was_tried &&
         !ct_candidates_has_timed(&s->tuning->candidates[collective], target)) ||
        !has_algorithms(&site->catalog, target, collective))
        return;
    ct_setback setback = s->setbacks ? s->setbacks[target][collective] : (ct_setback){0};
    ct_reason reason = ct_reason_for_collective(s->tuning, target, collective);
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "collective", ct_collectives[collective].name);
    cJSON_AddNumberToObject(row, "rules", (double)rules);
    ct_json_add_text(
        row, "result",
        setback.wrong
            ? ct_format(
                  "WRONG RESULTS, a crash or a hang under the tuning; the rules at fault are withdrawn")
        : rules > 0 ? describe(verdict)
                    : ct_say_reason(site, &reason));
    add_reason(row, site, &reason, rules);
    if (!was_tried && verdict->tuned.calls == 0)
        return;
    cJSON_AddNumberToObject(row, "withdrawn", (double)verdict->failed_claims);
    cJSON_AddNumberToObject(row, "unraced", (double)verdict->open_claims);
    cJSON_AddNumberToObject(row, "harmed_calls", (double)setback.harmed);
    cJSON_AddNumberToObject(row, "calls", (double)verdict->tuned.calls);
    ct_json_add_gain(row, "overall_gain", verdict->overall);
    ct_json_add_gain(row, "gain", verdict->tuned);
    ct_json_add_samples(row, verdict);
}

static void add_target(const ct_summary *s, colltune_target target, cJSON *object)
{
    cJSON *rows = cJSON_AddArrayToObject(object, "collectives");
    ct_gain_sum overall = {0};
    ct_gain_sum tuned = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_verdict verdict = ct_verdict_on(s->tuning, target, each);
        add_collective(s, target, each, &verdict, rows);
        ct_gain_sum_add(&overall, verdict.overall);
        ct_gain_sum_add(&tuned, verdict.tuned);
        free(verdict.samples.items);
    }
    ct_json_add_gain(object, "overall_gain", overall);
    if (overall.calls > 0)
        cJSON_AddNumberToObject(object, "overall_calls", (double)overall.calls);
    ct_json_add_gain(object, "gain", tuned);
    cJSON_AddNumberToObject(object, "rules",
                            (double)ct_tuning_count_rules(s->tuning, target, false));
    cJSON_AddNumberToObject(object, "unverified_rules",
                            (double)ct_tuning_count_rules(s->tuning, target, true));
    ct_json_add_application(object, s->tuning, target);
    ct_json_add_commands(object, s->tuning, target);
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

/* Collectives with the same advice share a line. */
static void print_reasons(const cJSON *rows)
{
    bool any = false;
    for (const cJSON *row = rows->child; row; row = row->next) {
        const char *advice = ct_member_text(row, "advice");
        if (!*advice || ct_find_row(rows, "advice", advice) != row)
            continue;
        printf(any ? "  " : "Left at the default\n  ");
        any = true;
        for (const cJSON *same = row; same; same = same->next)
            if (strcmp(ct_member_text(same, "advice"), advice) == 0)
                printf("%s%s%s", same == row ? "" : ", ",
                       ct_member_number(same, "rules") > 0 ? "some of " : "",
                       ct_member_text(same, "collective"));
        printf("\n    %s\n", advice);
    }
}

static void print_target(const ct_tuning *tuning, colltune_target target, const cJSON *object)
{
    static const char *const titles[] = {"With the MPI's own algorithms", "With the selector"};
    static const ct_column results[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"rules", "rules", CT_AS_NUMBER},
        {"overall_gain", "overall", CT_AS_FACTOR},
        {"result", "against the default (95% interval)", CT_AS_TEXT},
        {0},
    };
    const cJSON *rows = cJSON_GetObjectItem(object, "collectives");
    char *title = !ct_member(object, "overall_gain")
                      ? ct_format("%s", titles[target])
                      : ct_format("%s: %.2fx overall (%.2f to %.2f), over %.0f calls on all ranks",
                                  titles[target], ct_member_number(object, "overall_gain"),
                                  ct_member_number(object, "overall_gain_low"),
                                  ct_member_number(object, "overall_gain_high"),
                                  ct_member_number(object, "overall_calls"));
    cJSON *tuned = cJSON_CreateArray();
    for (cJSON *row = rows->child; row; row = row->next)
        if (strcmp(ct_member_text(row, "result"), ct_member_text(row, "advice")) != 0)
            cJSON_AddItemReferenceToArray(tuned, row);
    ct_print_table(title, tuned, results);
    if (rows->child && !tuned->child)
        printf("\n%s\n", title);
    cJSON_Delete(tuned);
    free(title);
    print_reasons(rows);
    if (rows->child)
        ct_print_application(object);
    if (rows->child || target == COLLTUNE_TARGET_LIBRARY)
        ct_print_commands(object, tuning, target);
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
    if (!site->detached)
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
        if (!site->detached)
            printf("\nThe report is %s\n", cJSON_GetObjectItem(document, "report")->valuestring);
    }
    cJSON_Delete(document);
}
