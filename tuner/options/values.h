/* Readers for the kinds of value that options take. Each stores into `field` only on success. */
#ifndef CT_VALUES_H
#define CT_VALUES_H

#include "src/core/status.h"

typedef colltune_status ct_value_reader(const char *text, void *field, colltune_error *error);

ct_value_reader ct_read_flag;        /* bool */
ct_value_reader ct_read_text;        /* const char *, which is not copied */
ct_value_reader ct_read_duration;    /* double, in seconds */
ct_value_reader ct_read_fraction;    /* double, from "0.03" or "3%" */
ct_value_reader ct_read_size;        /* uint64_t */
ct_value_reader ct_read_segment;     /* int */
ct_value_reader ct_read_type_size;   /* int, from 1 */
ct_value_reader ct_read_count;       /* int, from 1 */
ct_value_reader ct_read_repeats;     /* int */
ct_value_reader ct_read_branching;   /* int, a fan-out or a radix */
ct_value_reader ct_read_segments;    /* ct_short_list */
ct_value_reader ct_read_branchings;  /* ct_short_list */
ct_value_reader ct_read_collectives; /* unsigned */
ct_value_reader ct_read_assumptions; /* unsigned */
ct_value_reader ct_read_target;      /* colltune_target */

/* Equal but for letter case, and for "-", "_" and " " standing for each other. */
bool ct_same_word(const char *a, const char *b);

#endif
