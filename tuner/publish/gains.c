#include "tuner/publish/gains.h"

#include "src/core/units.h"
#include "tuner/decide/advice.h"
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

enum { COSTLIEST_CALLS = 5 };

/* Of all calls like one. */
typedef struct {
    colltune_call call;
    double default_s, tuned_s;
    double raced_s; /* the part of the default's time whose gain was measured */
} outlook;

static const colltune_choice *choice_for(const ct_tuning *tuning, colltune_target target,
                                         const colltune_call *call)
{
    return &ct_ruleset_lookup(ct_tuning_rules(tuning, target, call->collective), call)->choice;
}

static outlook outlook_of(const ct_tuning *tuning, colltune_target target,
                          const ct_workload_entry *entry)
{
    const ct_candidates *candidates = &tuning->candidates[entry->call.collective];
    colltune_call call = ct_call_probed(&entry->call);
    const colltune_choice *choice = choice_for(tuning, target, &entry->call);
    const ct_comparison *c = ct_proofs_find(&tuning->site->proofs, &call, choice);
    double calls = ct_application_calls(&tuning->site->application, entry);
    if (c->pairs) {
        double default_s = calls * c->default_s;
        return (outlook){entry->call, default_s, default_s * exp(-c->latest_gain), default_s};
    }
    const ct_candidate *chosen = ct_candidates_find(candidates, choice);
    return (outlook){entry->call,
                     calls *
                         exp(ct_candidates_predict(candidates, candidates->list.items, &call).mean),
                     calls * exp(ct_candidates_predict(candidates, chosen, &call).mean), 0};
}

static int by_falling_cost(const void *a, const void *b)
{
    const outlook *left = a;
    const outlook *right = b;
    int order = CT_COMPARE(right->default_s, left->default_s);
    return order ? order : ct_call_compare(&left->call, &right->call);
}

static void add_costly_call(cJSON *row, const ct_tuning *tuning, colltune_target target,
                            const outlook *each, double total_s)
{
    const colltune_choice *choice = choice_for(tuning, target, &each->call);
    colltune_call call = ct_call_probed(&each->call);
    ct_json_add_call(row, &each->call);
    ct_json_add_choice(row, choice);
    ct_json_add_figure(row, "share", each->default_s / total_s);
    ct_json_add_figure(row, "gain", each->default_s / each->tuned_s);
    if (!ct_choice_is_default(choice) ||
        !ct_has_reasons_on(tuning, target, call.collective, call.layout))
        return;
    ct_reason overall = ct_reason_for_collective(tuning, target, call.collective);
    ct_reason reason = ct_reason_for(tuning, target, &call, &overall);
    ct_json_add_text(row, "advice", ct_say_reason(tuning->site, &reason));
}

/* The probes' times can exceed what the run itself had to lose, as when it hides a call behind its
 * computation. */
static void add_saving(cJSON *own, const ct_application *application, double saved_s)
{
    if (application->has_split) {
        saved_s = fmin(saved_s, application->most_saved_s);
        ct_json_add_figure(own, "most_saved_s", application->most_saved_s);
        cJSON *split = cJSON_AddObjectToObject(own, "split");
        ct_json_add_figure(split, "point_to_point_s", application->split.point_to_point_s);
        ct_json_add_figure(split, "collectives_s", application->split.collectives_s);
        ct_json_add_figure(split, "waiting_s", application->split.waiting_s);
    }
    ct_json_add_figure(own, "run_s", application->run_s > 0 ? application->run_s : NAN);
    ct_json_add_figure(own, "saved_s", saved_s);
    ct_json_add_figure(own, "saved_share",
                       application->run_s > 0 ? fmin(1, saved_s / application->run_s) : NAN);
}

void ct_json_add_application(cJSON *object, const ct_tuning *tuning, colltune_target target)
{
    const ct_application *application = &tuning->site->application;
    CT_LIST(outlook) all = {0};
    outlook total = {0};
    for (size_t i = 0; i < application->workload.entries.count; i++) {
        outlook each = outlook_of(tuning, target, &application->workload.entries.items[i]);
        total.default_s += each.default_s;
        total.tuned_s += each.tuned_s;
        total.raced_s += each.raced_s;
        if (each.default_s > 0)
            CT_APPEND(all, each);
    }
    if (all.count == 0)
        return;
    cJSON *own = cJSON_AddObjectToObject(object, "application");
    ct_json_add_figure(own, "default_s", total.default_s);
    ct_json_add_figure(own, "tuned_s", total.tuned_s);
    ct_json_add_figure(own, "gain", total.default_s / total.tuned_s);
    add_saving(own, application, total.default_s - total.tuned_s);
    ct_json_add_figure(own, "raced_share", total.raced_s / total.default_s);
    ct_json_add_figure(own, "profiled_s",
                       application->profiled_s > 0 ? application->profiled_s : NAN);
    CT_SORT(all, by_falling_cost);
    cJSON *rows = cJSON_AddArrayToObject(own, "costliest");
    for (size_t i = 0; i < all.count && i < COSTLIEST_CALLS; i++)
        add_costly_call(ct_json_append_object(rows), tuning, target, &all.items[i],
                        total.default_s);
    free(all.items);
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
               ct_say_time(fmax(0, ct_member_number(own, "saved_s"))).text,
               100 * ct_member_number(own, "saved_share"));
    const cJSON *costliest = ct_member(own, "costliest")->child;
    if (ct_member(costliest, "advice"))
        printf("  Its costliest call, with %.0f%% of that work, keeps the default:\n    %s\n",
               100 * ct_member_number(costliest, "share"), ct_member_text(costliest, "advice"));
    if (!isnan(profiled_s))
        printf("  The profiled run spent %s in them, which includes waiting for late ranks.\n",
               ct_say_time(profiled_s).text);
}
