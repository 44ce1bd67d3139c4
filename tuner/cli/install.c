#include "probes/protocol.h"
#include "tuner/cli/command.h"
#include "tuner/decide/tuning.h"
#include "tuner/install/change.h"
#include "tuner/install/module.h"
#include "tuner/system/progress.h"

#include <string.h>

static ct_change_options asked;
static unsigned vouched;

static const ct_option OPTIONS[] = {
    CT_CHANGE_OPTIONS(asked),
    {"assume", "LIST", &vouched, ct_read_assumptions, "none",
     "with --prefix, what holds for every user's programs"},
    {0},
};

typedef struct {
    const ct_site *site;
    const ct_flavour *flavour;
    ct_tuning tuning;
    ct_destination place;
    char *folder;
    ct_text_files copies;
    ct_settings settings;
} installation;

static colltune_status check_tuning(const ct_tuning *tuning, colltune_error *error)
{
    CT_TRY(ct_tuning_check_files(tuning, &(bool){false}, error));
    size_t rules = ct_tuning_count_rules(tuning, COLLTUNE_TARGET_LIBRARY, false);
    size_t unverified = ct_tuning_count_rules(tuning, COLLTUNE_TARGET_LIBRARY, true);
    if (rules == 0)
        return CT_FAIL(
            error, COLLTUNE_ERR_INPUT,
            "the tuning leaves every call to the MPI's default, so there is nothing to install%s",
            ct_tuning_count_rules(tuning, COLLTUNE_TARGET_SELECTOR, false) > 0
                ? ". The selector has rules: use colltune run"
                : "");
    if (unverified > 0)
        return CT_FAIL(
            error, COLLTUNE_ERR_INPUT,
            "%zu of the tuning's %zu rules are unverified. Run colltune verify on enough "
            "nodes for all of them, or colltune calibrate",
            unverified, rules);
    unsigned lacking = asked.prefix ? tuning->table->assumptions & ~vouched : 0;
    if (lacking)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the tuning can break programs that do not meet %s. Vouch for every user's "
                       "with --assume, or use --module",
                       ct_assumption_names[__builtin_ctz(lacking)]);
    return COLLTUNE_OK;
}

/* The last is the present release's. */
static void keep_build(const char *started, const ct_provenance *provenance, void *build)
{
    (void)started;
    if (!*provenance->build)
        return;
    free(*(char **)build);
    *(char **)build = ct_format("%s", provenance->build);
}

static colltune_status check_mpi(const installation *job, colltune_error *error)
{
    char mpi[COLLTUNE_NAME_SIZE];
    CT_TRY(ct_installed_mpi(job->flavour, asked.prefix, mpi, error));
    if (strcmp(mpi, job->tuning.table->mpi) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "the tuning was made for %s, but %s holds %s",
                       job->tuning.table->mpi, asked.prefix ? asked.prefix : "the PATH", mpi);
    char *build = NULL;
    colltune_status status = ct_store_each_run(job->site->store, keep_build, &build, error);
    if (status == COLLTUNE_OK && build && job->flavour->check_build)
        status = job->flavour->check_build(asked.prefix, build, error);
    free(build);
    return status;
}

static colltune_status make_files(const installation *job, const char *directory,
                                  ct_text_files *files, colltune_error *error)
{
    const ct_site *site = job->site;
    return site->adapter->add_files(job->tuning.table, &site->catalog, &site->records.facts,
                                    directory, files, error);
}

/* The files name their own folder, which is named after them, so they are made twice. */
static colltune_status make_copies(installation *job, colltune_error *error)
{
    ct_text_files trial = {0};
    colltune_status status = make_files(job, job->place.copies, &trial, error);
    job->folder = ct_destination_folder_for(&job->place, &trial);
    ct_text_files_free(&trial);
    CT_TRY(status);
    CT_TRY(make_files(job, job->folder, &job->copies, error));
    job->settings = ct_settings_of(job->copies.items[job->copies.count - 1].text);
    ct_readers readers = asked.module                         ? CT_THIS_RELEASE
                         : asked.user || job->place.is_linked ? CT_ALL_RELEASES
                                                              : CT_LATER_RELEASES;
    return job->flavour->check_readers
               ? job->flavour->check_readers(job->tuning.table, &job->copies, &job->settings,
                                             readers, error)
               : COLLTUNE_OK;
}

/* The lines of the file that are not colltune's. */
static ct_settings others_of(const installation *job)
{
    return ct_settings_of(asked.module ? "" : job->place.split.rest);
}

static colltune_status check_settings(const installation *job, colltune_error *error)
{
    ct_settings others = others_of(job);
    colltune_status status =
        job->flavour->check_settings(asked.prefix, job->place.path, &others, &job->settings, error);
    ct_settings_free(&others);
    return status;
}

static char *new_text(const installation *job)
{
    const ct_destination *place = &job->place;
    char *body = NULL;
    FILE *out = ct_text_stream(&body);
    fprintf(
        out,
        "# Tuned collectives for %s. Do not edit these lines; colltune uninstall takes them out.\n",
        job->tuning.table->mpi);
    if (asked.module)
        ct_module_write(out, &job->settings, job->flavour, job->tuning.table->mpi);
    else
        ct_settings_write(out, &job->settings);
    fclose(out);
    ct_made made = place->text ? place->split.made : (ct_made){true, place->missing_directories};
    char *text = ct_block_append(asked.module && !place->text ? CT_MODULE_MAGIC : place->split.rest,
                                 body, made);
    free(body);
    return text;
}

static ct_strings remarks_on(const installation *job)
{
    ct_strings remarks = {0};
    CT_APPEND(remarks, ct_format("The tuning's files are copied to %s.", job->folder));
    const char *caveats = ct_fact_text(&job->site->records.facts, CT_FACT_CAVEATS);
    if (*caveats)
        CT_APPEND(remarks, ct_format("%.*s", (int)strlen(caveats) - 1, caveats));
    ct_settings others = others_of(job);
    for (size_t i = 0; i < others.count; i++)
        if (ct_settings_contradict(&job->settings, &others.items[i]))
            CT_APPEND(remarks, ct_format("The line %s=%s stays, but has no effect until uninstall.",
                                         others.items[i].name, others.items[i].value));
    ct_settings_free(&others);
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (job->tuning.table->assumptions >> bit & 1)
            CT_APPEND(remarks,
                      ct_format("It is only for programs that meet %s.", ct_assumption_names[bit]));
    return remarks;
}

static colltune_status install(installation *job, bool json, colltune_error *error)
{
    job->flavour = ct_adapter_for_mpi(job->site->records.mpi)->flavour;
    if (!job->flavour || !job->site->adapter->add_files)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds no tuning files to install",
                       job->site->directory);
    CT_TRY(ct_tuning_load(job->site, &job->tuning, error));
    CT_TRY(check_tuning(&job->tuning, error));
    CT_TRY(check_mpi(job, error));
    CT_TRY(ct_change_open_place(&asked, job->flavour, &job->place, error));
    if (asked.module && job->place.text && !job->place.split.block)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s exists and is not colltune's; give another name", job->place.path);
    CT_TRY(make_copies(job, error));
    CT_TRY(check_settings(job, error));

    char *text = new_text(job);
    ct_change change = {&job->place, text, remarks_on(job)};
    bool agreed = false;
    colltune_status status = ct_change_propose(&change, &asked, json, &agreed, error);
    if (agreed)
        status = ct_destination_install(&job->place, text, job->folder, &job->copies, error);
    if (agreed && status == COLLTUNE_OK)
        ct_note(asked.module ? "installed, for those who load the module"
                             : "installed, for jobs that start from now on");
    ct_strings_free(&change.remarks);
    free(text);
    return status;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    CT_TRY(ct_change_check_options(&asked, error));
    CT_TRY(ct_site_open(options->directory, CT_READ, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    installation job = {.site = site};
    colltune_status status = install(&job, options->json, error);
    ct_settings_free(&job.settings);
    ct_text_files_free(&job.copies);
    free(job.folder);
    ct_destination_free(&job.place);
    ct_tuning_free(&job.tuning);
    return status;
}

const ct_command ct_install_command = {
    .name = "install",
    .synopsis = " --user | --prefix DIR | --module FILE",
    .purpose = "Switch a verified tuning on for a user, an MPI or a trial group",
    .details =
        "Shows the change, and asks before making it. The file's other settings stay, and the\n"
        "tuning is copied, so --dir may change or go afterwards.\n",
    .examples = "  colltune install --user\n"
                "  colltune install --module /opt/modulefiles/tuned-mpi/trial\n"
                "  colltune install --prefix /opt/openmpi-4.1.6 --yes\n",
    .groups = CT_TAKES_JSON,
    .own_options = OPTIONS,
    .run = run,
};
