/* What the fitted models charge for one message of a trace. */
#ifndef CT_MESSAGE_COST_H
#define CT_MESSAGE_COST_H

#include "models/regression/model.h"

typedef struct {
    double whole_s;   /* from the start of the send to the end of the receive */
    double link_s;    /* for which it keeps other messages off a link */
    double send_s;    /* of the sender's processor */
    double receive_s; /* that a receive takes even if it comes late */
} ct_message_cost;

/* All 0 if no messages were timed. */
ct_message_cost ct_message_cost_of(const ct_common *common, int from_node, int to_node,
                                   double bytes);

#endif
