#include "db/import/measurement_columns.h"
#include "db/store/comparable.h"
#include "probes/openmpi/names.h"
#include "src/table/ruleset.h"
#include "tuner/cli/command.h"
#include "tuner/decide/tuning.h"
#include "tuner/mpi/openmpi/adapter.h"
#include "tuner/mpi/openmpi/write_json.h"
#include "tuner/publish/excluded.h"
#include "tuner/publish/faults.h"
#include "tuner/publish/output.h"
#include "tuner/system/progress.h"

static bool as_openmpi_json;
static const char *release;

static const ct_option OPTIONS[] = {
    {"openmpi-json", NULL, &as_openmpi_json, ct_read_flag, NULL,
     "print the tuning instead, as Open MPI 6's JSON rules"},
    {"mpi", "NAME", &release, ct_read_text, NULL,
     "those of an earlier patch release, such as openmpi-4.1.4"},
    {0},
};

static cJSON *add_measurement(cJSON *rows, const ct_measurement *m)
{
    cJSON *row = ct_json_append_object(rows);
    ct_json_add_call(row, &m->call);
    ct_json_add_choice(row, &m->choice);
    ct_json_add_figure(row, "time_us", 1e6 * m->time_s);
    ct_json_add_figure(row, "spread", m->spread);
    return row;
}

static void add_measurements(cJSON *document, const ct_records *records)
{
    cJSON *compared = cJSON_AddArrayToObject(document, "measurements");
    cJSON *incomparable = cJSON_AddArrayToObject(document, "incomparable");
    for (size_t i = records->compared_count; i < records->measurements.count; i++)
        add_measurement(compared, &records->measurements.items[i]);
    ct_common_ground ground = ct_common_ground_of(records);
    for (size_t i = 0; i < records->benchmarked.count; i++) {
        ct_benchmark_timing shown = ct_as_compared(ground, &records->benchmarked.items[i]);
        const char *why = ct_why_incomparable(ground, &shown);
        cJSON *row = add_measurement(why ? incomparable : compared, &shown.timing);
        cJSON_AddStringToObject(row, CT_STATISTIC_COLUMN,
                                shown.lacks_slowest ? CT_AVERAGE : CT_SLOWEST);
        if (*shown.datatype)
            cJSON_AddStringToObject(row, CT_DATATYPE_COLUMN, shown.datatype);
        if (why)
            cJSON_AddStringToObject(row, "why", why);
    }
}

static void print_json(const ct_records *records)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", records->mpi);
    cJSON *rows = cJSON_AddArrayToObject(document, CT_POINT_TO_POINT);
    for (size_t i = 0; i < records->links.count; i++) {
        const ct_link_sample *sample = &records->links.items[i];
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "quantity", ct_quantity_names[sample->quantity]);
        ct_json_add_place(row, sample->layout, sample->bytes);
        ct_json_add_figure(row, "time_us", 1e6 * sample->time_s);
    }
    add_measurements(document, records);
    rows = cJSON_AddArrayToObject(document, "asides");
    for (size_t i = 0; i < records->excluded.count; i++) {
        const ct_excluded_timing *timing = &records->excluded.items[i];
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_series(row, timing);
        cJSON_AddNumberToObject(row, "bytes", (double)timing->bytes);
        ct_json_add_figure(row, "time_us", 1e6 * timing->time_s);
        ct_json_add_figure(row, "spread", timing->spread);
    }
    ct_json_add_faults(document, &records->faults);
    ct_print_json(document);
    cJSON_Delete(document);
}

static void note_conditions(const colltune_table *table)
{
    ct_note("these rules come from timings of %s, and the format is untried on a real Open MPI 6.0",
            table->mpi);
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (table->assumptions >> bit & 1)
            ct_note("they are only for programs that meet %s", ct_assumption_names[bit]);
    if (ct_ruleset_sets_radix(&table->rulesets[COLLTUNE_TARGET_LIBRARY][COLLTUNE_BCAST],
                              CT_USUAL_RADIX))
        ct_note("no rule can hold the k-nomial radix; take " CT_OPENMPI_RADIX
                " from " CT_OPENMPI_CONF);
}

static colltune_status print_openmpi_json(const char *directory, colltune_error *error)
{
    colltune_table *table = NULL;
    char *text = NULL;
    colltune_status status = ct_table_load_from(directory, &table, error);
    if (status == COLLTUNE_OK && ct_adapter_for_mpi(table->mpi) != &ct_openmpi_adapter)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s is for %s, not for Open MPI", directory,
                         table->mpi);
    if (status == COLLTUNE_OK)
        status = ct_refuse_outdated(table, directory, error);
    if (status == COLLTUNE_OK)
        status = ct_openmpi_json_of(table, &text, error);
    if (status == COLLTUNE_OK) {
        puts(text);
        note_conditions(table);
    }
    free(text);
    colltune_table_free(table);
    return status;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    if (as_openmpi_json && release)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "give either --mpi or --openmpi-json");
    if (as_openmpi_json)
        return print_openmpi_json(options->directory, error);
    CT_TRY(ct_site_open(options->directory, CT_READ, site, error));
    ct_records named = {0};
    CT_TRY(release ? ct_records_name_mpi(&named, release, error) : COLLTUNE_OK);
    CT_TRY(release ? ct_site_turn_to(site, named.mpi, error) : COLLTUNE_OK);
    for (size_t i = 0; !release && i < site->carried.releases.count; i++)
        ct_note("the store has further timings, which --mpi %s prints",
                site->carried.releases.items[i].mpi);
    if (options->json)
        print_json(&site->records);
    else
        ct_write_measurement_csv(stdout, &site->records);
    return COLLTUNE_OK;
}

const ct_command ct_export_command = {
    .name = "export",
    .synopsis = "",
    .purpose = "Print the store's measurements as CSV",
    .details = "colltune import and calibrate --recording read it back.\n",
    .examples = "  colltune export > measurements.csv\n"
                "  colltune export --openmpi-json > rules.json\n",
    .groups = CT_TAKES_JSON,
    .own_options = OPTIONS,
    .run = run,
};
