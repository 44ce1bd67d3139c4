#include "probes/openmpi/libnbc.h"

#include "probes/cvar.h"
#include "probes/openmpi/components.h"
#include "probes/openmpi/ucc.h"
#include "probes/report.h"
#include "src/algorithms/libnbc.h"
#include "src/selector/selector.h"

#include <stdio.h>
#include <string.h>

static void name_variable(const ct_algorithm *algorithm, char name[CT_CVAR_NAME_SIZE])
{
    snprintf(name, CT_CVAR_NAME_SIZE, CT_LIBNBC_VARIABLE,
             ct_collectives[algorithm->collective].name);
}

void ct_libnbc_prepare(void)
{
    for (int i = 0; i < ct_libnbc_algorithm_count; i++) {
        char variable[CT_CVAR_NAME_SIZE];
        name_variable(&ct_libnbc_algorithms[i], variable);
        ct_set_mca_parameter(variable, "0");
    }
}

/* The selector writes an id without asking, so this install must mean the same by it. */
static bool is_installed(const ct_algorithm *algorithm)
{
    char name[CT_CVAR_NAME_SIZE];
    name_variable(algorithm, name);
    MPI_T_enum values = ct_cvar_values(name);
    int id = 0;
    return values != MPI_T_ENUM_NULL &&
           MPI_T_enum_get_item(values, algorithm->id, &id, name, &(int){sizeof name}) ==
               MPI_SUCCESS &&
           id == algorithm->id && strcmp(name, algorithm->name) == 0;
}

void ct_libnbc_start(void)
{
    for (int i = 0; i < ct_libnbc_algorithm_count; i++) {
        const ct_algorithm *each = &ct_libnbc_algorithms[i];
        if (is_installed(each) && !ct_ucc_serves(each->collective))
            ct_reply("algorithm %s %s %d", ct_collectives[each->collective].name, each->name,
                     each->id);
    }
}

ct_steering ct_libnbc_steer(MPI_Comm parent, colltune_collective collective,
                            const colltune_choice *choice)
{
    ct_steering steering = {0};
    MPI_Comm_dup(parent, &steering.comm);
    if (!ct_selector_force(steering.comm, collective, choice))
        ct_give_up("this Open MPI has no %s algorithm %s", ct_collectives[collective].name,
                   choice->algorithm);
    return steering;
}
