/* All that the tuner knows about one MPI. */
#ifndef CT_ADAPTER_H
#define CT_ADAPTER_H

#include "db/store/records.h"
#include "models/regression/catalog.h"
#include "src/core/atomic.h"
#include "src/core/trials.h"
#include "src/table/table.h"
#include "tuner/mpi/launching.h"

/* What an MPI's tuning can tell apart for one collective. */
typedef struct {
    bool times_ranks; /* it looks up bytes x ranks */
    bool one_rule;    /* no thresholds: it cannot see the size, or not the same one on each rank */
    bool sees_layout; /* its choice can depend on ranks per node, not only on the rank count */
    bool one_radix;   /* one radix serves every rule, and its own default too */
    bool nests; /* on several ranks of several nodes, its default is made of smaller collectives,
                   which follow their own rules */
    bool default_switches; /* the MPI's own choice depends on the size, whether rules can or not */
    /* One rule takes every call of the collective from the default, and rules go by size or by rank
     * count but not by both. See decide/cover.h. */
    bool covers_all_calls;
} ct_sizing;

enum { CT_MOST_COVERING_RULES = 28 };

typedef struct ct_adapter ct_adapter;
typedef struct ct_flavour ct_flavour;
typedef struct ct_survey ct_survey;

struct ct_adapter {
    const char *name;     /* how the MPI's name starts */
    const char *launcher; /* a launcher that only this MPI has, or NULL */
    const char *probe;    /* the probe that is built with it, or NULL */
    void (*add_algorithms)(ct_catalog *catalog);

    bool simulates; /* a probe's time is not the wall's, and its algorithm is set at launch */

    /* The members below may be NULL. */
    const ct_survey *surveys; /* by ascending version, up to one that names no MPI */
    const ct_flavour *flavour;
    const ct_launching *launching;
    const char *base_facts[2]; /* those that its files are built on */

    /* The adapter that suits this install better, or this one. */
    const ct_adapter *(*refine)(const ct_facts *facts);

    ct_sizing (*sizing)(colltune_collective collective, unsigned assumptions);

    /* Adds the launcher options for a choice. */
    void (*add_options)(char *const *launcher, colltune_collective collective,
                        const colltune_choice *choice, ct_strings *options);

    /* For a real MPI that reads its choices only when it starts: the line NAME=VALUE that has every
     * call of the collective take the algorithm. */
    char *(*setting_for)(const ct_algorithm *algorithm);

    /* A description that differs between machines which the probe cannot tell apart. */
    char *(*describe_machine)(char *const *launcher);

    /* Adds the files that put the table into effect once they are in `directory`. The last
     * holds the settings that name the others, as NAME=VALUE lines. */
    colltune_status (*add_files)(const colltune_table *table, const ct_catalog *catalog,
                                 const ct_facts *facts, const char *directory, ct_text_files *files,
                                 colltune_error *error);

    /* A command that runs a program with those files. */
    char *(*switch_on)(const char *mpi, const char *directory);
};

/* Ends in NULL. The last before that is for any MPI. */
extern const ct_adapter *const ct_adapters[];

/* Never NULL: an MPI that colltune does not know gets a table and no tuning files. */
const ct_adapter *ct_adapter_for_mpi(const char *mpi);
const ct_adapter *ct_adapter_of_build(void);
const ct_adapter *ct_adapter_for_records(const ct_records *records);
const ct_adapter *ct_adapter_for_launcher(char *const *launcher);

/* The selector, and an MPI with no `sizing`, can tell everything apart. */
ct_sizing ct_adapter_sizing(const ct_adapter *adapter, colltune_target target,
                            colltune_collective collective, unsigned assumptions);

/* The default, the adapter's algorithms as far as this install has them, and any others that the
 * records name. */
ct_catalog ct_catalog_of(const ct_adapter *adapter, const ct_records *records);

/* Gives every algorithm in `batch` the spelling that `catalog`, or its first mention, has. Fails
 * if there are more algorithms than any MPI has. */
colltune_status ct_respell_algorithms(const ct_catalog *catalog, ct_records *batch,
                                      colltune_error *error);

#endif
