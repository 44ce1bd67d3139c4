/* One collective call on this rank, from its start until it is booked. */
#ifndef CT_PROFILER_OPERATION_H
#define CT_PROFILER_OPERATION_H

#include "src/profiler/arguments.h"

typedef struct {
    ct_profiled_comm *communicator; /* NULL if the call failed */
    bool tuned;                     /* it is of a collective that colltune knows */
    bool synchronises;              /* no rank can leave before all have come, and all leave then */
    ct_entry entry;
    ct_ticket ticket;
    double time_s; /* in the call, and in waits and tests for it */
} ct_operation;

/* Gives it its place among its communicator's calls. */
void ct_operation_begin(ct_operation *operation);

/* For another start of a persistent one. Those may come in any order, so each keeps its own count.
 */
void ct_operation_repeat(ct_operation *operation);

void ct_operation_book(const ct_operation *operation, double end_s);

#endif
