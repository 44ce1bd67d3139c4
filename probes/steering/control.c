/* Picks the control for the MPI that is running. That need not be the one whose header the probe
 * was built with, since several share one binary interface. */
#include "probes/steering/controls.h"

#include "src/runtime/running_mpi.h"

#include <string.h>

static const struct {
    const char *family, *first_release;
    const ct_control *control;
} CONTROLS[] = {
#if defined(OPEN_MPI)
    {"openmpi", "openmpi-0", &ct_openmpi_control},
#elif defined(MPICH_VERSION)
    {"mpich", "mpich-0", &ct_mpich_control},
    {"mvapich", "mvapich-4", &ct_mpich_control},
    {"intelmpi", "intelmpi-2021", &ct_intelmpi_control},
#endif
    {NULL, NULL, &ct_standard_control},
};

static const ct_control *control;

void ct_control_prepare(const ct_mode *mode)
{
    char mpi[COLLTUNE_NAME_SIZE];
    ct_mpi_name(mpi);
    size_t i = 0;
    while (CONTROLS[i].family && !(ct_mpi_is_of_family(mpi, CONTROLS[i].family) &&
                                   strverscmp(mpi, CONTROLS[i].first_release) >= 0))
        i++;
    control = CONTROLS[i].control;
    control->prepare(mode);
}

void ct_control_start(const ct_mode *mode)
{
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    control->start(mode);
}

void ct_control_finish(void)
{
    MPI_T_finalize();
}

ct_steering ct_control_steer(MPI_Comm parent, colltune_collective collective,
                             const colltune_choice *choice)
{
    return control->steer(parent, collective, choice);
}

ct_steering ct_control_steer_as_file(MPI_Comm parent, colltune_collective collective,
                                     const colltune_choice *choice, unsigned *guards)
{
    *guards = 0;
    return control->steer_as_file ? control->steer_as_file(parent, collective, choice, guards)
                                  : control->steer(parent, collective, choice);
}
