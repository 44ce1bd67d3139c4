#include "probes/openmpi/components.h"

#include "probes/cvar.h"
#include "probes/openmpi/names.h"
#include "probes/openmpi/ucc.h"
#include "probes/report.h"
#include "src/core/memory.h"
#include "src/core/status.h"

#include <string.h>
#include <unistd.h>

#define HAN_MODULE "coll_han_%s_dynamic_global_communicator_module"
#define HAN_ALGORITHM "coll_han_use_%s_algorithm"
#define HAN_USES_FILE "coll_han_use_dynamic_file_rules"

enum { TUNED_MODULE = 3, SIMPLE_ALGORITHM = 2 };

static bool han_is_in_charge;

typedef struct {
    char text[CT_CVAR_NAME_SIZE];
} variable;

#define VARIABLE(name, ...) \
    variable name;          \
    snprintf((name).text, sizeof(name).text, __VA_ARGS__)

void ct_set_mca_parameter(const char *name, const char *value)
{
    char *key = ct_format("OMPI_MCA_%s", name);
    if (value)
        setenv(key, value, 1);
    else
        unsetenv(key);
    free(key);
}

void ct_components_prepare(const ct_mode *mode)
{
    bool tuned = mode->tuning_directory != NULL;
    ct_set_mca_parameter(HAN_USES_FILE, tuned ? NULL : "0");
    ct_set_mca_parameter("coll_han_dynamic_rules_filename", NULL);
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++) {
        VARIABLE(module, HAN_MODULE, ct_collectives[each].name);
        VARIABLE(algorithm, HAN_ALGORITHM, ct_collectives[each].name);
        ct_set_mca_parameter(module.text, NULL);
        ct_set_mca_parameter(algorithm.text,
                             tuned || !(CT_HAN_COLLECTIVES >> each & 1) ? NULL : "0");
    }
}

/* These pass calls on to the next component, or serve only what tuned never does. */
static bool is_harmless(const char *component)
{
    static const char *const harmless[] = {"accelerator", "cuda", "demo",       "ftagree", "inter",
                                           "libnbc",      "self", "monitoring", "sync",    "tuned"};
    for (size_t i = 0; i < CT_LENGTH(harmless); i++)
        if (strcmp(component, harmless[i]) == 0)
            return true;
    return false;
}

/* A component that found no hardware has lost its variables, or has switched itself off. */
static bool outranks_tuned(const char *component)
{
    VARIABLE(priority, "coll_%.100s_priority", component);
    VARIABLE(enable, "coll_%.100s_enable", component);
    return !is_harmless(component) && ct_cvar_exists(priority.text) &&
           ct_cvar_read_int(priority.text) > ct_cvar_read_int("coll_tuned_priority") &&
           (!ct_cvar_exists(enable.text) || ct_cvar_read_int(enable.text) != 0);
}

static int priority_of(const char *component)
{
    VARIABLE(priority, "coll_%.100s_priority", component);
    return ct_cvar_read_int(priority.text);
}

/* The foremost that outranks tuned, or "". han does not count where it can pass calls on. */
static variable find_rival(void)
{
    variable rival = {"tuned"};
    int count = 0;
    MPI_T_cvar_get_num(&count);
    for (int index = 0; index < count; index++) {
        char name[CT_CVAR_NAME_SIZE];
        const char *suffix = ct_cvar_describe(index, name, NULL) ? strstr(name, "_priority") : NULL;
        if (!suffix || strncmp(name, "coll_", 5) != 0 || suffix <= name + 5)
            continue;
        VARIABLE(component, "%.*s", (int)(suffix - name - 5), name + 5);
        if (outranks_tuned(component.text) &&
            priority_of(component.text) > priority_of(rival.text) &&
            !(han_is_in_charge && strcmp(component.text, "han") == 0))
            rival = component;
    }
    return strcmp(rival.text, "tuned") == 0 ? (variable){""} : rival;
}

/* What the launcher or the environment says about components, a job may not say. */
static void report_passing_settings(void)
{
    for (char **entry = environ; *entry; entry++) {
        bool selects = strncmp(*entry, "OMPI_MCA_coll=", 14) == 0 ||
                       (strncmp(*entry, "OMPI_MCA_coll_", 14) == 0 &&
                        (strstr(*entry, "_priority=") || strstr(*entry, "_enable=")));
        if (selects)
            ct_reply("fact " CT_FACT_CAVEATS " Timings were taken with %s. A job without that "
                     "setting may gain nothing.",
                     *entry);
    }
}

static void check_han_rules(const ct_mode *mode)
{
    if (!ct_cvar_read_int(HAN_USES_FILE))
        return;
    char *path = ct_cvar_read_text("coll_han_dynamic_rules_filename");
    if (!mode->tuning_directory || access(path, R_OK) != 0)
        ct_give_up(
            "han reads its rules from \"%s\". Does openmpi-mca-params-override.conf set that, "
            "or is --dir missing on a node?",
            path);
    free(path);
}

bool ct_components_start(const ct_mode *mode)
{
    /* Before version 5, han lacks the variables by which it is steered. */
    han_is_in_charge = ct_cvar_exists("coll_han_use_bcast_algorithm") && outranks_tuned("han");
    variable rival = find_rival();
    ct_reply("fact " CT_FACT_COMPONENT " %s", *rival.text        ? rival.text
                                              : han_is_in_charge ? "han"
                                                                 : "tuned");
    report_passing_settings();
    if (strcmp(rival.text, "ucc") == 0 && ct_ucc_can_be_steered() &&
        !(han_is_in_charge && priority_of("han") >= priority_of("ucc"))) {
        ct_ucc_start();
        return false;
    }
    if (*rival.text) {
        ct_reply("fact " CT_FACT_WARNINGS
                 " Open MPI's %s component outranks tuned, so a rules file "
                 "would have no effect. Only the selector is tuned.",
                 rival.text);
        return false;
    }
    if (han_is_in_charge)
        check_han_rules(mode);
    for (colltune_collective each = 0; han_is_in_charge && each < CT_OPENMPI_TUNED_COUNT; each++) {
        if (CT_HAN_COLLECTIVES >> each & 1)
            ct_reply("algorithm %s " CT_HAN_BYPASSED " 1", ct_collectives[each].name);
        /* It is read-only in 5.0.0 to 5.0.6. */
        VARIABLE(algorithm, HAN_ALGORITHM, ct_collectives[each].name);
        if (CT_HAN_SIMPLE_COLLECTIVES >> each & 1 && ct_cvar_is_writable(algorithm.text))
            ct_reply("algorithm %s " CT_HAN_SIMPLE " 1", ct_collectives[each].name);
    }
    return true;
}

bool ct_is_han_choice(const colltune_choice *choice)
{
    return !strcmp(choice->algorithm, CT_HAN_SIMPLE) || !strcmp(choice->algorithm, CT_HAN_BYPASSED);
}

void ct_han_steer(colltune_collective collective, const colltune_choice *choice,
                  ct_steering *steering)
{
    if (!han_is_in_charge || !(CT_HAN_COLLECTIVES >> collective & 1))
        return;
    bool simple = strcmp(choice->algorithm, CT_HAN_SIMPLE) == 0;
    VARIABLE(name, simple ? HAN_ALGORITHM : HAN_MODULE, ct_collectives[collective].name);
    ct_steering_add(steering, name.text, simple ? SIMPLE_ALGORITHM : TUNED_MODULE);
}
