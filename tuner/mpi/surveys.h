/* The trials that algorithms have failed in the releases of MPIs that were surveyed. A release
 * between two of them is taken to have the faults of both, and any other those of the nearest. */
#ifndef CT_SURVEYS_H
#define CT_SURVEYS_H

#include "tuner/mpi/adapter.h"

#define EVERY_ALGORITHM "*"

typedef struct {
    colltune_collective collective;
    const char *algorithm;
    unsigned hazards, segment_hazards;
} ct_known_hazard;

struct ct_survey {
    const char *mpi;
    const ct_known_hazard *hazards; /* up to one that names no algorithm */
};

/* `mpi` is a name such as openmpi-4.1.6. */
void ct_add_known_hazards(ct_catalog *catalog, const char *mpi);

/* The trials that the default and every algorithm fail. No program that works makes such calls. */
unsigned ct_unsupported_trials(const char *mpi, colltune_collective collective);

#endif
