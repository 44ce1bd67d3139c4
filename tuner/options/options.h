/* Flags, configuration keys and their help, all from one table. */
#ifndef CT_OPTIONS_H
#define CT_OPTIONS_H

#include "db/import/exchange.h"
#include "tuner/options/values.h"

/* Groups of options. Each command takes some of them. */
enum {
    CT_TAKES_JSON = 1 << 0,
    CT_TAKES_BUDGET = 1 << 1,
    CT_TAKES_SEARCH = 1 << 2,
    CT_TAKES_DECISION = 1 << 3,
    CT_TAKES_TARGET = 1 << 4,
    CT_TAKES_LAYOUT = 1 << 5,
    CT_TAKES_CALL = 1 << 6,
    CT_TAKES_ORIGIN = 1 << 7,
    CT_TAKES_RUN = 1 << 8,
    CT_TAKES_LAUNCHER = 1 << 9, /* words after "--" */
    CT_TAKES_WORKLOAD = 1 << 10,
};

enum { CT_MAX_LIST = 16 };

typedef struct {
    int count;
    int values[CT_MAX_LIST];
} ct_short_list;

typedef struct {
    const char *directory;
    const char *config;
    const char *recording;
    const char *workload;
    const char *mpi;
    const char *algorithm;
    bool help;
    bool json;
    bool dry_run;
    bool summary;
    bool host_buffers;
    double budget_s;
    unsigned collectives; /* a bit for each */
    unsigned assumptions;
    uint64_t min_bytes;
    uint64_t max_bytes; /* 0 where the user has not said */
    ct_short_list segments;
    ct_short_list fanouts;
    ct_short_list radixes;
    double precision;
    int min_repeats;
    int max_repeats;
    int max_nodes;
    colltune_target target;
    ct_import_hints said; /* --nodes, --ppn, --segment... */
    uint64_t bytes;

    int operand_count;
    char **operands;
    char **launcher; /* ends in NULL; NULL if there is no "--" */
} ct_options;

/* An option that stands beside its command. A list of them ends with an empty one. */
typedef struct {
    const char *name;
    const char *value; /* what the help calls it; NULL for a flag */
    void *place;
    ct_value_reader *read;
    const char *untuned; /* the default, or NULL */
    const char *help;
} ct_option;

/* Reads the defaults, then --config, then the flags. argv[0] is the command's name, and `argv`
 * must outlive the options. `own` may be NULL. */
colltune_status ct_options_parse(int argc, char **argv, unsigned groups, const ct_option *own,
                                 ct_options *options, colltune_error *error);

void ct_options_print_help(FILE *out, unsigned groups, const ct_option *own);

/* The call that --nodes, --ppn and --bytes describe. With none of them, its layout is 0 x 0.
 * `collective` is its name as typed, or NULL. */
colltune_status ct_options_call(const ct_options *options, const char *collective,
                                colltune_call *call, colltune_error *error);

/* Whether the call is among the collectives and sizes that were asked for. */
bool ct_options_cover(const ct_options *options, const colltune_call *call);

#endif
