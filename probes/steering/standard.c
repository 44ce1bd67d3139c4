#include "probes/steering/controls.h"

#include "probes/own.h"
#include "probes/report.h"

static void prepare(const ct_mode *mode)
{
    (void)mode;
    ct_own_prepare();
}

static void start(const ct_mode *mode)
{
    (void)mode;
    ct_own_start();
    ct_reply("fact transports unknown");
    ct_reply("fact " CT_FACT_WARNINGS
             " colltune knows no tuning file for this MPI. Only the selector is tuned.");
}

static ct_steering steer(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice)
{
    if (!ct_is_own(choice) && !ct_choice_is_default(choice))
        ct_give_up("this MPI cannot be made to run %s", choice->algorithm);
    ct_steering steering = {0};
    MPI_Comm_dup(parent, &steering.comm);
    ct_own_steer(steering.comm, collective, choice);
    return steering;
}

const ct_control ct_standard_control = {.prepare = prepare, .start = start, .steer = steer};
