#include "tuner/cli/explain_call.h"

#include "src/core/units.h"
#include "tuner/decide/advice.h"
#include "tuner/decide/decide.h"

#include <math.h>

typedef struct {
    const ct_candidate *candidate;
    ct_estimate time;
} entry;

static int by_time(const void *a, const void *b)
{
    return CT_COMPARE(((const entry *)a)->time.mean, ((const entry *)b)->time.mean);
}

/* Algorithms that were never timed are shown too, from their formulas. */
static ct_candidates all_candidates(const ct_site *site, colltune_collective collective,
                                    unsigned assumptions)
{
    ct_candidates timed = ct_candidates_make(site, collective, assumptions, NULL);
    ct_choices untried = {0};
    for (size_t i = 0; i < site->catalog.count; i++) {
        const ct_algorithm *algorithm = &site->catalog.items[i];
        bool seen = false;
        for (size_t c = 0; c < timed.list.count; c++)
            seen |= timed.list.items[c].algorithm == algorithm;
        if (algorithm->collective == collective && !seen &&
            (algorithm->id || !site->adapter->add_files))
            CT_APPEND(untried, ct_choice_named(algorithm->name));
    }
    ct_candidates_free(&timed);
    ct_candidates candidates = ct_candidates_make(site, collective, assumptions, &untried);
    free(untried.items);
    return candidates;
}

static char *remark_on(const ct_candidates *candidates, const ct_candidate *candidate,
                       const colltune_call *call)
{
    const ct_algorithm *running = ct_algorithm_resolve(
        &candidates->site->catalog, candidate->algorithm, &candidate->choice, call);
    if (!candidate->admitted)
        return ct_say_obstacle(candidates, candidate);
    if (ct_loses_overlap(candidates, &candidate->choice, call))
        return ct_format("loses overlap");
    if (running != candidate->algorithm)
        return ct_format("falls back to %s", running->name);
    return ct_format("%s", candidate->timings == 0 ? "never timed" : "");
}

static void add_candidate(const ct_candidates *candidates, const entry *e,
                          const colltune_call *call, cJSON *row)
{
    const ct_common *common = &candidates->site->common;
    const ct_algorithm *algorithm = e->candidate->algorithm;
    const colltune_choice *choice = &e->candidate->choice;
    ct_json_add_choice(row, choice);
    if (ct_algorithm_has_formula(algorithm)) {
        ct_cost cost = ct_algorithm_cost(common->catalog, algorithm, choice, call);
        for (int term = CT_HOPS; term < CT_TERM_COUNT; term++)
            ct_json_add_figure(row, ct_term_names[term],
                               cost.terms[term] > 0 ? cost.terms[term] : NAN);
        ct_json_add_figure(row, "hockney_us",
                           1e6 * ct_machine_time_s(&common->machine, CT_HOCKNEY, &cost));
        ct_json_add_figure(row, "loggp_us",
                           1e6 * ct_machine_time_s(&common->machine, CT_LOGGP, &cost));
    }
    ct_json_add_figure(row, "refitted_us",
                       1e6 * ct_model_formula_s(candidates->model, algorithm, choice, call));
    ct_json_add_figure(row, "predicted_us", 1e6 * exp(e->time.mean));
    ct_json_add_figure(row, "doubt", sqrt(e->time.variance));
    ct_json_add_figure(row, "low_us", 1e6 * exp(e->time.mean - ct_half_interval(e->time)));
    ct_json_add_figure(row, "high_us", 1e6 * exp(e->time.mean + ct_half_interval(e->time)));
    ct_json_add_figure(row, "measured_us",
                       1e6 * ct_candidates_measured_s(candidates, choice, call));
}

static char *why_default(const ct_site *site, const colltune_table *table, colltune_target target,
                         const colltune_call *call)
{
    if (!table)
        return ct_format("there is no table yet; colltune tune writes one");
    colltune_table borrowed = *table;
    ct_tuning tuning = {site, .table = &borrowed};
    ct_candidates *candidates = &tuning.candidates[call->collective];
    *candidates = ct_candidates_make(site, call->collective, table->assumptions, NULL);
    tuning.proposed[target][call->collective] = ct_decide(candidates, target, table->max_nodes);
    ct_reason overall = ct_reason_for_collective(&tuning, target, call->collective);
    ct_reason reason = ct_reason_for(&tuning, target, call, &overall);
    tuning.table = NULL;
    ct_tuning_free(&tuning);
    return ct_say_reason(site, &reason);
}

/* The basis is that of the whole rule, and the evidence that of this very call. */
static void add_grounds(const ct_candidates *candidates, const colltune_decision *decision,
                        const colltune_call *call, cJSON *document)
{
    bool proved = decision->verified &&
                  ct_proofs_find(&candidates->site->proofs, call, &decision->choice)->pairs > 0;
    bool timed = ct_candidates_timings(candidates, &decision->choice, call, NULL) > 0;
    cJSON_AddStringToObject(document, "basis", ct_basis_names[decision->basis]);
    cJSON_AddStringToObject(document, "evidence",
                            proved  ? "proved"
                            : timed ? "timed"
                                    : "predicted");
    cJSON_AddStringToObject(
        document, "reason",
        proved               ? "its rule beat the default in fresh runs, of this call among others"
        : decision->verified ? "its rule beat the default in fresh runs of other calls"
                             : "its rule is expected to beat the default, but has no proof");
}

void ct_explain_call(const ct_site *site, const colltune_table *table, colltune_target target,
                     const colltune_call *call, cJSON *document)
{
    unsigned assumptions = table ? table->assumptions : 0;
    ct_candidates candidates = all_candidates(site, call->collective, assumptions);
    const colltune_decision *decision =
        table ? colltune_table_lookup(table, target, call) : &ct_default_decision;
    ct_json_add_call(document, call);
    ct_json_add_choice(document, &decision->choice);
    ct_json_add_text(document, "choice", ct_format("%s", ct_say_choice(&decision->choice).text));
    if (ct_choice_is_default(&decision->choice))
        ct_json_add_text(document, "reason", why_default(site, table, target, call));
    else
        add_grounds(&candidates, decision, call, document);

    CT_LIST(entry) entries = {0};
    for (size_t c = 0; c < candidates.list.count; c++) {
        const ct_candidate *candidate = &candidates.list.items[c];
        if ((c == 0 || candidate->algorithm->target == target) &&
            ct_algorithm_resolve(&site->catalog, candidate->algorithm, &candidate->choice, call))
            CT_APPEND(entries,
                      (entry){candidate, ct_candidates_predict(&candidates, candidate, call)});
    }
    CT_SORT(entries, by_time);
    cJSON *rows = cJSON_AddArrayToObject(document, "candidates");
    for (size_t i = 0; i < entries.count; i++) {
        const ct_candidate *candidate = entries.items[i].candidate;
        cJSON *row = ct_json_append_object(rows);
        add_candidate(&candidates, &entries.items[i], call, row);
        bool chosen = ct_choice_compare(&candidate->choice, &decision->choice) == 0;
        ct_json_add_text(row, "remark",
                         chosen ? ct_format("chosen") : remark_on(&candidates, candidate, call));
    }
    free(entries.items);
    ct_candidates_free(&candidates);
}

void ct_print_call(const cJSON *document, const colltune_call *call)
{
    static const ct_column times[] = {
        {"algorithm", "candidate", CT_AS_CHOICE},
        {"hockney_us", "Hockney", CT_AS_MICROSECONDS},
        {"loggp_us", "LogGP", CT_AS_MICROSECONDS},
        {"refitted_us", "refitted", CT_AS_MICROSECONDS},
        {"predicted_us", "predicted", CT_AS_MICROSECONDS},
        {"low_us", "90% from", CT_AS_MICROSECONDS},
        {"high_us", "to", CT_AS_MICROSECONDS},
        {"measured_us", "measured", CT_AS_MICROSECONDS},
        {"remark", "", CT_AS_TEXT},
        {0},
    };
    static const ct_column terms[] = {
        {"algorithm", "candidate", CT_AS_CHOICE},  {"hops", "hops", CT_AS_NUMBER},
        {"switch_levels", "levels", CT_AS_NUMBER}, {"local_hops", "local hops", CT_AS_NUMBER},
        {"messages", "messages", CT_AS_NUMBER},    {"link_bytes", "link", CT_AS_BYTES},
        {"shared_bytes", "shared", CT_AS_BYTES},   {"switch_bytes", "switched", CT_AS_BYTES},
        {"local_bytes", "local", CT_AS_BYTES},     {"reduced_bytes", "reduced", CT_AS_BYTES},
        {"copied_bytes", "copied", CT_AS_BYTES},   {0},
    };
    printf("%s gets %s", ct_say_call(call).text, ct_member_text(document, "choice"));
    if (ct_member(document, "evidence"))
        printf(" (%s)", ct_member_text(document, "evidence"));
    printf(":\n%s.\n", ct_member_text(document, "reason"));
    ct_print_table("Times", cJSON_GetObjectItem(document, "candidates"), times);
    ct_print_table("Formula terms, on the critical path",
                   cJSON_GetObjectItem(document, "candidates"), terms);
}
