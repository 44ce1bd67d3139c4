/* Replies to the tuner. */
#ifndef CT_REPORT_H
#define CT_REPORT_H

#include "probes/protocol.h"

/* Does nothing except on rank 0. */
__attribute__((format(printf, 1, 2))) void ct_reply(const char *format, ...);

/* Reports an error from any rank, and ends the whole job. */
__attribute__((format(printf, 1, 2), noreturn)) void ct_give_up(const char *format, ...);

#endif
