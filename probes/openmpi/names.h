/* What the probe and the tuner must agree on about Open MPI. */
#ifndef CT_OPENMPI_NAMES_H
#define CT_OPENMPI_NAMES_H

#include "src/core/colltune.h"

/* The collectives below this number are those that the tuned component serves. */
#define CT_OPENMPI_TUNED_COUNT (COLLTUNE_SCATTER + 1)

#define CT_OPENMPI_RULES "openmpi.rules"
#define CT_OPENMPI_HAN_RULES "openmpi-han.rules"
#define CT_OPENMPI_CONF "openmpi.conf"
#define CT_OPENMPI_SIGNATURE "# Written by colltune"          /* how its rules file starts */
#define CT_OPENMPI_SAFETY_MARK "# From a table of version 2." /* which earlier ones lack */
#define CT_OPENMPI_TUNE_FILES "mca_base_envar_file_prefix"    /* what mpirun --tune sets */
#define CT_OPENMPI_VARIABLES "mca_base_env_list"              /* what mpirun sets for the ranks */
#define CT_OPENMPI_RADIX "coll_tuned_bcast_algorithm_knomial_radix"

/* Parameters that change what a rule's algorithm does. They are 0 unless a site has set them. */
#define CT_OPENMPI_REQUEST_LIMITS                                                                 \
    {                                                                                             \
        "coll_tuned_alltoall_algorithm_max_requests", "coll_tuned_reduce_algorithm_max_requests", \
            "coll_tuned_scatter_algorithm_max_requests"                                           \
    }

/* The collectives that han takes from tuned where a communicator has several ranks on each of
 * several nodes, and those of them for which its simple algorithm is tried. */
enum {
    CT_HAN_SIMPLE_COLLECTIVES =
        1 << COLLTUNE_ALLREDUCE | 1 << COLLTUNE_BCAST | 1 << COLLTUNE_REDUCE,
    CT_HAN_COLLECTIVES = CT_HAN_SIMPLE_COLLECTIVES | 1 << COLLTUNE_ALLGATHER |
                         1 << COLLTUNE_BARRIER | 1 << COLLTUNE_GATHER | 1 << COLLTUNE_SCATTER,
};

#define CT_HAN_SIMPLE "han_simple"
#define CT_HAN_BYPASSED "han_bypassed" /* tuned's own choice, in han's place */

/* The fact that names the component which serves calls before tuned does, or tuned itself. */
#define CT_FACT_COMPONENT "component"

#endif
