/* A decision table in memory: what the loader fills in, and the tuner builds. */
#ifndef CT_TABLE_H
#define CT_TABLE_H

#include "src/core/call.h"
#include "src/table/hardware.h"

#include <stddef.h>

#define CT_TABLE_FILE "table.json"
#define CT_TABLE_FORMAT "colltune-table"

/* A table of version 1 is read alike, but its rules were not held against the conformance battery,
 * nor against the layouts and element sizes that they were not timed on. Before version 3 a table
 * names no hardware, and has only blocking collectives. */
enum { CT_TABLE_VERSION = 3 };
#define CT_OUTDATED_ADVICE                                                                        \
    "written by an earlier colltune, whose rules can break or slow legal programs. Run colltune " \
    "tune and then colltune verify, or colltune calibrate"

extern const char *const ct_basis_names[COLLTUNE_BASIS_COUNT];
extern const char *const ct_target_names[COLLTUNE_TARGET_COUNT];
extern const colltune_decision ct_default_decision;

/* Holds from `from_bytes` up to the next rule. */
typedef struct {
    uint64_t from_bytes;
    colltune_decision decision;
} ct_rule;

/* Blocks ascend by from_ppn, then by from_ranks, and each holds up to the next. The first of each
 * from_ppn starts at one rank, and the first rule of each block at 0 bytes. */
typedef struct {
    int from_ppn;
    int from_ranks;
    size_t rule_count;
    ct_rule *rules;
} ct_block;

typedef struct {
    uint64_t bytes;
    double time_us;
} ct_curve_point;

/* The expected time of the chosen algorithms on one layout, by ascending size. */
typedef struct {
    colltune_layout layout;
    size_t point_count;
    ct_curve_point *points;
} ct_curve;

/* Everything about one collective. With no blocks, every call gets the default. */
typedef struct {
    bool times_ranks; /* rules are keyed by bytes x ranks, as the MPI's own lookup is */
    size_t block_count;
    ct_block *blocks;
    size_t curve_count;
    ct_curve *curves;
} ct_ruleset;

/* Shortcuts through one ruleset as it was loaded, for the public lookup alone. */
typedef struct ct_index ct_index;

struct colltune_table {
    bool outdated; /* its rules are those of version 1 */
    char mpi[COLLTUNE_NAME_SIZE];
    ct_hardware hardware;
    unsigned assumptions;
    int max_nodes; /* up to which rules were extrapolated, or 0 */
    ct_ruleset rulesets[COLLTUNE_TARGET_COUNT][COLLTUNE_COLLECTIVE_COUNT];
    ct_index *indexes[COLLTUNE_TARGET_COUNT][COLLTUNE_COLLECTIVE_COUNT]; /* NULL for none */
};

/* A ruleset that is very large, or for which memory lacks, goes without. */
void ct_table_index(colltune_table *table);

/* Both need a ruleset that has blocks. */
const ct_block *ct_ruleset_block(const ct_ruleset *ruleset, colltune_layout layout);
const ct_rule *ct_block_rule(const ct_block *block, uint64_t key);

/* The size by which rules are looked up. */
uint64_t ct_ruleset_key(const ct_ruleset *ruleset, const colltune_call *call);

const colltune_decision *ct_ruleset_lookup(const ct_ruleset *ruleset, const colltune_call *call);

/* Frees what the ruleset holds and leaves it empty. */
void ct_ruleset_clear(ct_ruleset *ruleset);

#endif
