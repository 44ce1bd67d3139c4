/* The steps of ct_rules_read, and what they share. */
#ifndef CT_RULES_STEPS_H
#define CT_RULES_STEPS_H

#include "tuner/mpi/openmpi/reading.h"

/* Both note why Open MPI drops a file, and fail only past the limits. */
colltune_status ct_read_classic_rules(const char *text, ct_reading *reading, colltune_error *error);
colltune_status ct_read_json_rules(const char *text, ct_reading *reading, colltune_error *error);

/* Notes the rules that break legal programs, and those that no call can reach. */
void ct_find_hazards(ct_reading *reading, unsigned assumptions);

/* Takes over `message`. The finding is valid until the next. */
ct_finding *ct_reading_note(ct_reading *reading, ct_severity severity, int line, char *message);

/* An empty section, in place of any earlier one of that id. */
ct_read_section *ct_reading_begin_section(ct_reading *reading, int id, int line);

/* Fails if a list of `count` blocks or rules may not grow further. */
colltune_status ct_check_rules_list(size_t count, int line, colltune_error *error);

#endif
