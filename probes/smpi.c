/* The probe under SimGrid. The launcher's options choose the algorithm for the whole launch. */
#include "probes/control.h"
#include "probes/platform.h"
#include "probes/report.h"

#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/version.h>

const bool ct_simulated = true;

double ct_now_s(void)
{
    return simgrid_get_clock();
}

void ct_wait_until(double time_s)
{
    if (time_s > ct_now_s())
        sg_actor_sleep_for(time_s - ct_now_s());
}

void ct_sleep_until_done(MPI_Request *request, double awake_s)
{
    (void)awake_s;
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

void ct_control_prepare(const ct_mode *mode)
{
    (void)mode;
}

void ct_control_start(const ct_mode *mode)
{
    (void)mode;
    ct_reply("fact mpi smpi-%d.%d", SIMGRID_VERSION_MAJOR, SIMGRID_VERSION_MINOR);
    ct_reply("fact transports simulated");
}

void ct_control_finish(void)
{
}

ct_steering ct_control_steer(MPI_Comm parent, colltune_collective collective,
                             const colltune_choice *choice)
{
    (void)collective;
    (void)choice;
    ct_steering steering = {0};
    MPI_Comm_dup(parent, &steering.comm);
    return steering;
}

void ct_control_engage(const ct_steering *steering)
{
    (void)steering;
}

ct_steering ct_control_steer_as_file(MPI_Comm parent, colltune_collective collective,
                                     const colltune_choice *choice, unsigned *guards)
{
    *guards = 0;
    return ct_control_steer(parent, collective, choice);
}
