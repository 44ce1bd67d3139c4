#include "tuner/publish/gains.h"

#include "src/core/units.h"
#include "tuner/publish/output.h"

#include <math.h>

void ct_json_add_races(cJSON *row, const ct_summary *summary, colltune_target target,
                       colltune_collective collective)
{
    const ct_verdicts *verdicts = summary->verdicts;
    cJSON *rows = cJSON_AddArrayToObject(row, "races");
    ct_race_set whole = {0};
    for (size_t i = 0; i < verdicts->races.count; i++) {
        const ct_race *race = &verdicts->races.items[i];
        if (race->call.collective != collective ||
            ct_find_race(verdicts, summary->tuning, target, &race->call) != race)
            continue;
        cJSON *entry = ct_json_append_object(rows);
        ct_json_add_place(entry, race->call.layout, race->call.bytes);
        ct_json_add_choice(entry, &race->choice);
        ct_json_add_figure(entry, "default_us", 1e6 * ct_race_time_s(race, CT_DEFAULT_SIDE));
        ct_json_add_figure(entry, "tuned_us", 1e6 * ct_race_time_s(race, CT_TUNED_SIDE));
        if (ct_layout_compare(race->call.layout, verdicts->allocation) == 0)
            CT_APPEND(whole, race);
    }
    if (whole.count > 0)
        ct_json_add_figure(row, "gain_on_all_ranks", ct_gain_of(&whole).mean);
    free(whole.items);
}

typedef struct {
    double default_s, tuned_s;
    double raced_s; /* the part of the default's time whose gain was measured */
} outlook;

static void add_entry(const ct_summary *s, colltune_target target, const ct_workload_entry *entry,
                      outlook *total)
{
    const ct_candidates *candidates = &s->tuning->candidates[entry->call.collective];
    if (!candidates->model)
        return;
    colltune_call call = ct_call_probed(&entry->call);
    const colltune_choice *choice =
        &ct_ruleset_lookup(ct_tuning_rules(s->tuning, target, call.collective), &entry->call)
             ->choice;
    const ct_race *race = ct_find_race(s->verdicts, s->tuning, target, &call);
    race = race && ct_choice_compare(&race->choice, choice) == 0 ? race : NULL;
    const ct_candidate *untuned = candidates->list.items;
    const ct_candidate *chosen = ct_candidates_find(candidates, choice);
    const ct_candidate *sides[CT_SIDE_COUNT] = {untuned, chosen ? chosen : untuned};
    double times_s[CT_SIDE_COUNT];
    for (ct_side side = 0; side < CT_SIDE_COUNT; side++)
        times_s[side] = ct_application_calls(&candidates->site->application, entry) *
                        (race ? ct_race_time_s(race, side)
                              : exp(ct_candidates_predict(candidates, sides[side], &call).mean));
    total->default_s += times_s[CT_DEFAULT_SIDE];
    total->tuned_s += times_s[CT_TUNED_SIDE];
    total->raced_s += race ? times_s[CT_DEFAULT_SIDE] : 0;
}

void ct_json_add_application(cJSON *object, const ct_summary *summary, colltune_target target)
{
    const ct_application *application = &summary->tuning->site->application;
    outlook total = {0};
    for (size_t i = 0; i < application->workload.entries.count; i++)
        add_entry(summary, target, &application->workload.entries.items[i], &total);
    if (total.tuned_s <= 0)
        return;
    cJSON *own = cJSON_AddObjectToObject(object, "application");
    ct_json_add_figure(own, "default_s", total.default_s);
    ct_json_add_figure(own, "tuned_s", total.tuned_s);
    ct_json_add_figure(own, "gain", total.default_s / total.tuned_s);
    ct_json_add_figure(own, "raced_share", total.raced_s / total.default_s);
    ct_json_add_figure(own, "profiled_s",
                       application->profiled_s > 0 ? application->profiled_s : NAN);
}

void ct_print_application(const cJSON *object)
{
    const cJSON *own = cJSON_GetObjectItem(object, "application");
    if (!own)
        return;
    double default_s = cJSON_GetNumberValue(cJSON_GetObjectItem(own, "default_s"));
    double tuned_s = cJSON_GetNumberValue(cJSON_GetObjectItem(own, "tuned_s"));
    double profiled_s = cJSON_GetNumberValue(cJSON_GetObjectItem(own, "profiled_s"));
    printf("For the application: its collectives' work goes from %s to %s for each rank, %.2fx.\n"
           "  Races cover %.0f%% of that time, and the models the rest.\n",
           ct_say_time(default_s).text, ct_say_time(tuned_s).text, default_s / tuned_s,
           100 * cJSON_GetNumberValue(cJSON_GetObjectItem(own, "raced_share")));
    if (!isnan(profiled_s))
        printf("  The profiled run spent %s in them, which includes waiting for late ranks.\n",
               ct_say_time(profiled_s).text);
}
