#include "db/import/repeats.h"
#include "src/core/file.h"
#include "src/core/lines.h"
#include "tuner/cli/command.h"
#include "tuner/publish/parameters.h"
#include "tuner/system/progress.h"

#include <limits.h>
#include <string.h>

#define UNKNOWN_MPI "unknown"

static colltune_status read_file(const char *given, const ct_options *options, ct_records *file,
                                 colltune_error *error)
{
    const char *path = ct_input_name(given);
    ct_import_hints hints = options->said;
    snprintf(hints.choice.algorithm, sizeof hints.choice.algorithm, "%s", options->algorithm);
    int passed_over = 0;
    char *text = NULL;
    CT_TRY(ct_input_read(given, CT_MAX_INPUT_BYTES, &text, error));
    ct_make_spaces_plain(text);
    colltune_status status =
        ct_is_benchmark_output(text)
            ? ct_read_benchmark_output(path, text, &hints, file, &passed_over, error)
            : ct_read_measurement_csv(path, text, file, error);
    free(text);
    CT_TRY(status);
    if (ct_records_count_timings(file) + file->faults.count == 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s holds no timings of ping-pongs or of blocking collectives", path);
    if (passed_over > 0)
        ct_note("%s: tables of other benchmarks passed over: %d", path, passed_over);
    return COLLTUNE_OK;
}

/* Fills `files`, one for each operand, and names their MPI in `batch`. */
static colltune_status read_files(const ct_options *options, ct_records *files, ct_records *batch,
                                  colltune_error *error)
{
    if (!ct_name_is_plain(options->algorithm))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "--algorithm must be letters, digits and _-.+");
    if (options->mpi)
        CT_TRY(ct_records_name_mpi(batch, options->mpi, error));
    for (int i = 0; i < options->operand_count; i++) {
        memcpy(files[i].mpi, batch->mpi, sizeof batch->mpi);
        CT_TRY(read_file(options->operands[i], options, &files[i], error));
        memcpy(batch->mpi, files[i].mpi, sizeof batch->mpi);
    }
    return COLLTUNE_OK;
}

/* A fault bars an algorithm by its name, so each is respelt as a timing of it would be. */
static colltune_status respell(const ct_catalog *catalog, ct_records *batch, colltune_error *error)
{
    size_t timed = batch->measurements.count;
    for (size_t i = 0; i < batch->faults.count; i++)
        CT_APPEND(batch->measurements, (ct_measurement){.call = batch->faults.items[i].call,
                                                        .choice = batch->faults.items[i].choice});
    colltune_status status = ct_respell_algorithms(catalog, batch, error);
    for (size_t i = 0; i < batch->faults.count; i++)
        batch->faults.items[i].choice = batch->measurements.items[timed + i].choice;
    batch->measurements.count = timed;
    return status;
}

static colltune_status join_files(const ct_options *options, const ct_site *site, ct_records *files,
                                  ct_records *batch, colltune_error *error)
{
    for (int i = 0; i < options->operand_count; i++)
        CT_TRY(ct_respell_algorithms(&site->catalog, &files[i], error));
    size_t *repeats = ct_allocate((size_t)options->operand_count, sizeof *repeats);
    ct_drop_repeats(files, options->operand_count, &site->records, repeats);
    for (int i = 0; i < options->operand_count; i++) {
        if (repeats[i] > 0)
            ct_note("%s: timings that were imported already, and are not added again: %zu",
                    ct_input_name(options->operands[i]), repeats[i]);
        ct_records_append(batch, &files[i]);
        ct_records_free(&files[i]);
    }
    free(repeats);
    /* The files must also agree with each other. */
    return respell(&site->catalog, batch, error);
}

static void print_outcome(const ct_options *options, const ct_site *site, const ct_records *batch)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    cJSON_AddNumberToObject(document, "collective_timings", (double)batch->measurements.count);
    cJSON_AddNumberToObject(document, "point_to_point_timings", (double)batch->links.count);
    if (batch->links.count > 0)
        ct_json_add_parameters(document, &site->common.machine);
    if (options->json) {
        ct_print_json(document);
    } else {
        printf(
            "Imported %zu collective and %zu point-to-point timings for %s. Next: colltune tune\n",
            batch->measurements.count, batch->links.count, site->records.mpi);
        ct_print_parameters(document);
    }
    cJSON_Delete(document);
}

/* Every file is read before the store is touched. */
static colltune_status import(const ct_options *options, ct_site *site, ct_records *files,
                              ct_records *batch, colltune_error *error)
{
    CT_TRY(read_files(options, files, batch, error));
    CT_TRY(ct_site_open(options->directory, CT_CREATE, site, error));
    if (!batch->mpi[0])
        CT_TRY(ct_records_name_mpi(batch, site->records.mpi[0] ? site->records.mpi : UNKNOWN_MPI,
                                   error));
    CT_TRY(ct_site_begin_run(site, &(ct_provenance){.source = "import", .mpi = batch->mpi}, error));
    CT_TRY(join_files(options, site, files, batch, error));
    if (ct_records_count_timings(batch) + batch->faults.count > 0)
        CT_TRY(ct_site_add(site, batch, error));
    if (batch->excluded.count > 0)
        ct_note("timings that are imported too, but that no decision rests on: %zu",
                batch->excluded.count);
    if (!*site->adapter->name)
        ct_note("an MPI called \"%s\" gets a table but no tuning file; for that, start a new --dir "
                "with a name such as --mpi openmpi-4.1.6",
                batch->mpi);
    ct_site_refresh(site);
    print_outcome(options, site, batch);
    return COLLTUNE_OK;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    ct_records batch = {0};
    ct_records *files = ct_allocate((size_t)options->operand_count, sizeof *files);
    colltune_status status = import(options, site, files, &batch, error);
    for (int i = 0; i < options->operand_count; i++)
        ct_records_free(&files[i]);
    free(files);
    ct_records_free(&batch);
    return status;
}

const ct_command ct_import_command = {
    .name = "import",
    .synopsis = " FILE...",
    .purpose = "Add measurements from a CSV file, or from OSU or Intel MPI Benchmarks",
    .details =
        "All files are imported, or none. The options say what a benchmark's output does not.\n"
        "A ping-pong counts as between nodes unless --nodes is 1, or IMB ran it on the first two\n"
        "ranks of a larger job with --ppn above 1. FILE may be - for standard input. A file that\n"
        "was imported before adds nothing.\n",
    .examples = "  colltune import sweep.csv\n"
                "  colltune import --mpi openmpi-4.1.6 osu_latency.txt\n"
                "  colltune import --nodes 4 --ppn 32 --algorithm ring osu_allreduce.txt\n",
    .groups = CT_TAKES_JSON | CT_TAKES_LAYOUT | CT_TAKES_ORIGIN,
    .min_operands = 1,
    .max_operands = INT_MAX,
    .run = run,
};
