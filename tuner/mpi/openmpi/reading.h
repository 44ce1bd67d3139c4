/* An Open MPI rules file as one release reads it, and what is wrong with it. */
#ifndef CT_RULES_READING_H
#define CT_RULES_READING_H

#include "tuner/mpi/openmpi/release.h"

enum { CT_MAX_RULES_BYTES = 4 << 20, CT_MAX_RULES_LIST = 2000 };

/* Both ends are included. It is empty where `from` is above `to`. */
typedef struct {
    int64_t from, to;
} ct_interval;

typedef struct {
    int line;
    ct_interval keys;
    int id; /* 0 leaves the choice to Open MPI */
    int fanout;
    int segment_bytes;
} ct_read_rule;

typedef enum { CT_ANY_SPREAD, CT_SINGLE_NODE, CT_ONE_PER_NODE, CT_SPREAD_COUNT } ct_spread;

typedef struct {
    int line;
    ct_interval ranks;
    ct_spread spread;
    CT_LIST(ct_read_rule) rules;
} ct_read_block;

/* The first block that fits a call serves it, and in that block the first rule that fits. */
typedef struct {
    int line; /* 0 if the file does not have the collective */
    CT_LIST(ct_read_block) blocks;
} ct_read_section;

typedef enum { CT_DROPS_FILE, CT_HAZARD, CT_WARNING, CT_SEVERITY_COUNT } ct_severity;

typedef struct {
    int line;
    ct_severity severity;
    unsigned needs; /* the assumptions that would excuse a hazard; 0 if none can */
    char *message;
} ct_finding;

typedef struct {
    const ct_release *release;
    const char *format;                            /* "classic", "version-2" or "json" */
    ct_read_section sections[CT_OPENMPI_ID_COUNT]; /* all empty if the file is dropped */
    CT_LIST(ct_finding) findings;                  /* by line */
} ct_reading;

/* Fails only on a file past the limits. The caller frees the reading, also on failure. */
colltune_status ct_rules_read(const char *text, const ct_release *release, unsigned assumptions,
                              ct_reading *reading, colltune_error *error);
void ct_reading_free(ct_reading *reading);

/* Whether the text, of which this is the reading as tuned's rules, is in the han component's
 * format. */
bool ct_is_han_rules(const char *text, const ct_reading *reading);

bool ct_reading_has_rules(const ct_reading *reading);

/* NULL if there is none of that severity. */
const ct_finding *ct_reading_first(const ct_reading *reading, ct_severity severity);

/* The finding for which the file is unfit for use, or NULL. */
const ct_finding *ct_reading_fault(const ct_reading *reading);

/* Both are NULL where nothing fits. A `spread` of CT_ANY_SPREAD is neither of the other two. */
const ct_read_block *ct_section_block(const ct_read_section *section, int64_t ranks,
                                      ct_spread spread);
const ct_read_rule *ct_read_block_rule(const ct_read_block *block, int64_t key);

#endif
