/* Where Open MPI keeps its settings, and which of them win. */
#include "probes/openmpi/names.h"
#include "probes/openmpi/ucc_names.h"
#include "src/core/file.h"
#include "src/core/lines.h"
#include "tuner/mpi/openmpi/adapter.h"
#include "tuner/mpi/openmpi/reading.h"

#include <string.h>

#define OMPI_INFO "ompi_info"

static colltune_status find_site_file(const char *prefix, char **path, colltune_error *error)
{
    char *directory = NULL;
    CT_TRY(ct_ask_mpi(prefix, OMPI_INFO,
                      (char *[]){NULL, "--parsable", "--path", "sysconfdir", NULL},
                      "path:sysconfdir:", &directory, error));
    /* A value that holds a colon is quoted. */
    bool quoted = *directory == '"';
    *path = ct_format("%.*s/openmpi-mca-params.conf", (int)strlen(directory) - 2 * quoted,
                      directory + quoted);
    free(directory);
    return COLLTUNE_OK;
}

static colltune_status check_build(const char *prefix, const char *build, colltune_error *error)
{
    if (!strstr(build, "package: "))
        return COLLTUNE_OK;
    char *package = NULL;
    CT_TRY(ct_ask_mpi(prefix, OMPI_INFO, (char *[]){NULL, "--parsable", NULL}, "package:", &package,
                      error));
    bool quoted = *package == '"';
    char *expected =
        ct_format("package: %.*s,", (int)strlen(package) - 2 * quoted, package + quoted);
    colltune_status status = COLLTUNE_OK;
    if (!strstr(build, expected))
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "the tuning was made for another build, \"%s\", and this one is \"%s\"",
                         build, package);
    free(expected);
    free(package);
    return status;
}

/* Only mpirun heeds the list of UCC's variables. Under these other names both it and srun pass them
 * on, and the site's own values are still there after the module is unloaded. */
static bool add_variables(const ct_setting *setting, ct_strings *variables)
{
    if (!ct_starts_with(setting->name, CT_OPENMPI_VARIABLES))
        return false;
    char *list = ct_format("%s", setting->value);
    for (char *rest = list, *item; (item = strsep(&rest, ";"));)
        CT_APPEND(*variables, ct_format(CT_UCC_OVERRIDE "%s", item));
    free(list);
    return true;
}

/* A file has one list of variables, and may have one delimiter for it. */
static colltune_status check_variables(const char *path, const ct_settings *others,
                                       const ct_settings *ours, colltune_error *error)
{
    bool has_list = ct_settings_find(ours, CT_OPENMPI_VARIABLES) != NULL;
    for (const ct_setting *s = others->items; has_list && s < others->items + others->count; s++)
        if (ct_starts_with(s->name, CT_OPENMPI_VARIABLES))
            return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                           "%s:%zu sets %s, which clashes with the list that holds UCC's rules. "
                           "Use --module",
                           path, s->line, s->name);
    return COLLTUNE_OK;
}

/* In a file the last line wins, so only the override file can beat ours. */
static colltune_status check_settings(const char *prefix, const char *path,
                                      const ct_settings *others, const ct_settings *ours,
                                      colltune_error *error)
{
    CT_TRY(check_variables(path, others, ours, error));
    char *site_file = NULL;
    CT_TRY(find_site_file(prefix, &site_file, error));
    *basename(site_file) = '\0';
    char *override = ct_format("%sopenmpi-mca-params-override.conf", site_file);
    char *text = NULL;
    ct_file_read(override, CT_MAX_SETTINGS_BYTES, &text, NULL);
    ct_settings fixed = ct_settings_of(text ? text : "");
    colltune_status status = COLLTUNE_OK;
    for (size_t i = 0; i < fixed.count && status == COLLTUNE_OK; i++)
        if (ct_settings_contradict(ours, &fixed.items[i]))
            status = ct_refuse_setting(override, &fixed.items[i], error);
    ct_settings_free(&fixed);
    free(text);
    free(override);
    free(site_file);
    return status;
}

static const char *const SERIES[] = {"openmpi-4.1", "openmpi-5.0", "openmpi-6.0"};

static colltune_status check_reader(const char *rules, const char *mpi, unsigned assumptions,
                                    bool is_own, colltune_error *error)
{
    ct_release release;
    CT_TRY(ct_release_named(mpi, &release, error));
    ct_reading reading;
    colltune_status status = ct_rules_read(rules, &release, assumptions, &reading, error);
    const ct_finding *fault = ct_reading_fault(&reading);
    if (status == COLLTUNE_OK && fault)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         is_own ? "the rules are unfit for %s: %s"
                                : "%s could come to read this file too, and there the rules are "
                                  "unfit: %s. Use --module, which checks the MPI when it is loaded",
                         release.name, fault->message);
    ct_reading_free(&reading);
    ct_release_free(&release);
    return status;
}

static colltune_status check_readers(const colltune_table *table, const ct_text_files *files,
                                     const ct_settings *settings, ct_readers readers,
                                     colltune_error *error)
{
    bool reaches_version_4 =
        readers == CT_ALL_RELEASES ||
        (readers == CT_LATER_RELEASES && strverscmp(table->mpi, "openmpi-5") < 0);
    for (size_t i = 0; reaches_version_4 && i < settings->count; i++)
        if (ct_starts_with(settings->items[i].name, CT_OPENMPI_VARIABLES))
            return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                           "Open MPI 4 could come to read this file, and UCC's rules in it would "
                           "stop jobs that pass variables of their own. Use --module");
    const ct_setting *named = ct_settings_find(settings, "coll_tuned_dynamic_rules_filename");
    for (size_t f = 0; named && f < files->count; f++) {
        if (strcmp(basename(named->value), files->items[f].name) != 0)
            continue;
        const char *rules = files->items[f].text;
        CT_TRY(check_reader(rules, table->mpi, table->assumptions, true, error));
        for (size_t i = 0; readers != CT_THIS_RELEASE && i < CT_LENGTH(SERIES); i++)
            if (readers == CT_ALL_RELEASES || strverscmp(SERIES[i], table->mpi) > 0)
                CT_TRY(check_reader(rules, SERIES[i], table->assumptions, false, error));
    }
    return COLLTUNE_OK;
}

const ct_flavour ct_openmpi_flavour = {
    .name = "openmpi",
    .program = OMPI_INFO,
    .version_label = "Open MPI v",
    .variable_prefix = "OMPI_MCA_",
    .user_file = ".openmpi/mca-params.conf",
    .add_variables = add_variables,
    .find_site_file = find_site_file,
    .check_build = check_build,
    .check_settings = check_settings,
    .check_readers = check_readers,
};
