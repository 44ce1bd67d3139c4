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

/* SimGrid makes a communicator with a bcast on it, which hides the set-up that a
 * program's first bcast on MPI_COMM_WORLD pays. Repeating that bcast tells the two apart. */
static ct_steering dup_and_time_set_up(MPI_Comm parent)
{
    ct_steering steering = {0};
    MPI_Barrier(parent);
    double start_s = ct_now_s();
    MPI_Comm_dup(parent, &steering.comm);
    double made_s = ct_now_s();
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, steering.comm);
    steering.set_up_s = (made_s - start_s) - (ct_now_s() - made_s);
    return steering;
}

ct_steering ct_control_steer(MPI_Comm parent, colltune_collective collective,
                             const colltune_choice *choice)
{
    if (collective == COLLTUNE_BCAST && ct_choice_is_default(choice))
        return dup_and_time_set_up(parent);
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
