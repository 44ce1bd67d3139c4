#include "src/core/atomic.h"
#include "src/core/directory.h"
#include "src/table/write.h"
#include "tuner/cli/command.h"
#include "tuner/cli/profile_summary.h"
#include "tuner/measure/profiling.h"
#include "tuner/system/progress.h"

#include <string.h>
#include <sys/stat.h>

#define SELECTOR_FILE "workload-selector.json"

static struct {
    const char *output;
    const char *compare;
    bool selector;
} own;

static const ct_option OPTIONS[] = {
    {"output", "FILE", &own.output, ct_read_text, NULL,
     "the workload file (default DIR/" CT_WORKLOAD_FILE ",\n"
     "or with --selector DIR/" SELECTOR_FILE ")"},
    {"selector", NULL, &own.selector, ct_read_flag, NULL, "run with the selector, as run does"},
    {"compare", "FILE", &own.compare, ct_read_text, NULL, "show an earlier run's times beside"},
    {0},
};

static colltune_status check_table(const char *directory, colltune_error *error)
{
    colltune_table *table = NULL;
    colltune_status status = ct_table_load_from(directory, &table, error);
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "--selector needs the table of a calibration");
    colltune_table_free(table);
    return status;
}

/* All that can be found wrong before the job has used its allocation. */
static colltune_status prepare(const ct_options *options, const char *path, ct_profile *before,
                               colltune_error *error)
{
    if (!options->launcher)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "profile needs -- LAUNCHER... PROGRAM");
    if (!own.selector && (options->summary || options->host_buffers))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "--summary and --host-buffers need --selector");
    struct stat old;
    if (strchr(path, '\0')[-1] == '/' || (stat(path, &old) == 0 && !S_ISREG(old.st_mode)))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "%s is not a regular file", path);
    CT_TRY(ct_profile_refuse_newer(path, error));
    if (own.selector)
        CT_TRY(check_table(options->directory, error));
    if (!own.compare)
        return COLLTUNE_OK;
    CT_TRY(ct_profile_read(own.compare, before, error));
    return before->ranks > 0 && before->run_s > 0
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds no run's times", own.compare);
}

static colltune_status record(const ct_options *options, const char *path, ct_profile *profile,
                              colltune_error *error)
{
    /* A symbolic link stays, and the file that it leads to is replaced. */
    char *real = realpath(path, NULL);
    char *directory = ct_parent_of(real ? real : path);
    colltune_status status = ct_make_directories(directory, error);
    if (status == COLLTUNE_OK)
        status = ct_profile_job(options, own.selector, directory, profile, error);
    if (status == COLLTUNE_OK) {
        char *text = ct_profile_text(profile);
        status = ct_replace_file(real ? real : path, text, error);
        free(text);
    }
    free(directory);
    free(real);
    return status;
}

static colltune_status profile(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    char *path = own.output ? ct_format("%s", own.output)
                            : ct_format("%s/%s", options->directory,
                                        own.selector ? SELECTOR_FILE : CT_WORKLOAD_FILE);
    ct_profile before = {0};
    ct_profile now = {0};
    colltune_status status = prepare(options, path, &before, error);
    if (status == COLLTUNE_OK)
        status = record(options, path, &now, error);
    if (status == COLLTUNE_OK) {
        if (own.selector && !now.selector)
            ct_note("the selector stood aside, so these are the times of the MPI's collectives");
        cJSON *document = ct_profile_summary(&now, own.compare ? &before : NULL, path);
        (options->json ? ct_print_json : ct_print_profile_summary)(document);
        cJSON_Delete(document);
    }
    ct_workload_free(&now.workload);
    ct_workload_free(&before.workload);
    free(path);
    return status;
}

const ct_command ct_profile_command = {
    .name = "profile",
    .synopsis = " -- LAUNCHER... PROGRAM",
    .purpose = "Show where an MPI program's time goes, and record its collectives",
    .details =
        "It splits the run into computation, point-to-point, collectives and waiting for late ranks,\n"
        "and says how much tuning could save at most. It writes a workload file, and says which\n"
        "conditions of --assume the run met.\n"
        "With --json, the program's own output goes to standard error.\n",
    .examples =
        "  colltune profile -- mpirun -np 64 ./program\n"
        "  colltune profile --selector --compare colltune-out/workload.json -- srun ./program\n",
    .groups = CT_TAKES_RUN | CT_TAKES_LAUNCHER | CT_TAKES_JSON,
    .own_options = OPTIONS,
    .run = profile,
};
