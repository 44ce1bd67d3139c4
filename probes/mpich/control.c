/* Steers MPICH and MVAPICH, which read their variables at each call. */
#include "probes/steering/controls.h"

#include "probes/cvar.h"
#include "probes/mpich/kin.h"
#include "probes/mpich/library.h"
#include "probes/mpich/names.h"
#include "probes/own.h"
#include "probes/report.h"
#include "probes/steering/conf.h"
#include "src/core/memory.h"
#include "src/core/status.h"
#include "src/runtime/running_mpi.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define FORCED "INTRA_ALGORITHM"
#define PREFIX "MPIR_CVAR_"
#define FALLBACK PREFIX "COLLECTIVE_FALLBACK"
#define TREE_START "{\"collective="

enum { NO_DEVICE_COLLECTIVES = 1, SILENT_FALLBACK = 2, PIECE = 800 };

typedef struct {
    colltune_collective collective;
    const char *name, *radix, *segment;
} known_algorithm;

#define ROW(collective, name, pattern, needs, radix, segment, others) \
    {COLLTUNE_##collective, name, radix, segment},
static const known_algorithm KNOWN[] = {CT_MPICH_ALGORITHMS(ROW)};

typedef struct {
    char text[CT_SETTING_NAME_SIZE];
} variable;

static variable variable_of(colltune_collective collective, const char *suffix)
{
    variable name;
    snprintf(name.text, sizeof name.text, PREFIX "%s_%s", ct_collectives[collective].name, suffix);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

static const ct_mpich_kin *kin;

/* Of an algorithm that the environment forced, and that would beat any file. */
static variable forcing;

/* The variable has a name under each prefix. A site file could set any that is left out. */
static void set_variable(const char *name, const char *value)
{
    const char *stem = ct_mpich_stem(name);
    for (const char *const *prefix = kin->prefixes; *prefix; prefix++) {
        variable alias;
        snprintf(alias.text, sizeof alias.text, "%s%s", *prefix, stem);
        const char *before = getenv(alias.text);
        if (strstr(stem, FORCED) && before && strcmp(before, "auto") != 0)
            forcing = alias;
        setenv(alias.text, value, 1);
    }
}

static void prepare(const ct_mode *mode)
{
    char mpi[COLLTUNE_NAME_SIZE];
    ct_mpi_name(mpi);
    kin = ct_mpi_is_of_family(mpi, ct_mvapich.family) ? &ct_mvapich : &ct_mpich;
    for (size_t i = 0; i < CT_LENGTH(KNOWN); i++)
        set_variable(variable_of(KNOWN[i].collective, FORCED).text, "auto");
    set_variable(CT_MPICH_MAIN_VARIABLE, "");
    set_variable(CT_MPICH_DEVICE_VARIABLE, "");
    /* Otherwise a timing could belong to another algorithm than the one asked for. */
    if (!mode->tuning_directory)
        set_variable(FALLBACK, "error");
    if (mode->tuning_directory)
        ct_read_conf(mode->tuning_directory, kin->conf, set_variable);
    ct_own_prepare();
}

/* A value is its position in the help text's list of "NAME - PURPOSE", which starts with auto.
 * Version 4.0 runs the lines together. 0 if the install lacks the algorithm. */
static int id_of(const known_algorithm *algorithm)
{
    char *text = ct_cvar_description(variable_of(algorithm->collective, FORCED).text);
    size_t length = strlen(algorithm->name);
    int found = 0;
    int position = 0;
    for (const char *dash = text; !found && (dash = strstr(dash, " - ")); dash++, position++) {
        const char *end = dash;
        while (end > text && end[-1] == ' ')
            end--;
        if (end > text + length && end[-(int)length - 1] != '_' &&
            strncmp(end - length, algorithm->name, length) == 0)
            found = position;
    }
    free(text);
    return found;
}

/* In a file, a name that the library does not know gives wrong results and no error. */
static bool has_leaf(const known_algorithm *algorithm)
{
    const char *collective = ct_collectives[algorithm->collective].name;
    char *leaf = ct_format("algorithm=MPIR_%c%s_intra_%s", toupper((unsigned char)*collective),
                           collective + 1, algorithm->name);
    bool found = ct_find_in_library(leaf, "") != NULL;
    free(leaf);
    return found;
}

static bool report_tree(const char *fact, const char *mark)
{
    const char *tree = ct_find_in_library(TREE_START, mark);
    for (size_t at = 0, length = tree ? strlen(tree) : 0; at < length; at += PIECE)
        ct_reply("fact %s %.*s", fact, PIECE, tree + at);
    return tree != NULL;
}

static void report_install(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    const char *device = strstr(version, "Device:");
    device = device ? device + strcspn(device, " \t") : "";
    device += strspn(device, " \t");
    ct_reply("fact transports %.*s", (int)strcspn(device, "\n"), device);
    if (!report_tree(CT_FACT_MAIN_TREE, "algorithm=MPIR_Bcast")) {
        ct_reply("fact " CT_FACT_WARNINGS " This %s has no decision tree in a shared library, so "
                 "no tuning file can be made for it. Only the selector is tuned.",
                 kin->title);
        return;
    }
    report_tree(CT_FACT_DEVICE_TREE, "composition=");
    if (*forcing.text)
        ct_reply("fact " CT_FACT_WARNINGS " %s is set here. It beats any tuning file, so unset it "
                 "for jobs too.",
                 forcing.text);
    for (const known_algorithm *each = KNOWN; each < KNOWN + CT_LENGTH(KNOWN); each++)
        if (id_of(each) != 0 && has_leaf(each))
            ct_reply("algorithm %s %s %d", ct_collectives[each->collective].name, each->name,
                     id_of(each));
}

/* Early releases lack the variables, and have no tree either. */
static void check_settings(void)
{
    for (size_t i = 0; i < CT_LENGTH(KNOWN); i++) {
        variable name = variable_of(KNOWN[i].collective, FORCED);
        if (ct_cvar_exists(name.text) && ct_cvar_read_int(name.text) != 0)
            ct_give_up("the site's mpich.conf forces %s", name.text);
    }
}

static void start(const ct_mode *mode)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check_settings();
    ct_own_start();
    if (rank == 0 && !mode->tuning_directory)
        report_install();
}

/* The device layer would otherwise split the call by node, or serve it from shared memory. */
static void force(colltune_collective collective, const colltune_choice *choice,
                  ct_steering *steering)
{
    const known_algorithm *each = KNOWN;
    while (each->collective != collective || strcmp(each->name, choice->algorithm) != 0)
        if (++each == KNOWN + CT_LENGTH(KNOWN))
            ct_give_up("no such %s algorithm: %s", ct_collectives[collective].name,
                       choice->algorithm);
    if (id_of(each) == 0)
        ct_give_up("this %s has no %s algorithm %s", kin->title, ct_collectives[collective].name,
                   each->name);
    ct_steering_add(steering, "MPIR_CVAR_DEVICE_COLLECTIVES", NO_DEVICE_COLLECTIVES);
    ct_steering_add(steering, variable_of(collective, FORCED).text, id_of(each));
    if (*each->radix && choice->radix)
        ct_steering_add(steering, variable_of(collective, each->radix).text, choice->radix);
    if (*each->segment)
        ct_steering_add(steering, variable_of(collective, each->segment).text,
                        choice->segment_bytes);
}

/* The device layer moves to shared memory only after a few calls on a communicator. */
static void age(MPI_Comm comm, colltune_collective collective)
{
    int calls = ct_cvar_exists("MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD")
                    ? ct_cvar_read_int("MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD")
                    : 0;
    for (int call = 0, in = 0, out = 0; call < calls && call < CT_MAX_CHOICES; call++) {
        if (collective == COLLTUNE_BCAST)
            PMPI_Bcast(&in, 1, MPI_INT, 0, comm);
        else if (collective == COLLTUNE_REDUCE)
            PMPI_Reduce(&in, &out, 1, MPI_INT, MPI_SUM, 0, comm);
        else if (collective == COLLTUNE_ALLREDUCE)
            PMPI_Allreduce(&in, &out, 1, MPI_INT, MPI_SUM, comm);
        else if (collective == COLLTUNE_BARRIER)
            PMPI_Barrier(comm);
    }
}

static ct_steering steer(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice)
{
    ct_steering steering = {0};
    MPI_Comm_dup(parent, &steering.comm);
    if (ct_choice_is_default(choice))
        age(steering.comm, collective);
    else if (!ct_is_own(choice))
        force(collective, choice, &steering);
    ct_own_steer(steering.comm, collective, choice);
    return steering;
}

static ct_steering steer_as_file(MPI_Comm parent, colltune_collective collective,
                                 const colltune_choice *choice, unsigned *guards)
{
    ct_steering steering = steer(parent, collective, choice);
    bool is_forced = steering.setting_count > 0;
    *guards = is_forced ? ct_mpich_guards(collective, choice->algorithm) : 0;
    if (is_forced)
        ct_steering_add(&steering, FALLBACK, SILENT_FALLBACK);
    return steering;
}

const ct_control ct_mpich_control = {prepare, start, steer, steer_as_file};
