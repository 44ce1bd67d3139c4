/* Spends a live budget in rounds of search and proof, and ends with the check of the files. */
#ifndef CT_CAMPAIGN_H
#define CT_CAMPAIGN_H

#include "tuner/measure/cluster.h"

typedef struct {
    ct_site *site;
    ct_cluster *cluster;
    ct_probe *probe;
    ct_source *source; /* a live one on that probe */
    unsigned collectives;
    unsigned assumptions;
    const colltune_table *verified; /* the table to try in place of a search, or NULL */
    bool settled;                   /* it ended because nothing of value was left */
} ct_campaign;

/* Everything that it finds is in the site as soon as it is found. */
colltune_status ct_campaign_run(ct_campaign *campaign, colltune_error *error);

/* The same for a simulator, whose timings are exact and so need no proof. */
colltune_status ct_campaign_simulate(ct_campaign *campaign, colltune_error *error);

/* What is left of the budget for searching and proving. */
double ct_campaign_measuring_s(const ct_cluster *cluster, const ct_site *site);

#endif
