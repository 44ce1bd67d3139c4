#include "tuner/install/installed.h"

#include "db/lines.h"
#include "src/memory.h"
#include "tuner/progress.h"
#include "tuner/sources/process.h"

#include <string.h>

#define OMPI_INFO "ompi_info"
#define MPICHVERSION "mpichversion"

/* ompi_info opens every component, which is slow on a busy file system. */
static const double PATIENCE_S = 120;

/* Runs one of the MPI's programs, and gives what follows `label` on the first line that starts
 * with it. `words` ends in NULL, and has room for the program in front. The caller frees *answer.
 */
static colltune_status ask(const char *prefix, const char *program, char **words, const char *label,
                           char **answer, colltune_error *error)
{
    words[0] = prefix ? ct_format("%s/bin/%s", prefix, program) : ct_format("%s", program);
    ct_process *process = NULL;
    *answer = NULL;
    bool started = ct_process_start(words, &process, NULL) == COLLTUNE_OK;
    double deadline_s = ct_clock_s() + PATIENCE_S;
    for (char *line; started && ct_process_listen(process, deadline_s, &line) == CT_ANSWERED;)
        if (!*answer && ct_starts_with(line, label))
            *answer = ct_format("%s", ct_trim(line + strlen(label)));
    if (!started)
        ct_error_set(error, "cannot run %s%s", words[0],
                     prefix ? "; --prefix is the directory above the MPI's bin"
                            : "; is the MPI on the PATH?");
    else if (!*answer)
        ct_error_set(error, "%s printed no \"%s\". %s", words[0], label,
                     ct_process_complaints(process));
    ct_process_stop(process, 1);
    free(words[0]);
    return *answer ? COLLTUNE_OK : COLLTUNE_ERR_RUN;
}

static colltune_status find_openmpi_file(const char *prefix, char **path, colltune_error *error)
{
    char *directory = NULL;
    CT_TRY(ask(prefix, OMPI_INFO, (char *[]){NULL, "--parsable", "--path", "sysconfdir", NULL},
               "path:sysconfdir:", &directory, error));
    /* A value that holds a colon is quoted. */
    bool quoted = *directory == '"';
    *path = ct_format("%.*s/openmpi-mca-params.conf", (int)strlen(directory) - 2 * quoted,
                      directory + quoted);
    free(directory);
    return COLLTUNE_OK;
}

static colltune_status check_openmpi_build(const char *prefix, const char *build,
                                           colltune_error *error)
{
    if (!strstr(build, "package: "))
        return COLLTUNE_OK;
    char *package = NULL;
    CT_TRY(
        ask(prefix, OMPI_INFO, (char *[]){NULL, "--parsable", NULL}, "package:", &package, error));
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

static bool lies_in(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(path, prefix, length) == 0 && path[length] == '/' && !strstr(path, "/../");
}

/* MPICH crashes on the selection file of another version, so a site file that other installs may
 * read is out of the question. Only a build that was configured with one of its own will do. */
static colltune_status find_mpich_file(const char *prefix, char **path, colltune_error *error)
{
    static const char option[] = "--with-configfile=";
    char *options = NULL;
    CT_TRY(ask(prefix, MPICHVERSION, (char *[]){NULL, NULL}, "MPICH configure:", &options, error));
    const char *named = NULL;
    for (char *rest = options; rest;) {
        const char *word = strsep(&rest, " \t'");
        named = ct_starts_with(word, option) ? word + strlen(option) : named;
    }
    char mpi[COLLTUNE_NAME_SIZE] = "";
    colltune_status status = ct_installed_mpi(&ct_flavours[CT_MPICH_FLAVOUR], prefix, mpi, error);
    char *real_prefix = realpath(prefix, NULL);
    if (status == COLLTUNE_OK && strverscmp(mpi, "mpich-4.2") < 0)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s reads no site file; use --module", mpi);
    else if (status == COLLTUNE_OK && named &&
             (lies_in(named, prefix) || (real_prefix && lies_in(named, real_prefix))))
        *path = ct_format("%s", named);
    else if (status == COLLTUNE_OK)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s has no site file of its own in %s. Other versions may read a shared "
                         "one such as /etc/mpich.conf, and would crash; use --module",
                         mpi, prefix);
    free(real_prefix);
    free(options);
    return status;
}

const ct_flavour ct_flavours[CT_FLAVOUR_COUNT] = {
    [CT_OPENMPI_FLAVOUR] = {"openmpi", OMPI_INFO, "OMPI_MCA_", ".openmpi/mca-params.conf",
                            "openmpi-mca-params-override.conf", find_openmpi_file,
                            check_openmpi_build},
    [CT_MPICH_FLAVOUR] = {"mpich", MPICHVERSION, "", .find_site_file = find_mpich_file},
};

const ct_flavour *ct_flavour_of(const char *mpi)
{
    for (int i = 0; i < CT_FLAVOUR_COUNT; i++)
        if (ct_starts_with(mpi, ct_flavours[i].name))
            return &ct_flavours[i];
    return NULL;
}

colltune_status ct_installed_mpi(const ct_flavour *flavour, const char *prefix,
                                 char mpi[COLLTUNE_NAME_SIZE], colltune_error *error)
{
    char *line = NULL;
    const char *label =
        flavour == &ct_flavours[CT_OPENMPI_FLAVOUR] ? "Open MPI v" : "MPICH Version:";
    CT_TRY(ask(prefix, flavour->program, (char *[]){NULL, "--version", NULL}, label, &line, error));
    snprintf(mpi, COLLTUNE_NAME_SIZE, "%s-%.*s", flavour->name, (int)strspn(line, "0123456789."),
             line);
    free(line);
    return COLLTUNE_OK;
}
