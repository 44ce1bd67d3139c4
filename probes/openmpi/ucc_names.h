/* What the probe and the tuner must agree on about UCC, as Open MPI calls it. */
#ifndef CT_UCC_NAMES_H
#define CT_UCC_NAMES_H

#include "src/core/call.h"

#include <stdio.h>
#include <string.h>

#define CT_UCC_TUNE "UCC_TL_UCP_TUNE"

/* Under Open MPI, a variable of UCC's with this in front wins over the plain one. */
#define CT_UCC_OVERRIDE "OMPI_"

/* A tuning sets this too, to the site's own rules. So a later calibration can bring them back. */
#define CT_UCC_REPLACED "COLLTUNE_REPLACED_UCC_RULES"
#define CT_UCC_NO_RULES "none"

#define CT_UCC_PREFIX "ucc_" /* of a choice; UCC's name for the algorithm follows */
#define CT_UCC_OFF "ucc_off"

/* Facts that only a probe which can steer UCC reports. The site's rules have a line each. */
#define CT_FACT_UCC_VERSION "ucc_version"
#define CT_FACT_UCC_RULES "ucc_tune"

/* NULL for a collective that UCC's UCP transport does not serve. */
static inline const char *ct_ucc_name_of(colltune_collective collective)
{
    static const char *const names[COLLTUNE_COLLECTIVE_COUNT] = {
        [COLLTUNE_ALLGATHER] = "allgather",
        [COLLTUNE_ALLGATHERV] = "allgatherv",
        [COLLTUNE_ALLREDUCE] = "allreduce",
        [COLLTUNE_ALLTOALL] = "alltoall",
        [COLLTUNE_ALLTOALLV] = "alltoallv",
        [COLLTUNE_BARRIER] = "barrier",
        [COLLTUNE_BCAST] = "bcast",
        [COLLTUNE_GATHER] = "gather",
        [COLLTUNE_GATHERV] = "gatherv",
        [COLLTUNE_REDUCE] = "reduce",
        [COLLTUNE_REDUCE_SCATTER] = "reduce_scatterv",
        [COLLTUNE_REDUCE_SCATTER_BLOCK] = "reduce_scatter",
        [COLLTUNE_SCATTERV] = "scatterv",
    };
    return names[collective];
}

/* The end of a rule: a score, and an algorithm. The highest score beats UCC's other transports. */
static inline void ct_ucc_write_action(FILE *out, const colltune_choice *choice)
{
    if (strcmp(choice->algorithm, CT_UCC_OFF) == 0)
        fputs("0", out);
    else
        fprintf(out, "inf:@%s", choice->algorithm + strlen(CT_UCC_PREFIX));
}

#endif
