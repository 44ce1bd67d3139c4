#include "tuner/publish/gains.h"

#include "src/core/units.h"
#include "tuner/publish/output.h"

#include <math.h>
#include <time.h>

void ct_json_add_samples(cJSON *row, const ct_verdict *verdict)
{
    if (verdict->samples.count == 0)
        return;
    cJSON *rows = cJSON_AddArrayToObject(row, "races");
    double latest_s = 0;
    for (size_t i = 0; i < verdict->samples.count; i++) {
        const ct_comparison *c = verdict->samples.items[i];
        cJSON *entry = ct_json_append_object(rows);
        ct_json_add_place(entry, c->call.layout, c->call.bytes);
        ct_json_add_choice(entry, &c->choice);
        ct_json_add_figure(entry, "default_us", 1e6 * c->default_s);
        ct_json_add_figure(entry, "tuned_us", 1e6 * c->default_s * exp(-c->latest_gain));
        cJSON_AddNumberToObject(entry, "pairs", c->launch_pairs);
        latest_s = fmax(latest_s, c->at_s);
    }
    if (verdict->on_all_ranks.calls > 0)
        ct_json_add_figure(row, "gain_on_all_ranks", ct_gain_of(verdict->on_all_ranks).mean);
    ct_json_add_moment(row, "raced", (time_t)latest_s);
}

typedef struct {
    double default_s, tuned_s;
    double raced_s; /* the part of the default's time whose gain was measured */
} outlook;

static void add_entry(const ct_tuning *tuning, colltune_target target,
                      const ct_workload_entry *entry, outlook *total)
{
    const ct_candidates *candidates = &tuning->candidates[entry->call.collective];
    colltune_call call = ct_call_probed(&entry->call);
    const colltune_choice *choice =
        &ct_ruleset_lookup(ct_tuning_rules(tuning, target, call.collective), &entry->call)->choice;
    const ct_comparison *c = ct_proofs_find(&tuning->site->proofs, &call, choice);
    double calls = ct_application_calls(&tuning->site->application, entry);
    double default_s =
        c->pairs ? c->default_s
                 : exp(ct_candidates_predict(candidates, candidates->list.items, &call).mean);
    total->default_s += calls * default_s;
    total->tuned_s +=
        calls *
        (c->pairs
             ? default_s * exp(-c->latest_gain)
             : exp(ct_candidates_predict(candidates, ct_candidates_find(candidates, choice), &call)
                       .mean));
    total->raced_s += c->pairs ? calls * default_s : 0;
}

void ct_json_add_application(cJSON *object, const ct_tuning *tuning, colltune_target target)
{
    const ct_application *application = &tuning->site->application;
    outlook total = {0};
    for (size_t i = 0; i < application->workload.entries.count; i++)
        add_entry(tuning, target, &application->workload.entries.items[i], &total);
    if (total.tuned_s <= 0)
        return;
    cJSON *own = cJSON_AddObjectToObject(object, "application");
    ct_json_add_figure(own, "default_s", total.default_s);
    ct_json_add_figure(own, "tuned_s", total.tuned_s);
    ct_json_add_figure(own, "gain", total.default_s / total.tuned_s);
    double saved_s = total.default_s - total.tuned_s;
    ct_json_add_figure(own, "saved_s", saved_s);
    ct_json_add_figure(own, "saved_share",
                       application->run_s > 0 ? fmin(1, saved_s / application->run_s) : NAN);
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
           "  Paired samples cover %.0f%% of that time, and the models the rest.\n",
           ct_say_time(default_s).text, ct_say_time(tuned_s).text, default_s / tuned_s,
           100 * cJSON_GetNumberValue(cJSON_GetObjectItem(own, "raced_share")));
    if (ct_member(own, "saved_share"))
        printf("  That saves %s, or %.0f%% of the profiled run.\n",
               ct_say_time(fmax(0, default_s - tuned_s)).text,
               100 * ct_member_number(own, "saved_share"));
    if (!isnan(profiled_s))
        printf("  The profiled run spent %s in them, which includes waiting for late ranks.\n",
               ct_say_time(profiled_s).text);
}
