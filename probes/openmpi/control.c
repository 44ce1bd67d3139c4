/* Steers Open MPI's tuned component, which copies its variables into each new communicator. */
#include "probes/steering/controls.h"

#include "probes/cvar.h"
#include "probes/openmpi/components.h"
#include "probes/openmpi/libnbc.h"
#include "probes/openmpi/names.h"
#include "probes/openmpi/ucc.h"
#include "probes/openmpi/ucc_settings.h"
#include "probes/own.h"
#include "probes/report.h"
#include "src/core/memory.h"
#include "src/core/status.h"
#include "src/core/trials.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RULES_FILE "coll_tuned_dynamic_rules_filename"
#define NO_RULES "/dev/null"

enum { USUAL_FANOUT = 4 };

static const char *const REQUEST_LIMITS[] = CT_OPENMPI_REQUEST_LIMITS;

typedef struct {
    char text[CT_CVAR_NAME_SIZE];
} variable;

static variable variable_of(colltune_collective collective, const char *suffix)
{
    variable name;
    snprintf(name.text, sizeof name.text, "coll_tuned_%s_algorithm%s",
             ct_collectives[collective].name, suffix);
    return name;
}

/* As `mpirun --tune` does. The site's own tune files stay, since they may set up the network. */
static void add_tune_file(const char *directory)
{
    const char *others = getenv("OMPI_MCA_" CT_OPENMPI_TUNE_FILES);
    char *files =
        ct_format("%s/" CT_OPENMPI_CONF "%s%s", directory, others ? "," : "", others ? others : "");
    ct_set_mca_parameter(CT_OPENMPI_TUNE_FILES, files);
    free(files);
}

/* A setting in the environment that a tune file could not override, or "". */
static variable overriding;

static void note_if_set(const char *name, const char *harmless)
{
    char *key = ct_format("OMPI_MCA_%s", name);
    const char *value = getenv(key);
    if (value && strcmp(value, harmless) != 0)
        snprintf(overriding.text, sizeof overriding.text, "%s=%.150s", name, value);
    free(key);
}

static bool tuning_is_for_ucc;

static void prepare(const ct_mode *mode)
{
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        note_if_set(variable_of(each, "").text, "0");
    note_if_set("coll_tuned_use_dynamic_rules", "1");
    note_if_set(RULES_FILE, "");
    /* A tuning sets each of these itself, and the environment would hide it. */
    bool tuned = mode->tuning_directory != NULL;
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        ct_set_mca_parameter(variable_of(each, "").text, tuned ? NULL : "0");
    for (size_t i = 0; i < CT_LENGTH(REQUEST_LIMITS); i++)
        ct_set_mca_parameter(REQUEST_LIMITS[i], tuned ? NULL : "0");
    ct_set_mca_parameter(CT_OPENMPI_RADIX, tuned ? NULL : "4");
    ct_set_mca_parameter("coll_tuned_use_dynamic_rules", tuned ? NULL : "1");
    /* On Open MPI 4, a site's rules would beat the algorithm that is asked for. */
    ct_set_mca_parameter(RULES_FILE, tuned ? NULL : NO_RULES);
    if (tuned)
        add_tune_file(mode->tuning_directory);
    tuning_is_for_ucc = ct_ucc_prepare(mode);
    ct_components_prepare(mode);
    ct_libnbc_prepare();
    ct_own_prepare();
}

static void expect_rules_file(const char *expected)
{
    char *actual = ct_cvar_read_text(RULES_FILE);
    if (strcmp(actual, expected) != 0)
        ct_give_up("Open MPI reads its rules from \"%s\", not from %s. Does "
                   "openmpi-mca-params-override.conf set " RULES_FILE ", or is the directory "
                   "missing on a node?",
                   actual, expected);
    if (access(actual, R_OK) != 0)
        ct_give_up("a node cannot read %s; use a --dir that all nodes share", actual);
    free(actual);
}

static void check_settings(const ct_mode *mode)
{
    if (!ct_cvar_exists("coll_tuned_use_dynamic_rules"))
        ct_give_up("Open MPI's tuned component is switched off or not installed");
    if (!ct_cvar_read_int("coll_tuned_use_dynamic_rules"))
        ct_give_up("coll_tuned_use_dynamic_rules cannot be set. Does "
                   "openmpi-mca-params-override.conf fix it, or is --dir missing on a node?");
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        if (ct_cvar_read_int(variable_of(each, "").text) != 0)
            ct_give_up("openmpi-mca-params-override.conf forces %s", variable_of(each, "").text);
    char *rules = mode->tuning_directory ? ct_format("%s/" CT_OPENMPI_RULES, mode->tuning_directory)
                                         : ct_format(NO_RULES);
    expect_rules_file(rules);
    free(rules);
}

/* Lists the algorithm at `index`, and returns its id, or 0 past the last. Index 0 is "ignore". */
static int algorithm_at(colltune_collective collective, int index, char name[CT_CVAR_NAME_SIZE])
{
    MPI_T_enum values = ct_cvar_values(variable_of(collective, "").text);
    int count = 0;
    int size = CT_CVAR_NAME_SIZE;
    if (values == MPI_T_ENUM_NULL || MPI_T_enum_get_info(values, &count, name, &size) ||
        index >= count)
        return 0;
    int id = 0;
    size = CT_CVAR_NAME_SIZE;
    return MPI_T_enum_get_item(values, index, &id, name, &size) == MPI_SUCCESS ? id : 0;
}

/* Open MPI's own name for allgatherv's gather-then-broadcast would read as "no choice". */
static const char *spoken(const char *name)
{
    return strcmp(name, CT_DEFAULT) == 0 ? "basic_default" : name;
}

static void report_algorithms(colltune_collective collective)
{
    char name[CT_CVAR_NAME_SIZE];
    for (int index = 1, id = 0; (id = algorithm_at(collective, index, name)) != 0; index++)
        ct_reply("algorithm %s %s %d", ct_collectives[collective].name, spoken(name), id);
}

/* A component that found no hardware has been closed, and its variables are gone. */
static void report_transports(void)
{
    const char *beneath_pml = ct_cvar_exists("pml_cm_major_version") ? "mtl_" : "btl_";
    int count = 0;
    MPI_T_cvar_get_num(&count);
    for (int index = 0; index < count; index++) {
        char name[CT_CVAR_NAME_SIZE];
        if (!ct_cvar_describe(index, name, NULL))
            continue;
        char *suffix = strstr(name, "_major_version");
        if (suffix && (!strncmp(name, "pml_", 4) || !strncmp(name, beneath_pml, 4)))
            ct_reply("fact transports %.*s", (int)(suffix - name), name);
    }
}

static void start(const ct_mode *mode)
{
    if (!tuning_is_for_ucc)
        check_settings(mode);
    ct_own_start();
    report_transports();
    if (*overriding.text)
        ct_reply("fact " CT_FACT_WARNINGS
                 " %s was shut out here, but wins over mpirun --tune. It comes "
                 "from the environment or, on Open MPI 5, from a parameter file. Remove it, or use "
                 "colltune install.",
                 overriding.text);
    bool rules_take_effect = ct_components_start(mode);
    for (colltune_collective each = 0; rules_take_effect && each < CT_OPENMPI_TUNED_COUNT; each++)
        report_algorithms(each);
    ct_libnbc_start();
}

static int id_of(colltune_collective collective, const char *wanted)
{
    char name[CT_CVAR_NAME_SIZE];
    for (int index = 1, id = 0; (id = algorithm_at(collective, index, name)) != 0; index++)
        if (strcmp(spoken(name), wanted) == 0)
            return id;
    ct_give_up("this Open MPI has no %s algorithm %s", ct_collectives[collective].name, wanted);
}

static void write_if_present(colltune_collective collective, const char *suffix, int value)
{
    variable name = variable_of(collective, suffix);
    if (collective != COLLTUNE_ALLGATHERV && ct_cvar_exists(name.text))
        ct_cvar_write(name.text, value);
}

/* MPI_T calls allgatherv's variable a constant, though it is read like the others. Its index is
 * that of Open MPI's own registry, which gives its address. */
static void force_algorithm(colltune_collective collective, int id)
{
    variable name = variable_of(collective, "");
    if (collective != COLLTUNE_ALLGATHERV) {
        ct_cvar_write(name.text, id);
        return;
    }
    int (*get_value)(int index, void *address, void *source, void *file) = NULL;
    *(void **)&get_value = dlsym(RTLD_DEFAULT, "mca_base_var_get_value");
    int index = 0;
    int *address = NULL;
    if (!get_value || MPI_T_cvar_get_index(name.text, &index) != MPI_SUCCESS ||
        get_value(index, (void *)&address, NULL, NULL) != 0 || !address)
        ct_give_up("this Open MPI gives no way to set %s", name.text);
    *address = id;
}

static ct_steering steer(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice)
{
    if (ct_is_ucc_choice(choice))
        return ct_ucc_steer(parent, collective, choice);
    if (ct_is_nonblocking(collective))
        return ct_libnbc_steer(parent, collective, choice);
    bool is_forced = !ct_is_own(choice) && !ct_choice_is_default(choice);
    int id = is_forced && !ct_is_han_choice(choice) ? id_of(collective, choice->algorithm) : 0;
    ct_steering steering = {0};
    if (is_forced)
        ct_han_steer(collective, choice, &steering);
    if (!ct_is_own(choice) && choice->radix)
        ct_steering_add(&steering, CT_OPENMPI_RADIX, choice->radix);
    if (id != 0) {
        force_algorithm(collective, id);
        write_if_present(collective, "_segmentsize", choice->segment_bytes);
        write_if_present(collective, "_chain_fanout",
                         choice->fanout ? choice->fanout : USUAL_FANOUT);
    }
    MPI_Comm_dup(parent, &steering.comm);
    /* Left set, it would change the algorithms that call this collective in turn. */
    if (id != 0)
        force_algorithm(collective, 0);
    ct_own_steer(steering.comm, collective, choice);
    return steering;
}

/* Open MPI's algorithms always fall back, and its rules see nothing but a size. It keeps derived
 * datatypes from UCC, and the selector keeps a user's operations from libnbc's rules. */
static ct_steering steer_as_file(MPI_Comm parent, colltune_collective collective,
                                 const colltune_choice *choice, unsigned *guards)
{
    *guards = ct_is_ucc_choice(choice)        ? CT_GUARD_DERIVED
              : ct_is_nonblocking(collective) ? CT_GUARD_USER_OPS
                                              : 0;
    return steer(parent, collective, choice);
}

const ct_control ct_openmpi_control = {prepare, start, steer, steer_as_file};
