#include "db/import/csv.h"
#include "src/core/file.h"
#include "tuner/cli/command.h"
#include "tuner/publish/output.h"

#include <inttypes.h>
#include <math.h>

static colltune_status read_call(ct_csv *row, void *context, colltune_error *error)
{
    colltune_call call = {0};
    CT_TRY(ct_csv_call(row, &call, error));
    CT_APPEND(*(ct_calls *)context, call);
    return COLLTUNE_OK;
}

static void print_csv_row(const colltune_call *call, const colltune_decision *decision,
                          double predicted_us)
{
    const colltune_choice *choice = &decision->choice;
    printf("%s,%d,%d,%" PRIu64 ",%s,", ct_collectives[call->collective].name, call->layout.nodes,
           call->layout.ppn, call->bytes, choice->algorithm);
    if (predicted_us > 0)
        printf("%.3f", predicted_us);
    printf(",%d,%d,%d,%s\n", choice->segment_bytes, choice->fanout, choice->radix,
           ct_choice_is_default(choice) ? "" : ct_basis_names[decision->basis]);
}

static void answer(const colltune_table *table, const ct_options *options, const ct_calls *calls)
{
    cJSON *rows = cJSON_CreateArray();
    if (!options->json)
        puts("collective,nodes,ppn,bytes,algorithm,predicted_us,segment,fanout,radix,basis");
    for (size_t i = 0; i < calls->count; i++) {
        const colltune_call *call = &calls->items[i];
        const colltune_decision *decision = colltune_table_lookup(table, options->target, call);
        double predicted_us = colltune_table_predict_us(table, options->target, call);
        if (!options->json) {
            print_csv_row(call, decision, predicted_us);
            continue;
        }
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_call(row, call);
        ct_json_add_choice(row, &decision->choice);
        ct_json_add_figure(row, "predicted_us", predicted_us > 0 ? predicted_us : NAN);
        if (!ct_choice_is_default(&decision->choice))
            cJSON_AddStringToObject(row, "basis", ct_basis_names[decision->basis]);
    }
    if (options->json)
        ct_print_json(rows);
    cJSON_Delete(rows);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    static const ct_csv_column columns[] = {CT_CSV_CALL_COLUMNS};
    (void)site;
    const char *path = options->operand_count ? options->operands[0] : "-";
    colltune_table *table = NULL;
    char *text = NULL;
    ct_calls calls = {0};
    colltune_status status = ct_table_load_from(options->directory, &table, error);
    if (status == COLLTUNE_OK)
        status = ct_input_read(path, CT_MAX_INPUT_BYTES, &text, error);
    if (status == COLLTUNE_OK)
        status = ct_csv_read(ct_input_name(path), text, columns, CT_LENGTH(columns), read_call,
                             &calls, error);
    if (status == COLLTUNE_OK)
        answer(table, options, &calls);
    free(calls.items);
    free(text);
    colltune_table_free(table);
    return status;
}

const ct_command ct_select_command = {
    .name = "select",
    .synopsis = " [CALLS.csv]",
    .purpose = "Look up the table's choice for each call",
    .details =
        "Reads CSV with the columns collective,nodes,ppn,bytes, from the file or standard input,\n"
        "and adds the algorithm, its predicted time and its parameters.\n",
    .examples = "  colltune select --target selector calls.csv\n"
                "  printf 'collective,nodes,ppn,bytes\\nbcast,8,1,65536\\n' | colltune select\n",
    .groups = CT_TAKES_JSON | CT_TAKES_TARGET,
    .max_operands = 1,
    .run = run,
};
