#include "tuner/cli/explain_call.h"

#include "src/table/ruleset.h"
#include "tuner/cli/command.h"
#include "tuner/decide/validation.h"
#include "tuner/publish/excluded.h"
#include "tuner/publish/parameters.h"

static void add_rules(const colltune_table *table, colltune_target target,
                      colltune_collective collective, cJSON *rows)
{
    const ct_ruleset *ruleset = &table->rulesets[target][collective];
    for (size_t b = 0; b < ruleset->block_count; b++) {
        for (size_t r = 0; r < ruleset->blocks[b].rule_count; r++) {
            const colltune_decision *decision = &ruleset->blocks[b].rules[r].decision;
            if (ct_choice_is_default(&decision->choice))
                continue;
            ct_region region = ct_rule_region(ruleset, b, r);
            cJSON *row = ct_json_append_object(rows);
            cJSON_AddStringToObject(row, "collective", ct_collectives[collective].name);
            if (ruleset->blocks[ruleset->block_count - 1].from_ppn > 1)
                cJSON_AddNumberToObject(row, "from_ppn", region.from_ppn);
            cJSON_AddNumberToObject(row, "from_ranks", region.from_ranks);
            cJSON_AddNumberToObject(row, "to_ranks", region.to_ranks);
            cJSON_AddNumberToObject(row, "from_bytes", (double)region.from_key);
            if (region.to_key < UINT64_MAX)
                cJSON_AddNumberToObject(row, "below_bytes", (double)region.to_key + 1);
            if (ruleset->times_ranks)
                cJSON_AddStringToObject(row, "scale", "of all blocks");
            ct_json_add_choice(row, &decision->choice);
            cJSON_AddStringToObject(row, "basis", ct_basis_names[decision->basis]);
            cJSON_AddStringToObject(row, "proof", decision->verified ? "verified" : "none");
        }
    }
}

static void add_errors(const ct_site *site, colltune_collective collective, cJSON *rows)
{
    ct_candidates candidates = ct_candidates_make(site, collective, 0, NULL);
    if (candidates.measurements.count > 0) {
        ct_model_errors errors = ct_cross_validate(&candidates);
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "collective", ct_collectives[collective].name);
        cJSON_AddNumberToObject(row, "timings", (double)candidates.measurements.count);
        ct_json_add_figure(row, "hockney", errors.hockney);
        ct_json_add_figure(row, "loggp", errors.loggp);
        ct_json_add_figure(row, "refitted", errors.refitted);
        ct_json_add_figure(row, "with_residual", errors.with_residual);
    }
    ct_candidates_free(&candidates);
}

static void print_text(const cJSON *document, const ct_site *site, colltune_target target,
                       const colltune_call *call)
{
    static const char *const titles[] = {
        "The tuning file's rules; all other calls keep the default",
        "The selector's rules; all other calls go to the MPI"};
    static const ct_column rules[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"from_ppn", "from ppn", CT_AS_NUMBER},
        {"from_ranks", "ranks", CT_AS_NUMBER},
        {"to_ranks", "to", CT_AS_NUMBER},
        {"from_bytes", "from", CT_AS_BYTES},
        {"below_bytes", "below", CT_AS_BYTES},
        {"scale", "", CT_AS_TEXT},
        {"algorithm", "algorithm", CT_AS_CHOICE},
        {"basis", "basis", CT_AS_TEXT},
        {"proof", "proof", CT_AS_TEXT},
        {0},
    };
    static const ct_column errors[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"timings", "timings", CT_AS_NUMBER},
        {"hockney", "Hockney", CT_AS_PERCENT},
        {"loggp", "LogGP", CT_AS_PERCENT},
        {"refitted", "refitted", CT_AS_PERCENT},
        {"with_residual", "with residual", CT_AS_PERCENT},
        {0},
    };
    if (call)
        ct_print_call(document, call);
    else
        printf("%s, %zu timings of collectives.\n", site->records.mpi,
               site->records.measurements.count);
    ct_print_parameters(document);
    ct_print_excluded(document);
    ct_print_table(titles[target], cJSON_GetObjectItem(document, "rules"), rules);
    ct_print_table("Median error on timings left out of the fit",
                   cJSON_GetObjectItem(document, "errors"), errors);
}

static void explain(const ct_site *site, const colltune_table *table, unsigned collectives,
                    const colltune_call *call, const ct_options *options)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    if (call)
        ct_explain_call(site, table, options->target, call, document);
    else
        ct_json_add_parameters(document, &site->common.machine);
    if (!call)
        ct_json_add_excluded(document, site, collectives);
    cJSON *rules = call ? NULL : cJSON_AddArrayToObject(document, "rules");
    cJSON *errors = cJSON_AddArrayToObject(document, "errors");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (!(collectives >> each & 1))
            continue;
        if (table && rules)
            add_rules(table, options->target, each, rules);
        add_errors(site, each, errors);
    }
    if (options->json)
        ct_print_json(document);
    else
        print_text(document, site, options->target, call);
    cJSON_Delete(document);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    colltune_call call;
    CT_TRY(ct_options_call(options, options->operand_count ? options->operands[0] : NULL, &call,
                           error));
    CT_TRY(ct_site_open(options->directory, CT_READ, site, error));
    if (site->records.excluded.count == 0)
        CT_TRY(ct_site_require_timings(site, error));
    colltune_table *table = NULL;
    CT_TRY(ct_table_load_if_any(site->directory, &table, error));
    explain(site, table, options->operand_count ? 1U << call.collective : CT_ALL_COLLECTIVES,
            call.layout.nodes ? &call : NULL, options);
    colltune_table_free(table);
    return COLLTUNE_OK;
}

const ct_command ct_explain_command = {
    .name = "explain",
    .synopsis = " [COLLECTIVE]",
    .purpose = "Show the models and the rules, or why one call gets its algorithm",
    .details =
        "For a call, it shows each candidate's formula terms and its predicted and measured time.\n",
    .examples = "  colltune explain\n"
                "  colltune explain --target selector bcast\n"
                "  colltune explain allreduce --nodes 8 --ppn 1 --bytes 64K\n",
    .groups = CT_TAKES_JSON | CT_TAKES_TARGET | CT_TAKES_LAYOUT | CT_TAKES_CALL,
    .max_operands = 1,
    .run = run,
};
