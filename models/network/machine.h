/* A machine's point-to-point parameters, and the time that they give a cost. */
#ifndef CT_MACHINE_H
#define CT_MACHINE_H

#include "models/network/piecewise.h"
#include "models/network/switches.h"
#include "src/algorithms/cost.h"
#include "src/core/measurement.h"

typedef enum { CT_BETWEEN_NODES, CT_WITHIN_NODE, CT_PATH_COUNT } ct_path;

typedef struct {
    ct_piecewise hockney; /* one series: the start is alpha, the slope beta */
    ct_piecewise loggp;   /* series by ct_quantity; no pieces unless all four were measured */
} ct_link;

enum { CT_MAX_UPKEEPS = 16 };

/* The latest times to make and to free a communicator on one layout. */
typedef struct {
    colltune_layout layout;
    double dup_s;
    double free_s;
} ct_upkeep;

/* A rate is 0 where it was not measured. */
typedef struct {
    ct_link links[CT_PATH_COUNT];
    double shared_s_per_byte; /* what another rank's byte on the same link delays a rank by */
    double reduce_s_per_byte;
    double copy_s_per_byte;
    ct_switches switches;
    /* No decision rests on the rest. An epoch stands for the half round trip, so alpha and L
     * include its synchronisation, and the target has no overhead of its own. */
    ct_link one_sided[CT_PATH_COUNT][CT_TRANSFER_COUNT][CT_SYNCHRONISATION_COUNT];
    int upkeep_count;
    ct_upkeep upkeeps[CT_MAX_UPKEEPS];
} ct_machine;

typedef struct {
    double latency_s;          /* L */
    double send_overhead_s;    /* o_s */
    double receive_overhead_s; /* o_r */
    double gap_s;              /* g */
    double gap_s_per_byte;     /* G */
} ct_loggp;

typedef enum { CT_HOCKNEY, CT_LOGGP } ct_theory;

/* Seconds for one unit of each term. */
typedef struct {
    double per[CT_TERM_COUNT];
} ct_rates;

ct_machine ct_machine_fit(const ct_link_samples *samples);
bool ct_machine_knows(const ct_machine *machine, ct_theory theory);
ct_loggp ct_loggp_of(const ct_piece *piece);

/* The plain model's time for a cost, or NAN if its parameters were not measured. */
double ct_machine_time_s(const ct_machine *machine, ct_theory theory, const ct_cost *cost);

/* Positive rates from which a refit starts: the measured ones, or a typical cluster's. */
ct_rates ct_machine_starting_rates(const ct_machine *machine, double message_bytes);

#endif
