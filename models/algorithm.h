/* One algorithm of one MPI: its schedule, its parameters and where it may be used. */
#ifndef CT_ALGORITHM_H
#define CT_ALGORITHM_H

#include "models/cost.h"
#include "src/memory.h"

enum { CT_USES_SEGMENT = 1, CT_USES_FANOUT = 2, CT_USES_RADIX = 4 };

/* What a fanout or radix of 0 stands for. */
enum { CT_USUAL_FANOUT = 4, CT_USUAL_RADIX = 4 };

typedef bool (*ct_condition)(const ct_shape *shape);

typedef struct {
    colltune_collective collective;
    char name[COLLTUNE_NAME_SIZE];
    int id;                   /* the MPI's number for it */
    ct_pattern pattern;       /* NULL if the schedule is unknown */
    unsigned parameters;      /* CT_USES_... */
    ct_condition needs;       /* NULL if it serves every call */
    const char *fallback;     /* what silently runs otherwise; NULL if the call fails */
    unsigned hazards;         /* the trials that it fails; see src/trials.h */
    unsigned segment_hazards; /* further ones when it is given a segment size */
    double (*own_segment_bytes)(const ct_shape *shape); /* where the MPI sets the size itself */
    int since_major;        /* the first major version of the MPI that has it */
    colltune_target target; /* who carries it out */
    bool by_node; /* the pattern is for the nodes' leaders, with a binomial tree inside each node */
} ct_algorithm;

typedef CT_LIST(ct_algorithm) ct_catalog;

bool ct_needs_two_ranks(const ct_shape *shape);
bool ct_needs_two_levels(const ct_shape *shape);
bool ct_needs_even_ranks(const ct_shape *shape);
bool ct_needs_power_of_two(const ct_shape *shape);
bool ct_needs_element_per_rank(const ct_shape *shape);
bool ct_needs_element_per_core_rank(const ct_shape *shape);
bool ct_needs_segment_per_rank(const ct_shape *shape);
bool ct_needs_two_segments(const ct_shape *shape);

/* NULL if there is none of that name. */
const ct_algorithm *ct_catalog_find(const ct_catalog *catalog, colltune_collective collective,
                                    const char *name);

ct_shape ct_algorithm_shape(const ct_algorithm *algorithm, const colltune_choice *choice,
                            const colltune_call *call);

/* Whether the algorithm itself serves the call. */
bool ct_algorithm_applies(const ct_algorithm *algorithm, const colltune_choice *choice,
                          const colltune_call *call);

/* The algorithm that really runs when this one is asked for, or NULL if the call fails. */
const ct_algorithm *ct_algorithm_resolve(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                         const colltune_choice *choice, const colltune_call *call);

/* The same for elements of another size than the probe's. */
const ct_algorithm *ct_algorithm_resolve_with(const ct_catalog *catalog,
                                              const ct_algorithm *algorithm,
                                              const colltune_choice *choice,
                                              const colltune_call *call, int element_bytes);

/* The cost of what really runs. */
ct_cost ct_algorithm_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call);

/* The same where each rank has its own bytes in `blocks`, and call->bytes is their mean. */
ct_cost ct_algorithm_uneven_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                 const colltune_choice *choice, const colltune_call *call,
                                 const double *blocks);

unsigned ct_algorithm_hazards(const ct_algorithm *algorithm, const colltune_choice *choice);

#endif
