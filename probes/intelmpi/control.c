/* Intel MPI reads its presets once, inside MPI_Init. So a launch has one for each collective, or
 * the default, and the tuner must ask only for what it launched. */
#include "probes/steering/controls.h"

#include "probes/cvar.h"
#include "probes/intelmpi/names.h"
#include "probes/own.h"
#include "probes/report.h"
#include "probes/steering/conf.h"

#include <stdlib.h>
#include <string.h>

/* One that the environment had, or "". */
static ct_intelmpi_name shut_out;

static void set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}

static void prepare(const ct_mode *mode)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_intelmpi_name name = ct_intelmpi_name_of(CT_INTELMPI_VARIABLE, each);
        shut_out = getenv(name.text) ? name : shut_out;
        unsetenv(name.text);
    }
    /* The autotuner would change algorithms between the timings. */
    unsetenv("I_MPI_TUNING_MODE");
    if (mode->tuning_directory)
        ct_read_conf(mode->tuning_directory, CT_INTELMPI_CONF, set_variable);
    for (char *const *setting = mode->settings; *setting; setting++)
        putenv(*setting);
    ct_own_prepare();
}

/* The help text gives their range. */
static void report_presets(colltune_collective collective)
{
    static const char label[] = "range: 0-";
    char *help = ct_cvar_description(ct_intelmpi_name_of(CT_INTELMPI_CVAR, collective).text);
    const char *range = strstr(help, label);
    long last = range ? strtol(range + strlen(label), NULL, 10) : 0;
    for (long id = 1; id <= last; id++)
        ct_reply("algorithm %s " CT_INTELMPI_PRESET "%ld %ld", ct_collectives[collective].name, id,
                 id);
    free(help);
}

static void start(const ct_mode *mode)
{
    (void)mode;
    ct_own_start();
    const char *fabrics = getenv("I_MPI_FABRICS");
    ct_reply("fact transports %s", fabrics && *fabrics ? fabrics : "shm:ofi");
    ct_reply("fact " CT_FACT_PRESETS " at launch");
    ct_reply("fact " CT_FACT_CAVEATS " Intel MPI applies a tuning file to jobs of every size, so "
             "keep it from those that are larger than the calibration. The selector has no such "
             "limit.");
    if (*shut_out.text)
        ct_reply("fact " CT_FACT_WARNINGS " %s was shut out here, so gains are stated against "
                 "Intel MPI without it.",
                 shut_out.text);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (!ct_is_nonblocking(each))
            report_presets(each);
}

static ct_steering steer(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice)
{
    const char *launched = getenv(ct_intelmpi_name_of(CT_INTELMPI_VARIABLE, collective).text);
    size_t length = strlen(CT_INTELMPI_PRESET);
    bool is_launched = launched && strncmp(choice->algorithm, CT_INTELMPI_PRESET, length) == 0 &&
                       strcmp(choice->algorithm + length, launched) == 0;
    colltune_choice unsteered = is_launched ? ct_choice_named(CT_DEFAULT) : *choice;
    return ct_standard_control.steer(parent, collective, &unsteered);
}

const ct_control ct_intelmpi_control = {.prepare = prepare, .start = start, .steer = steer};
