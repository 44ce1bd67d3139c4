/* Runs the MPI's algorithms through the conformance battery, on the site's own MPI. What they fail
 * goes into the site's catalog, and every outcome into its store, so that it is paid for once. */
#ifndef CT_CONFORMANCE_H
#define CT_CONFORMANCE_H

#include "tuner/measure/cluster.h"
#include "tuner/site/site.h"

typedef struct {
    ct_site *site;
    ct_cluster *cluster;
    ct_probe *probe; /* it is started if need be, and may be left stopped */
    double end_s;
    unsigned untestable; /* the collectives whose default has failed */
} ct_testing;

/* Tests those of the choices that the assumptions admit, as far as time allows. */
colltune_status ct_test_choices(ct_testing *testing, colltune_collective collective,
                                const ct_choices *choices, unsigned assumptions,
                                colltune_error *error);

/* Whether the assumptions admit the choice, and it has passed every trial that it could fail. */
bool ct_has_passed(ct_testing *testing, colltune_collective collective,
                   const colltune_choice *choice, unsigned assumptions);

#endif
