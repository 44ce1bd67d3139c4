/* What the probe and the tuner must agree on about Intel MPI. */
#ifndef CT_INTELMPI_NAMES_H
#define CT_INTELMPI_NAMES_H

#include "src/core/call.h"

#include <ctype.h>
#include <stdio.h>

#define CT_INTELMPI_CONF "intelmpi.conf"

/* Says that the probe has steered this MPI. */
#define CT_FACT_PRESETS "presets"

/* Intel numbers its algorithms, and has names for only some of them. */
#define CT_INTELMPI_PRESET "preset_"

/* In the environment, and in MPI_T. */
#define CT_INTELMPI_VARIABLE "I_MPI_ADJUST_"
#define CT_INTELMPI_CVAR "MPIR_CVAR_USE_"

typedef struct {
    char text[COLLTUNE_NAME_SIZE];
} ct_intelmpi_name;

static inline ct_intelmpi_name ct_intelmpi_name_of(const char *prefix,
                                                   colltune_collective collective)
{
    ct_intelmpi_name name;
    snprintf(name.text, sizeof name.text, "%s%s", prefix, ct_collectives[collective].name);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

#endif
