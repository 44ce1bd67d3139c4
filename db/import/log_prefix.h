/* What a launcher or a logger puts before each line: a time, a rank, a host. There are too many
 * forms to list, so the prefix of a table's title serves as the pattern for its other lines. */
#ifndef CT_LOG_PREFIX_H
#define CT_LOG_PREFIX_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char text[160];
    uint64_t writer; /* a digest of its rank and host, without its time */
} ct_prefix;

/* Takes out a terminal's colours, and turns tabs into spaces. */
void ct_make_line_plain(char *line);

/* The text from `line` up to `end`. What is too long for a prefix gives an empty one. */
ct_prefix ct_prefix_of(const char *line, const char *end);

/* What follows a prefix of the same form, or NULL if the line has none. */
char *ct_after_prefix(const ct_prefix *prefix, char *line);

/* The same if the same process wrote the line. Hydra and Open MPI tag each piece that a process
 * writes, also within a line, and those further tags are taken out. */
char *ct_after_own_prefix(const ct_prefix *prefix, char *line);

#endif
