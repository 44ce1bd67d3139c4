#include "src/core/file.h"
#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/mpi/openmpi/adapter.h"
#include "tuner/mpi/openmpi/outcome.h"
#include "tuner/mpi/settings.h"
#include "tuner/publish/output.h"

#include <inttypes.h>

static const char *const SEVERITIES[CT_SEVERITY_COUNT] = {"dropped", "hazard", "warning"};

static struct {
    const char *mpi;
    unsigned assumptions;
    int element_bytes;
} asked;

static const ct_option OPTIONS[] = {
    {"mpi", "VERSION", &asked.mpi, ct_read_text, NULL,
     "the Open MPI that reads the file, such as 5.0.7\n"
     "(default: that of --dir's table, or else the one on the PATH)"},
    {"assume", "LIST", &asked.assumptions, ct_read_assumptions, "none",
     "what holds for every program, as for calibrate"},
    {"element", "SIZE", &asked.element_bytes, ct_read_type_size, "4",
     "the size of the call's datatype"},
    {0},
};

static colltune_status find_release(const char *directory, ct_release *release,
                                    colltune_error *error)
{
    if (asked.mpi)
        return ct_release_named(asked.mpi, release, error) == COLLTUNE_OK ? COLLTUNE_OK
                                                                          : COLLTUNE_ERR_USAGE;
    colltune_table *table = NULL;
    bool found = ct_table_load_from(directory, &table, NULL) == COLLTUNE_OK &&
                 ct_release_named(table->mpi, release, NULL) == COLLTUNE_OK;
    colltune_table_free(table);
    if (found)
        return COLLTUNE_OK;
    char mpi[COLLTUNE_NAME_SIZE];
    if (ct_installed_mpi(&ct_openmpi_flavour, NULL, mpi, NULL) != COLLTUNE_OK)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "no Open MPI is on the PATH; name a version with --mpi");
    return ct_release_named(mpi, release, error);
}

static void add_outcome(const ct_outcome *outcome, const colltune_call *call, cJSON *object)
{
    ct_json_add_call(object, call);
    cJSON_AddNumberToObject(object, "looked_up_bytes", (double)outcome->key);
    if (outcome->rule)
        cJSON_AddNumberToObject(object, "line", outcome->rule->line);
    if (outcome->named)
        cJSON_AddStringToObject(object, "named", outcome->named->name);
    if (!outcome->aborts)
        ct_json_add_choice(object, &outcome->choice);
    cJSON_AddBoolToObject(object, "aborts", outcome->aborts);
    cJSON_AddBoolToObject(object, "han_comes_first", outcome->han_comes_first);
}

static void print_json(const ct_reading *reading, const colltune_call *call)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", reading->release->name);
    cJSON_AddStringToObject(document, "format", reading->format);
    cJSON_AddBoolToObject(document, "loads", !ct_reading_first(reading, CT_DROPS_FILE));
    cJSON *rows = cJSON_AddArrayToObject(document, "findings");
    for (size_t i = 0; i < reading->findings.count; i++) {
        const ct_finding *finding = &reading->findings.items[i];
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddNumberToObject(row, "line", finding->line);
        cJSON_AddStringToObject(row, "kind", SEVERITIES[finding->severity]);
        cJSON_AddStringToObject(row, "message", finding->message);
        if (finding->needs)
            ct_json_add_assumptions(row, finding->needs);
    }
    if (call) {
        ct_outcome outcome = ct_rules_outcome(reading, call, asked.element_bytes);
        add_outcome(&outcome, call, cJSON_AddObjectToObject(document, "call"));
    }
    ct_print_json(document);
    cJSON_Delete(document);
}

static void print_outcome(const ct_reading *reading, const colltune_call *call)
{
    ct_outcome outcome = ct_rules_outcome(reading, call, asked.element_bytes);
    printf("%s is looked up as %" PRIu64 " bytes, and ", ct_say_call(call).text, outcome.key);
    if (outcome.aborts)
        printf("aborts");
    else if (!outcome.running)
        printf("gets Open MPI's own choice");
    else
        printf("gets %s", ct_say_choice(&outcome.choice).text);
    if (outcome.running != outcome.named && outcome.running)
        printf(", to which %s falls back", outcome.named->name);
    if (outcome.rule)
        printf(" (line %d)", outcome.rule->line);
    puts(".");
    if (outcome.han_comes_first)
        puts("On this layout, that holds only if the han component is switched off.");
}

static void print_text(const char *path, const ct_reading *reading, const colltune_call *call)
{
    for (size_t i = 0; i < reading->findings.count; i++) {
        const ct_finding *finding = &reading->findings.items[i];
        printf("%s:%d: %s: %s", path, finding->line, SEVERITIES[finding->severity],
               finding->message);
        const char *before = " [unless --assume ";
        for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++) {
            if (finding->needs >> bit & 1) {
                printf("%s%s", before, ct_assumption_names[bit]);
                before = ",";
            }
        }
        puts(finding->needs ? "]" : "");
    }
    if (!ct_reading_fault(reading))
        printf(ct_reading_has_rules(reading) ? "%s loads %s, and no rule in it is hazardous.\n"
                                             : "%s finds no rule in %s.\n",
               reading->release->name, path);
    if (call)
        print_outcome(reading, call);
}

/* Read as rules, a parameter file has none, and would pass whatever the file that it names does. */
static colltune_status refuse_parameters(const char *text, colltune_error *error)
{
    ct_settings settings = ct_settings_of(text);
    const ct_setting *named = ct_settings_find(&settings, "coll_tuned_dynamic_rules_filename");
    colltune_status status =
        named ? CT_FAIL(error, COLLTUNE_ERR_INPUT,
                        "this is a parameter file; check the rules file that it names, %s",
                        named->value)
        : ct_settings_find(&settings, "coll_tuned_use_dynamic_rules")
            ? CT_FAIL(error, COLLTUNE_ERR_INPUT,
                      "this is a parameter file that names no rules file. A tuning of UCC has "
                      "none; colltune verify checks it")
            : COLLTUNE_OK;
    ct_settings_free(&settings);
    return status;
}

static colltune_status check(const ct_options *options, const ct_release *release,
                             const colltune_call *call, colltune_error *error)
{
    const char *path = ct_input_name(options->operands[0]);
    char *text = NULL;
    CT_TRY(ct_input_read(options->operands[0], CT_MAX_RULES_BYTES, &text, error));
    ct_reading reading = {0};
    colltune_status status = refuse_parameters(text, error);
    if (status == COLLTUNE_OK)
        status = ct_rules_read(text, release, asked.assumptions, &reading, error);
    if (status == COLLTUNE_OK && ct_is_han_rules(text, &reading))
        status =
            CT_FAIL(error, COLLTUNE_ERR_INPUT,
                    "this is a file for han, which Open MPI loads through "
                    "coll_han_dynamic_rules_filename. It picks components, and check reads only "
                    "the rules of tuned, which pick algorithms");
    const ct_finding *fault = ct_reading_fault(&reading);
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s", path);
    else if (options->json)
        print_json(&reading, call);
    else
        print_text(path, &reading, call);
    if (status == COLLTUNE_OK && fault)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         fault->severity == CT_DROPS_FILE
                             ? "%s drops all of %s, without a message"
                             : "%s loads %s, but its rules can break legal programs",
                         release->name, path);
    ct_reading_free(&reading);
    free(text);
    return status;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    colltune_call call;
    const char *collective = options->operand_count > 1 ? options->operands[1] : NULL;
    CT_TRY(ct_options_call(options, collective, &call, error));
    if (collective && !call.layout.nodes)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "say which call of %s is meant, as in --nodes 8 --ppn 1 --bytes 64K",
                       collective);
    ct_release release;
    CT_TRY(find_release(options->directory, &release, error));
    colltune_status status = check(options, &release, call.layout.nodes ? &call : NULL, error);
    ct_release_free(&release);
    return status;
}

const ct_command ct_check_command = {
    .name = "check",
    .synopsis = " RULES [COLLECTIVE]",
    .purpose = "Say what any Open MPI rules file really does",
    .details = "Tells whether Open MPI will load the file, which rules can abort or corrupt legal\n"
               "programs, and which algorithm a call gets. Exits with 1 if the file is dropped or\n"
               "hazardous.\n",
    .examples = "  colltune check site.rules\n"
                "  colltune check --mpi 5.0.7 --assume commutative-ops site.rules\n"
                "  colltune check site.rules allreduce --nodes 8 --ppn 1 --bytes 64K\n",
    .groups = CT_TAKES_JSON | CT_TAKES_LAYOUT | CT_TAKES_CALL,
    .own_options = OPTIONS,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
