#include "tuner/commands/summary.h"

#include "tuner/commands/parameters.h"
#include "tuner/ruleset.h"

static char *describe(const ct_verdict *verdict, size_t rules, size_t timings)
{
    if (verdict && verdict->wrong)
        return ct_format("WRONG RESULTS under the tuning; all of its rules are withdrawn");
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
    return ct_format(timings > 0 ? "no gain: the default is kept" : "not measured");
}

static void add_collective(const ct_summary *s, colltune_collective collective, cJSON *rows)
{
    size_t rules = ct_ruleset_count_rules(ct_tuning_rules(s->tuning, collective), false);
    size_t timings = s->tuning->contests[collective].measurements.count;
    bool dealt_with = s->collectives >> collective & 1;
    bool chosen = s->collectives != CT_ALL_COLLECTIVES;
    if (rules == 0 && (!dealt_with || (timings == 0 && !chosen && !s->remark)))
        return;
    const ct_verdict *verdict = s->verdicts && dealt_with ? &s->verdicts[collective] : NULL;
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "collective", ct_collectives[collective].name);
    cJSON_AddNumberToObject(row, "rules", (double)rules);
    ct_json_add_text(row, "result",
                     dealt_with ? describe(verdict, rules, timings)
                                : ct_format("kept from before"));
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
    }
}

static void add_faults(const ct_faults *faults, cJSON *rows)
{
    for (size_t i = 0; i < faults->count; i++) {
        if (faults->items[i].kind == CT_ABSENT)
            continue;
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_call(row, &faults->items[i].call);
        ct_json_add_choice(row, &faults->items[i].choice);
        cJSON_AddStringToObject(row, "fault", ct_fault_names[faults->items[i].kind]);
    }
}

static cJSON *document_of(const ct_summary *s)
{
    const ct_site *site = s->tuning->site;
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    cJSON_AddStringToObject(document, "directory", site->directory);
    cJSON_AddNumberToObject(document, "timings", (double)site->records.measurements.count);
    ct_json_add_assumptions(document, s->tuning->table->assumptions);
    if (s->remark)
        cJSON_AddStringToObject(document, "search", s->remark);
    if (s->with_parameters)
        ct_json_add_parameters(document, &site->common.machine);
    add_faults(&site->records.faults, cJSON_AddArrayToObject(document, "faults"));
    cJSON *rows = cJSON_AddArrayToObject(document, "collectives");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        add_collective(s, each, rows);
    cJSON_AddNumberToObject(document, "rules", (double)ct_tuning_count_rules(s->tuning, false));
    cJSON_AddNumberToObject(document, "unverified_rules",
                            (double)ct_tuning_count_rules(s->tuning, true));
    if (site->adapter->switch_on && ct_tuning_count_rules(s->tuning, false) > 0)
        ct_json_add_text(document, "switch_on", site->adapter->switch_on(site->directory));
    return document;
}

static void print_advice(const ct_tuning *tuning, const char *switch_on)
{
    const ct_site *site = tuning->site;
    if (ct_tuning_count_rules(tuning, false) == 0) {
        printf("\nThere is no gain to be had from these measurements, so nothing to switch on.\n");
        return;
    }
    if (!switch_on) {
        printf("\nThe choices are in %s/" CT_TABLE_FILE
               "; colltune writes no tuning file for %s.\n",
               site->directory, site->records.mpi);
        return;
    }
    putchar('\n');
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (tuning->table->assumptions >> bit & 1)
            printf("It is safe only for programs that meet %s.\n", ct_assumption_names[bit]);
    if (ct_tuning_count_rules(tuning, true) > 0)
        printf("Rules without proof: %zu. Run colltune verify on enough nodes before you rely on "
               "them.\n",
               ct_tuning_count_rules(tuning, true));
    printf("To switch the tuning on:\n  %s ...\n", switch_on);
}

void ct_print_summary(const ct_summary *summary, bool json)
{
    static const ct_column faults[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"algorithm", "algorithm", CT_AS_CHOICE},
        {"fault", "fault", CT_AS_TEXT},
        {"nodes", "nodes", CT_AS_NUMBER},
        {"ppn", "ppn", CT_AS_NUMBER},
        {"bytes", "size", CT_AS_BYTES},
        {0},
    };
    static const ct_column results[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"rules", "rules", CT_AS_NUMBER},
        {"withdrawn", "withdrawn", CT_AS_NUMBER},
        {"unraced", "unraced", CT_AS_NUMBER},
        {"result", "against the default (95% interval)", CT_AS_TEXT},
        {0},
    };
    cJSON *document = document_of(summary);
    const ct_records *records = &summary->tuning->site->records;
    if (json) {
        ct_print_json(document);
    } else {
        printf("%s, %zu timings of collectives. %s\n", records->mpi, records->measurements.count,
               summary->remark ? summary->remark : "");
        ct_print_parameters(document);
        ct_print_table("Left out", cJSON_GetObjectItem(document, "faults"), faults);
        ct_print_table("Result", cJSON_GetObjectItem(document, "collectives"), results);
        print_advice(summary->tuning,
                     cJSON_GetStringValue(cJSON_GetObjectItem(document, "switch_on")));
    }
    cJSON_Delete(document);
}
