/* What the fitted models charge for a trace's messages and collectives. */
#ifndef CT_TARIFF_H
#define CT_TARIFF_H

#include "db/trace/actions.h"
#include "tuner/contest.h"

typedef struct {
    double whole_s;   /* from the start of the send to the end of the receive */
    double link_s;    /* for which it keeps other messages off a link */
    double send_s;    /* of the sender's processor */
    double receive_s; /* that a receive takes even if it comes late */
} ct_fare;

/* All 0 if no messages were timed. */
ct_fare ct_message_fare(const ct_common *common, int from_node, int to_node, double bytes);

typedef struct {
    double time_s;
    double doubt; /* its standard deviation in log time */
    bool tuned;   /* the table leaves the default for this call */
} ct_quote;

typedef struct ct_tariff ct_tariff;

/* `table` may be NULL. */
ct_tariff *ct_tariff_make(const ct_site *site, const colltune_table *table, colltune_target target,
                          colltune_layout layout);
void ct_tariff_free(ct_tariff *tariff);

/* Whether any of the collective's algorithms was ever timed. */
bool ct_tariff_has_timings(ct_tariff *tariff, ct_traced collective);

/* The time from a common start, with or without the table. `actions` has every rank's. */
ct_quote ct_tariff_quote(ct_tariff *tariff, const ct_action *call, const ct_action *actions,
                         int ranks, bool with_table);

#endif
