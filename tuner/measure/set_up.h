/* What an MPI sets up in a communicator's first call, kept among a site's facts. No decision rests
 * on it. */
#ifndef CT_SET_UP_H
#define CT_SET_UP_H

#include "db/store/records.h"

/* Notes by how much the default's first call on a new communicator outlasted a later one. */
void ct_set_up_note(ct_facts *facts, const colltune_call *call, double first_s, double later_s);

/* That of the nearest size at which the default was timed on the call's layout, or 0. */
double ct_set_up_s(const ct_records *records, const colltune_call *call);

#endif
