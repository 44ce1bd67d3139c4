/* Runs the MPI's algorithms through the conformance battery, on the site's own MPI. What they fail
 * goes into the site's catalog, and every outcome into its store, so that it is paid for once. */
#ifndef CT_CONFORMANCE_H
#define CT_CONFORMANCE_H

#include "tuner/decide/tuning.h"
#include "tuner/measure/cluster.h"

typedef struct {
    ct_site *site;
    const ct_cluster *cluster;
    ct_probe *probe; /* of the search; it is started if need be, and may be left stopped */
    double end_s;
    /* What has come of it. The first two are sets of collectives. */
    unsigned untestable; /* their default fails */
    unsigned failed;     /* the choice of a rule did */
    size_t untested_rules;
} ct_testing;

/* Tests those of the choices that the assumptions admit, as far as time allows. */
colltune_status ct_test_choices(ct_testing *testing, colltune_collective collective,
                                const ct_choices *choices, unsigned assumptions,
                                colltune_error *error);

/* Tests the choices of the collectives' rules, and withdraws each rule whose choice has not passed.
 */
colltune_status ct_test_rules(ct_testing *testing, ct_tuning *tuning, unsigned collectives,
                              colltune_error *error);

#endif
