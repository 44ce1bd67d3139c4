#include "tuner/commands/command.h"
#include "tuner/commands/output.h"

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
    rows = cJSON_AddArrayToObject(document, "measurements");
    for (size_t i = 0; i < records->measurements.count; i++) {
        const ct_measurement *m = &records->measurements.items[i];
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_call(row, &m->call);
        ct_json_add_choice(row, &m->choice);
        ct_json_add_figure(row, "time_us", 1e6 * m->time_s);
        ct_json_add_figure(row, "spread", m->spread);
    }
    ct_print_json(document);
    cJSON_Delete(document);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    CT_TRY(ct_site_open(options->directory, CT_READ, site, error));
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
    .examples = "  colltune export > measurements.csv\n",
    .groups = CT_TAKES_JSON,
    .run = run,
};
