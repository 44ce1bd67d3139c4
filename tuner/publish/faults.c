#include "tuner/publish/faults.h"

#include "tuner/publish/output.h"

static const ct_column COLUMNS[] = {
    {"collective", "collective", CT_AS_TEXT},
    {"algorithm", "algorithm", CT_AS_CHOICE},
    {"fault", "fault", CT_AS_TEXT},
    {"trial", "trial", CT_AS_TEXT},
    {"ranks", "ranks", CT_AS_NUMBER},
    {"nodes", "nodes", CT_AS_NUMBER},
    {"ppn", "ppn", CT_AS_NUMBER},
    {"bytes", "size", CT_AS_BYTES},
    {0},
};

void ct_json_add_faults(cJSON *document, const ct_faults *faults)
{
    cJSON *rows = cJSON_AddArrayToObject(document, "faults");
    for (size_t i = 0; i < faults->count; i++) {
        if (faults->items[i].kind == CT_ABSENT)
            continue;
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_call(row, &faults->items[i].call);
        ct_json_add_choice(row, &faults->items[i].choice);
        cJSON_AddStringToObject(row, "fault", ct_fault_names[faults->items[i].kind]);
    }
}

void ct_json_add_failed_trials(cJSON *document, const ct_trial_outcomes *outcomes)
{
    cJSON *rows = cJSON_AddArrayToObject(document, "failed_trials");
    for (size_t i = 0; i < outcomes->count; i++) {
        const ct_trial_outcome *outcome = &outcomes->items[i];
        if (outcome->passed)
            continue;
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "collective", ct_collectives[outcome->collective].name);
        ct_json_add_choice(row, &outcome->choice);
        cJSON_AddStringToObject(row, "trial", outcome->trial);
        cJSON_AddNumberToObject(row, "ranks", outcome->ranks);
        cJSON_AddStringToObject(row, "fault", ct_fault_names[outcome->kind]);
    }
}

void ct_print_faults(const char *title, const cJSON *document)
{
    ct_print_table(title, ct_member(document, "faults"), COLUMNS);
}

void ct_print_failed_trials(const char *title, const cJSON *document)
{
    ct_print_table(title, ct_member(document, "failed_trials"), COLUMNS);
}
