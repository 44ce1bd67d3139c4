/* The ways to steer an MPI. Each has the functions of control.h. */
#ifndef CT_CONTROLS_H
#define CT_CONTROLS_H

#include "probes/control.h"

typedef struct {
    void (*prepare)(const ct_mode *mode);
    void (*start)(const ct_mode *mode);
    ct_steering (*steer)(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice);
    /* NULL where it is the same as `steer`, with no guards. */
    ct_steering (*steer_as_file)(MPI_Comm parent, colltune_collective collective,
                                 const colltune_choice *choice, unsigned *guards);
} ct_control;

extern const ct_control ct_openmpi_control, ct_mpich_control, ct_intelmpi_control;

/* For any MPI: it offers the default and colltune's own algorithms. */
extern const ct_control ct_standard_control;

#endif
