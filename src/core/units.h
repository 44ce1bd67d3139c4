/* Numbers, sizes and durations as people type and read them. */
#ifndef CT_UNITS_H
#define CT_UNITS_H

#include "src/core/status.h"

/* A short text, returned by value so that it can be used inside a printf. */
typedef struct {
    char text[128];
} ct_words;

/* A finite decimal number, and nothing else. */
bool ct_parse_number(const char *text, double *number);

/* As in 1,024 or 1.024. */
bool ct_could_group_thousands(const char *text);

colltune_status ct_parse_int(const char *text, int least, int most, int *value,
                             colltune_error *error);

/* "4096", "256K", "1.5 MiB". Every spelling of a unit is a power of 1024. */
colltune_status ct_parse_bytes(const char *text, uint64_t *bytes, colltune_error *error);

/* "40", "12.5s", "5m", "1h", or as Slurm writes them, "10:00" and "1:30:00". */
colltune_status ct_parse_duration(const char *text, double *seconds, colltune_error *error);

/* Fails with a message that lists the collectives. */
colltune_status ct_parse_collective(const char *name, colltune_collective *collective,
                                    colltune_error *error);

ct_words ct_say_bytes(double bytes);
ct_words ct_say_time(double seconds);
ct_words ct_say_choice(const colltune_choice *choice);
ct_words ct_say_call(const colltune_call *call);

#endif
