#include "db/import/datatypes.h"
#include "db/import/measurement_columns.h"
#include "db/import/repeats.h"
#include "db/store/comparable.h"
#include "src/core/file.h"
#include "tuner/cli/command.h"
#include "tuner/cli/import_choices.h"
#include "tuner/publish/parameters.h"
#include "tuner/system/progress.h"
#include "tuner/system/shell.h"

#include <limits.h>
#include <string.h>

#define UNKNOWN_MPI "unknown"

static struct {
    ct_headings headings;
    const char *collective;
    const char *statistic;
    const char *datatype;
} asked;

static colltune_status read_headings(const char *text, void *headings, colltune_error *error)
{
    return ct_headings_add(headings, text, error);
}

static const ct_option OPTIONS[] = {
    {"datatype", "NAME", &asked.datatype, ct_read_text, NULL,
     "the one to keep where there are several (default MPI_INT)"},
    {"columns", "LIST", &asked.headings, read_headings, NULL,
     "what a CSV calls colltune's columns, as in\n"
     "bytes=Size,time_us=Latency,ranks=Processes; for other\n"
     "units, kib, mib, time_s, time_ms or time_ns"},
    {"collective", "NAME", &asked.collective, ct_read_text, NULL,
     "the one that a CSV without that column has timed"},
    {"statistic", "NAME", &asked.statistic, ct_read_text, NULL,
     "whose time a CSV has: " CT_SLOWEST " rank's (the default) or " CT_AVERAGE},
    {0},
};

typedef struct {
    const ct_options *options;
    ct_site *site;
    ct_import_file *files; /* one for each operand */
    int count;
    ct_records batch;
    ct_numbering numbering;
} importer;

static void name_omissions(const ct_import_file *file)
{
    const ct_omissions *all = &file->passed_over;
    for (const ct_omission *o = all->items; all->count > 0 && o < all->items + all->count; o++) {
        if (!o->line)
            ct_note("%s: passed over %zu %s: %s", file->name, o->count, o->what, o->why);
        else if (o->count > 1)
            ct_note("%s:%zu: passed over %s, here and in %zu more places: %s", file->name, o->line,
                    o->what, o->count - 1, o->why);
        else
            ct_note("%s:%zu: passed over %s: %s", file->name, o->line, o->what, o->why);
    }
    if (all->unnamed > 0)
        ct_note("%s: passed over %zu more", file->name, all->unnamed);
}

static colltune_status require_timings(const ct_import_file *file, colltune_error *error)
{
    if (ct_records_count_timings(&file->records) + file->records.faults.count > 0)
        return COLLTUNE_OK;
    name_omissions(file);
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "%s holds no timings of ping-pongs or collectives that can be used", file->name);
}

static colltune_status read_file(const char *path, const ct_import_hints *hints,
                                 ct_import_file *file, colltune_error *error)
{
    char *text = NULL;
    file->name = ct_input_name(path);
    CT_TRY(ct_input_read(path, CT_MAX_INPUT_BYTES, &text, error));
    colltune_status status = ct_import_read(text, hints, file, error);
    free(text);
    CT_TRY(status);
    return require_timings(file, error);
}

/* Names the files' MPI in the batch. */
static colltune_status read_files(importer *im, colltune_error *error)
{
    const ct_options *options = im->options;
    ct_import_hints hints = {options->said.layout, options->said.choice, asked.collective,
                             asked.statistic,      &asked.headings,      ct_is_any_mpis_algorithm};
    if (options->algorithm && !ct_name_is_plain(options->algorithm))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "--algorithm must be letters, digits and _-.+");
    if (options->algorithm)
        snprintf(hints.choice.algorithm, sizeof hints.choice.algorithm, "%s", options->algorithm);
    if (options->mpi)
        CT_TRY(ct_records_name_mpi(&im->batch, options->mpi, error));
    for (int i = 0; i < im->count; i++) {
        memcpy(im->files[i].records.mpi, im->batch.mpi, sizeof im->batch.mpi);
        CT_TRY(read_file(options->operands[i], &hints, &im->files[i], error));
        memcpy(im->batch.mpi, im->files[i].records.mpi, sizeof im->batch.mpi);
    }
    return COLLTUNE_OK;
}

/* What a log's free text was taken to say must not go unseen. */
static void name_forced_algorithms(const ct_import_file *log)
{
    ct_measurements forced = {0};
    for (size_t i = 0; i < log->records.benchmarked.count; i++) {
        const ct_measurement *m = &log->records.benchmarked.items[i].timing;
        if (!ct_choice_is_default(&m->choice))
            CT_APPEND(forced, (ct_measurement){.call.collective = m->call.collective,
                                               .choice = ct_choice_named(m->choice.algorithm)});
    }
    CT_SORT_UNIQUE(forced, ct_order_measurements);
    char *names = NULL;
    FILE *out = ct_text_stream(&names);
    for (size_t i = 0; i < forced.count; i++)
        fprintf(out, "%s%s by %s", i ? ", " : "",
                ct_collectives[forced.items[i].call.collective].name,
                forced.items[i].choice.algorithm);
    fclose(out);
    if (forced.count > 0)
        ct_note("%s: the lines between its tables say that it timed %s", log->name, names);
    free(names);
    free(forced.items);
}

static void note_doubts(const ct_options *options, const ct_import_file *file)
{
    if (file->is_log && !options->algorithm)
        name_forced_algorithms(file);
    if (file->is_log && ct_times_a_call_twice(&file->records))
        ct_note("%s: several tables time the same call, and count as repeats. If they differ in "
                "algorithm, put a line such as \"algorithm ring\" before each; if in layout, split "
                "the file. Then import into a new --dir",
                file->name);
    if (!file->is_log && asked.headings.count > 0 && ct_times_a_call_twice(&file->records))
        ct_note("%s: several rows time the same call, and count as repeats. If another column "
                "tells them apart, name it with --columns or split the file. Then import into a "
                "new --dir",
                file->name);
}

/* Leaves in each file what the store can take. */
static colltune_status sift_files(importer *im, colltune_error *error)
{
    const char *algorithm = im->options->algorithm ? im->options->algorithm : "";
    for (ct_import_file *file = im->files; file < im->files + im->count; file++) {
        if (file->is_log)
            ct_settle_log_choices(&im->numbering, algorithm, file);
        colltune_status status =
            ct_name_choices(&im->numbering, &im->site->catalog, &file->records, error);
        if (status != COLLTUNE_OK) {
            ct_error_locate(error, "%s", file->name);
            return status;
        }
    }
    ct_keep_one_datatype(im->files, im->count, &im->site->records, asked.datatype);
    for (int i = 0; i < im->count; i++)
        CT_TRY(require_timings(&im->files[i], error));
    for (ct_import_file *file = im->files; file < im->files + im->count; file++) {
        name_omissions(file);
        note_doubts(im->options, file);
    }
    return COLLTUNE_OK;
}

static colltune_status join_files(importer *im, colltune_error *error)
{
    ct_drop_repeats(im->files, im->count, &im->site->records);
    for (ct_import_file *file = im->files; file < im->files + im->count; file++) {
        if (file->repeats > 0)
            ct_note("%s: timings that were imported already, and are not added again: %zu",
                    file->name, file->repeats);
        ct_records_append(&im->batch, &file->records);
        ct_records_free(&file->records);
    }
    /* The files must also agree with each other. */
    return ct_name_choices(&im->numbering, &im->site->catalog, &im->batch, error);
}

static unsigned collectives_in(const ct_records *batch)
{
    unsigned collectives = 0;
    for (size_t i = 0; i < batch->measurements.count; i++)
        collectives |= 1U << batch->measurements.items[i].call.collective;
    for (size_t i = 0; i < batch->benchmarked.count; i++)
        collectives |= 1U << batch->benchmarked.items[i].timing.call.collective;
    return collectives;
}

/* New timings can also change what counts of the earlier ones. */
static void note_comparison(const ct_records *all, colltune_collective collective)
{
    ct_common_ground ground = ct_common_ground_of(all);
    size_t unused = 0;
    const char *why = NULL;
    bool gives_up_slowest = false;
    for (size_t i = 0; i < all->benchmarked.count; i++) {
        const ct_benchmark_timing *t = &all->benchmarked.items[i];
        if (t->timing.call.collective != collective)
            continue;
        const char *own = ct_why_incomparable(ground, t);
        unused += own != NULL;
        why = own ? own : why;
        gives_up_slowest |= !t->lacks_slowest && ground.averaged >> collective & 1;
    }
    if (why)
        ct_note("%zu timings of %s are stored, but no decision rests on them: %s", unused,
                ct_collectives[collective].name, why);
    if (gives_up_slowest)
        ct_note("%s is compared by its averages, since some tables lack the slowest rank's time",
                ct_collectives[collective].name);
}

static void print_notes(const ct_site *site, const ct_records *batch)
{
    unsigned collectives = collectives_in(batch);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (collectives >> each & 1)
            note_comparison(&site->records, each);
    if (batch->excluded.count > 0)
        ct_note("timings that are imported too, but that no decision rests on: %zu",
                batch->excluded.count);
    if (!*site->adapter->name && *ct_adapter_for_mpi(batch->mpi)->name)
        ct_note("these timings give a table, but a tuning file for %s needs colltune calibrate",
                batch->mpi);
    else if (!*site->adapter->name)
        ct_note("an MPI called \"%s\" gets a table but no tuning file; for that, start a new --dir "
                "with a name such as --mpi openmpi-4.1.6",
                batch->mpi);
}

static void add_omissions(cJSON *rows, const ct_import_file *file)
{
    for (size_t i = 0; i < file->passed_over.count; i++) {
        const ct_omission *omission = &file->passed_over.items[i];
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "file", file->name);
        if (omission->line)
            cJSON_AddNumberToObject(row, "line", (double)omission->line);
        cJSON_AddNumberToObject(row, "count", (double)omission->count);
        cJSON_AddStringToObject(row, "what", omission->what);
        cJSON_AddStringToObject(row, "why", omission->why);
    }
}

static void print_outcome(const importer *im)
{
    const ct_records *batch = &im->batch;
    size_t collective_timings = batch->measurements.count + batch->benchmarked.count;
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", im->site->records.mpi);
    cJSON_AddNumberToObject(document, "collective_timings", (double)collective_timings);
    cJSON_AddNumberToObject(document, "point_to_point_timings", (double)batch->links.count);
    cJSON *passed_over = cJSON_AddArrayToObject(document, "passed_over");
    for (int i = 0; i < im->count; i++)
        add_omissions(passed_over, &im->files[i]);
    if (batch->links.count > 0)
        ct_json_add_parameters(document, &im->site->common.machine);
    if (im->options->json) {
        ct_print_json(document);
    } else {
        char *directory = ct_shell_word(im->site->directory);
        printf("Imported %zu collective and %zu point-to-point timings for %s. "
               "Next: colltune tune --dir %s\n",
               collective_timings, batch->links.count, im->site->records.mpi, directory);
        free(directory);
        ct_print_parameters(document);
    }
    cJSON_Delete(document);
}

/* Every file is read before the store is touched. */
static colltune_status import(importer *im, colltune_error *error)
{
    ct_site *site = im->site;
    ct_records *batch = &im->batch;
    CT_TRY(read_files(im, error));
    CT_TRY(ct_site_open(im->options->directory, CT_CREATE, site, error));
    if (!batch->mpi[0])
        CT_TRY(ct_records_name_mpi(batch, site->records.mpi[0] ? site->records.mpi : UNKNOWN_MPI,
                                   error));
    CT_TRY(ct_site_begin_run(site, &(ct_provenance){.source = "import", .mpi = batch->mpi}, error));
    im->numbering = ct_numbering_of(batch->mpi);
    CT_TRY(sift_files(im, error));
    CT_TRY(join_files(im, error));
    if (ct_records_count_timings(batch) + batch->faults.count > 0)
        CT_TRY(ct_site_add(site, batch, error));
    ct_site_refresh(site);
    print_notes(site, batch);
    print_outcome(im);
    return COLLTUNE_OK;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    importer im = {options, site, .count = options->operand_count};
    im.files = ct_allocate((size_t)im.count, sizeof *im.files);
    colltune_status status = import(&im, error);
    for (int i = 0; i < im.count; i++)
        ct_import_file_free(&im.files[i]);
    free(im.files);
    free(im.numbering.catalog.items);
    ct_records_free(&im.batch);
    return status;
}

const ct_command ct_import_command = {
    .name = "import",
    .synopsis = " FILE...",
    .purpose = "Add measurements from a CSV file, or from OSU or Intel MPI Benchmarks",
    .details =
        "A job's whole log will do. A table that cannot be used is named and passed over, but if a\n"
        "file has nothing to use, no file is imported. The options say what a file does not. A file\n"
        "that was imported before adds only its new rows. FILE may be - for standard input.\n"
        "A ping-pong counts as between nodes unless --nodes is 1, or IMB ran it on two ranks of\n"
        "one node of a larger job.\n",
    .examples = "  colltune import sweep.csv\n"
                "  colltune import --mpi openmpi-4.1.6 osu_latency.txt\n"
                "  colltune import --nodes 4 --ppn 32 --algorithm ring osu_allreduce.txt\n"
                "  colltune import --columns bytes=Size,time_us=Latency --collective bcast \\\n"
                "      --nodes 4 --ppn 32 own.csv\n",
    .groups = CT_TAKES_JSON | CT_TAKES_LAYOUT | CT_TAKES_ORIGIN,
    .own_options = OPTIONS,
    .min_operands = 1,
    .max_operands = INT_MAX,
    .run = run,
};
