#include "tuner/publish/faults.h"
#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/publish/output.h"

static bool lift;

static const ct_option OPTIONS[] = {
    {"lift", NULL, &lift, ct_read_flag, NULL, "forget the faults shown, which lifts their bars"},
    {0},
};

/* What the operands name. */
typedef struct {
    unsigned collectives;
    const char *algorithm; /* NULL for all */
} filter;

static colltune_status read_filter(const ct_options *options, filter *wanted, colltune_error *error)
{
    *wanted = (filter){~0U, options->operand_count > 1 ? options->operands[1] : NULL};
    if (options->operand_count == 0)
        return COLLTUNE_OK;
    colltune_collective collective = 0;
    if (ct_parse_collective(options->operands[0], &collective, error) != COLLTUNE_OK)
        return COLLTUNE_ERR_USAGE;
    wanted->collectives = 1U << collective;
    return COLLTUNE_OK;
}

static bool matches(filter wanted, colltune_collective collective, const colltune_choice *choice)
{
    return wanted.collectives >> collective & 1 &&
           (!wanted.algorithm || ct_same_word(choice->algorithm, wanted.algorithm));
}

static ct_records failures_in(const ct_records *records, filter wanted)
{
    ct_records failures = {0};
    for (size_t i = 0; i < records->faults.count; i++) {
        const ct_fault *fault = &records->faults.items[i];
        if (fault->kind != CT_ABSENT && matches(wanted, fault->call.collective, &fault->choice))
            CT_APPEND(failures.faults, *fault);
    }
    for (size_t i = 0; i < records->conformance.count; i++) {
        const ct_trial_outcome *outcome = &records->conformance.items[i];
        if (!outcome->passed && matches(wanted, outcome->collective, &outcome->choice))
            CT_APPEND(failures.conformance, *outcome);
    }
    return failures;
}

static bool is_empty(const ct_records *failures)
{
    return failures->faults.count + failures->conformance.count == 0;
}

static void print(const ct_site *site, const ct_records *failures, bool json)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    cJSON_AddStringToObject(document, "directory", site->directory);
    cJSON_AddBoolToObject(document, "lifted", lift);
    ct_json_add_faults(document, &failures->faults);
    ct_json_add_failed_trials(document, &failures->conformance);
    if (json) {
        ct_print_json(document);
    } else if (is_empty(failures)) {
        puts("No fault is recorded.");
    } else {
        printf("%s in %s\n", site->records.mpi, site->directory);
        ct_print_faults("Failed while being timed", document);
        ct_print_failed_trials("Failed a conformance trial", document);
        puts(lift ? "\nThese are forgotten. Run colltune calibrate to try them again."
                  : "\nOnce the cause is mended, add --lift to have them tried again.");
    }
    cJSON_Delete(document);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    filter wanted;
    CT_TRY(read_filter(options, &wanted, error));
    CT_TRY(ct_site_open(options->directory, lift ? CT_UPDATE : CT_READ, site, error));
    ct_records failures = failures_in(&site->records, wanted);
    colltune_status status = COLLTUNE_OK;
    if (lift && wanted.algorithm && is_empty(&failures))
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s has no barred algorithm \"%s\"; colltune faults lists those that are",
                         options->operands[0], wanted.algorithm);
    else if (lift)
        status = ct_store_forget(site->store, &failures, error);
    if (status == COLLTUNE_OK)
        print(site, &failures, options->json);
    ct_records_free(&failures);
    return status;
}

const ct_command ct_faults_command = {
    .name = "faults",
    .synopsis = " [COLLECTIVE [ALGORITHM]]",
    .purpose = "Show which algorithms are barred and why, or lift a bar",
    .details = "An algorithm is barred once it has returned wrong data, crashed or hung in a call\n"
               "that the MPI's default passed. Failed trials of the conformance battery are shown\n"
               "and lifted too. Lifting changes no tuning file.\n",
    .examples = "  colltune faults\n"
                "  colltune faults --lift bcast pipeline\n"
                "  colltune faults --lift\n",
    .groups = CT_TAKES_JSON,
    .own_options = OPTIONS,
    .max_operands = 2,
    .run = run,
};
