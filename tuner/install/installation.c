#include "tuner/install/installation.h"

#include "probes/protocol.h"
#include "src/table/write.h"
#include "tuner/install/module.h"

#include <string.h>

#define REMARK(job, ...) CT_APPEND((job)->remarks, ct_format(__VA_ARGS__))

static bool is_selector(const ct_installation *job)
{
    return job->target == COLLTUNE_TARGET_SELECTOR;
}

static colltune_status check_rules(const ct_installation *job, colltune_error *error)
{
    const ct_tuning *tuning = &job->tuning;
    if (!is_selector(job))
        CT_TRY(ct_tuning_check_files(tuning, &(bool){false}, error));
    size_t unverified = ct_tuning_count_rules(tuning, job->target, true);
    if (unverified > 0)
        return CT_FAIL(
            error, COLLTUNE_ERR_INPUT,
            "%zu of the tuning's %zu rules are unverified. Run colltune verify on enough "
            "nodes for all of them, or colltune calibrate",
            unverified, ct_tuning_count_rules(tuning, job->target, false));
    unsigned lacking = job->asked->prefix ? tuning->table->assumptions & ~job->vouched : 0;
    if (lacking)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the tuning can break programs that do not meet %s. Vouch for every user's "
                       "with --assume, or use --module",
                       ct_assumption_names[__builtin_ctz(lacking)]);
    return COLLTUNE_OK;
}

static const char *other_target_advice(const ct_installation *job)
{
    colltune_target other = is_selector(job) ? COLLTUNE_TARGET_LIBRARY : COLLTUNE_TARGET_SELECTOR;
    if (ct_tuning_count_rules(&job->tuning, other, false) == 0)
        return "";
    return is_selector(job) ? ". The MPI's own tuning files have rules: leave out --selector"
                            : ". The selector has rules: use --selector --module FILE";
}

/* Beside other partitions' tunings, an empty one is the way to withdraw this partition's. */
static colltune_status check_use(const ct_installation *job, colltune_error *error)
{
    if (job->tunings.count > 1 || ct_tuning_count_rules(&job->tuning, job->target, false) > 0)
        return COLLTUNE_OK;
    return CT_FAIL(
        error, COLLTUNE_ERR_INPUT,
        "the tuning leaves every call to the MPI's default, so there is nothing to install%s",
        other_target_advice(job));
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

static colltune_status check_mpi(const ct_installation *job, colltune_error *error)
{
    const char *prefix = job->asked->prefix;
    char mpi[COLLTUNE_NAME_SIZE];
    CT_TRY(ct_installed_mpi(job->flavour, prefix, mpi, error));
    if (strcmp(mpi, job->tuning.table->mpi) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "the tuning was made for %s, but %s holds %s",
                       job->tuning.table->mpi, prefix ? prefix : "the PATH", mpi);
    char *build = NULL;
    colltune_status status = ct_store_each_run(job->site->store, keep_build, &build, error);
    if (status == COLLTUNE_OK && build && job->flavour->check_build)
        status = job->flavour->check_build(prefix, build, error);
    free(build);
    return status;
}

/* Open MPI's binary interface is like no other's. */
static colltune_status check_own_build(const ct_installation *job, colltune_error *error)
{
    const ct_adapter *open_mpi = ct_adapter_for_mpi("openmpi");
    const ct_adapter *own = ct_adapter_of_build();
    if (!job->flavour ||
        (ct_adapter_for_mpi(job->tuning.table->mpi) == open_mpi) == (own == open_mpi))
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "the table is for %s, but this colltune's selector was built with %s. Install "
                   "it with the colltune that made it",
                   job->tuning.table->mpi, own->name);
}

static colltune_status make_files(const ct_installation *job, const char *directory,
                                  ct_text_files *files, colltune_error *error)
{
    const ct_site *site = job->site;
    CT_APPEND(*files, (ct_text_file){CT_TABLE_FILE, ct_table_text(job->tuning.table)});
    return is_selector(job)
               ? COLLTUNE_OK
               : site->adapter->add_files(job->tuning.table, &site->catalog, &site->records.facts,
                                          directory, files, error);
}

/* The files name their own folder, which is named after them, so they are made twice. */
static colltune_status make_copies(ct_installation *job, colltune_error *error)
{
    ct_copies *copies = &job->copies;
    ct_text_files trial = {0};
    colltune_status status = make_files(job, job->place.copies, &trial, error);
    copies->folder = ct_destination_folder_for(&job->place, &trial);
    ct_text_files_free(&trial);
    CT_TRY(status);
    CT_TRY(make_files(job, copies->folder, &copies->files, error));
    return job->asked->module
               ? ct_copies_add_programs(&job->place, ct_module_programs(job->target), copies, error)
               : COLLTUNE_OK;
}

static colltune_status check_settings(ct_installation *job, colltune_error *error)
{
    const ct_change_options *asked = job->asked;
    ct_text_files *files = &job->copies.files;
    job->settings = ct_settings_of(files->items[files->count - 1].text);
    ct_readers readers = asked->module                         ? CT_THIS_RELEASE
                         : asked->user || job->place.is_linked ? CT_ALL_RELEASES
                                                               : CT_LATER_RELEASES;
    if (job->flavour->check_readers)
        CT_TRY(
            job->flavour->check_readers(job->tuning.table, files, &job->settings, readers, error));
    ct_settings others = ct_settings_of(asked->module ? "" : job->place.split.rest);
    for (size_t i = 0; i < others.count; i++)
        if (ct_settings_contradict(&job->settings, &others.items[i]))
            REMARK(job, "The line %s=%s stays, but has no effect until uninstall.",
                   others.items[i].name, others.items[i].value);
    colltune_status status = job->flavour->check_settings
                                 ? job->flavour->check_settings(asked->prefix, job->place.path,
                                                                &others, &job->settings, error)
                                 : COLLTUNE_OK;
    ct_settings_free(&others);
    return status;
}

static ct_installed_tuning own_tuning(ct_installation *job)
{
    ct_installed_tuning own = {ct_format("%s", job->copies.folder), job->target,
                               .hardware = job->tuning.table->hardware};
    memcpy(own.mpi, job->tuning.table->mpi, sizeof own.mpi);
    if (job->asked->module && !is_selector(job)) {
        own.variables = ct_module_variables(&job->settings, job->flavour);
        CT_APPEND(job->copies.files,
                  (ct_text_file){CT_VARIABLES_FILE, ct_format("%s", own.variables)});
    }
    return own;
}

/* A module keeps the tunings for other hardware. A file of settings cannot, and would give their
 * partitions these rules. A tuning that names no hardware was for all of it, and so is replaced.
 * `made` is the hardware that the directory names. */
static colltune_status meet_earlier(ct_installation *job, const ct_hardware *made,
                                    colltune_error *error)
{
    CT_APPEND(job->tunings, own_tuning(job));
    ct_installed_tunings earlier = ct_installed_tunings_of(&job->place);
    colltune_status status = COLLTUNE_OK;
    for (ct_installed_tuning *old = earlier.items; old < earlier.items + earlier.count; old++) {
        const ct_installed_tuning *own = job->tunings.items;
        ct_hardware_text theirs = ct_say_hardware(&old->hardware);
        bool is_for_others = old->target == own->target && strcmp(old->mpi, own->mpi) == 0 &&
                             ct_hardware_is_named(&old->hardware) &&
                             !ct_hardware_is_same(&old->hardware, made) &&
                             !ct_hardware_is_same(&old->hardware, &own->hardware);
        if (is_for_others && job->asked->module) {
            REMARK(job, "The tuning for %s stays.", theirs.text);
            CT_APPEND(job->tunings, *old);
            *old = (ct_installed_tuning){0};
        } else if (is_for_others && !job->any_hardware &&
                   !ct_hardware_fit(made, &old->hardware, true)) {
            status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                             "%s holds rules for %s, whose jobs would get these for %s. Use "
                             "--module, which keeps both, or uninstall first",
                             job->place.path, theirs.text, ct_say_hardware(made).text);
        } else if (!*old->mpi) {
            REMARK(job, "The tuning in %s cannot be read, and is dropped.", old->folder);
        } else if (strcmp(old->folder, own->folder) != 0) {
            REMARK(job, "It replaces the %s for %s on %s.",
                   old->target == COLLTUNE_TARGET_SELECTOR ? "selector's table" : "rules", old->mpi,
                   theirs.text);
        }
    }
    ct_installed_tunings_free(&earlier);
    return status;
}

static void remark_on_hardware(ct_installation *job)
{
    ct_hardware hardware = job->tuning.table->hardware;
    *hardware.partition = '\0'; /* which only settles a tie between tables */
    ct_hardware_text said = ct_say_hardware(&hardware);
    if (!ct_hardware_is_named(&hardware))
        REMARK(job, "It names no hardware, so jobs in any partition can get it.");
    else if (is_selector(job))
        REMARK(job, "Jobs get it only on %s.", said.text);
    else if (job->asked->module)
        REMARK(job,
               "The rules load only on %s. So load the module in the job's script: a job that "
               "inherits it keeps the login node's rules, or lack of them.",
               said.text);
    else
        REMARK(job,
               "This file cannot tell partitions apart. The rules were proved only on %s, and can "
               "slow jobs on other hardware that reads it; a --module spares those.",
               said.text);
}

static void remark_on_tuning(ct_installation *job)
{
    REMARK(job, "The tuning's files are copied to %s.", job->copies.folder);
    remark_on_hardware(job);
    const char *caveats = ct_fact_text(&job->site->records.facts, CT_FACT_CAVEATS);
    if (*caveats)
        REMARK(job, "%.*s", (int)strlen(caveats) - 1, caveats);
    if (job->tuning.table->outdated)
        REMARK(job, "An earlier colltune made it, and its rules can slow layouts that were not "
                    "timed. Run colltune tune and then colltune verify to mend that.");
    for (int bit = 0; !is_selector(job) && bit < CT_ASSUMPTION_COUNT; bit++)
        if (job->tuning.table->assumptions >> bit & 1)
            REMARK(job, "It is only for programs that meet %s.", ct_assumption_names[bit]);
}

static colltune_status open_place(ct_installation *job, colltune_error *error)
{
    CT_TRY(ct_change_open_place(job->asked, job->flavour, &job->place, error));
    if (!job->asked->module)
        return COLLTUNE_OK;
    if (job->place.text && !job->place.split.block)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s exists and is not colltune's; give another name", job->place.path);
    return ct_module_check_place(&job->place, job->target, error);
}

colltune_status ct_installation_prepare(ct_installation *job, colltune_error *error)
{
    const ct_site *site = job->site;
    job->target = job->asked->selector ? COLLTUNE_TARGET_SELECTOR : COLLTUNE_TARGET_LIBRARY;
    job->flavour = ct_adapter_for_mpi(site->records.mpi)->flavour;
    if (!is_selector(job) && (!job->flavour || !site->adapter->add_files))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s holds no tuning files to install; --selector needs none",
                       site->directory);
    CT_TRY(ct_tuning_load(site, &job->tuning, error));
    CT_TRY(check_rules(job, error));
    if (is_selector(job))
        CT_TRY(check_own_build(job, error));
    /* A release without tuning files, such as MVAPICH2, gives its version in other words. */
    if (job->flavour && site->adapter->add_files)
        CT_TRY(check_mpi(job, error));
    CT_TRY(open_place(job, error));
    ct_hardware made = job->tuning.table->hardware;
    if (job->any_hardware)
        job->tuning.table->hardware = (ct_hardware){0};
    CT_TRY(make_copies(job, error));
    remark_on_tuning(job);
    if (!is_selector(job))
        CT_TRY(check_settings(job, error));
    CT_TRY(meet_earlier(job, &made, error));
    return check_use(job, error);
}

void ct_installation_free(ct_installation *job)
{
    ct_strings_free(&job->remarks);
    ct_installed_tunings_free(&job->tunings);
    ct_settings_free(&job->settings);
    ct_copies_free(&job->copies);
    ct_destination_free(&job->place);
    ct_tuning_free(&job->tuning);
}

char *ct_installation_text(const ct_installation *job)
{
    const ct_destination *place = &job->place;
    char *body = NULL;
    FILE *out = ct_text_stream(&body);
    fprintf(
        out,
        "# Tuned collectives for %s. Do not edit these lines; colltune uninstall takes them out.\n",
        job->tuning.table->mpi);
    ct_installed_tunings_write(out, &job->tunings);
    const char *programs = job->copies.programs_folder;
    if (is_selector(job))
        ct_module_write_selector(out, place, &job->tunings, programs);
    else if (place->is_module)
        ct_module_write_rules(out, place, &job->tunings, programs, job->flavour);
    else
        ct_settings_write(out, &job->settings);
    fclose(out);
    ct_made made = place->text ? place->split.made : (ct_made){true, place->missing_directories};
    char *text = ct_block_append(
        place->is_module && !place->text ? CT_MODULE_MAGIC : place->split.rest, body, made);
    free(body);
    return text;
}
