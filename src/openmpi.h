/* What the probe and the tuner must agree on about Open MPI. */
#ifndef CT_OPENMPI_H
#define CT_OPENMPI_H

#include "src/colltune.h"

/* The collectives below this number are those that the tuned component serves. */
#define CT_OPENMPI_TUNED_COUNT (COLLTUNE_SCATTER + 1)

#define CT_OPENMPI_RULES "openmpi.rules"
#define CT_OPENMPI_CONF "openmpi.conf"
#define CT_OPENMPI_RADIX "coll_tuned_bcast_algorithm_knomial_radix"

/* Parameters that change what a rule's algorithm does. They are 0 unless a site has set them. */
#define CT_OPENMPI_REQUEST_LIMITS                                                                 \
    {                                                                                             \
        "coll_tuned_alltoall_algorithm_max_requests", "coll_tuned_reduce_algorithm_max_requests", \
            "coll_tuned_scatter_algorithm_max_requests"                                           \
    }

#endif
