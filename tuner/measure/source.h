/* A source of measurements: it takes a step of a plan, and yields samples. */
#ifndef CT_SOURCE_H
#define CT_SOURCE_H

#include "probes/protocol.h"
#include "tuner/site/site.h"

/* One call, and the choices to time for it in turns. */
typedef struct {
    colltune_call call;
    int count;
    colltune_choice choices[CT_MAX_CHOICES];
    double expected_s[CT_MAX_CHOICES]; /* of one call */

    /* For paired samples, in which the default comes first. With no rounds, medians are wanted. */
    int rounds, first_round;
    int element_bytes, root_stride;
} ct_step;

typedef struct ct_source ct_source;

struct ct_source {
    ct_calls scope;  /* sorted */
    bool any_size;   /* it can also time sizes between those of its scope */
    bool exact;      /* a second look would tell nothing new */
    bool wall_clock; /* the time spent on thinking comes out of its budget */
    ct_choices choices[COLLTUNE_COLLECTIVE_COUNT];

    /* How much the call counts, 1 being usual. */
    double (*weight)(const ct_source *source, const colltune_call *call);
    bool (*offers)(const ct_source *source, const colltune_call *call,
                   const ct_algorithm *algorithm, const colltune_choice *choice);

    /* What it would cost to time a call that takes `time_s`. */
    double (*price_s)(const ct_source *source, const colltune_call *call, double time_s);
    double (*left_s)(const ct_source *source);

    /* Adds measurements or pairs, and faults, to `results`, fewer than asked for if the budget
     * ends. */
    colltune_status (*measure)(ct_source *source, const ct_step *step, ct_records *results,
                               colltune_error *error);
    void (*close)(ct_source *source);
};

/* Frees the source and what it holds. Accepts NULL. */
void ct_source_close(ct_source *source);

void ct_step_add(ct_step *step, const colltune_choice *choice, double expected_s);

/* Measures a step and commits its results, also those that came before a failure. *told is whether
 * there were any. */
colltune_status ct_source_take(ct_source *source, const ct_step *step, ct_site *site, bool *told,
                               colltune_error *error);

#endif
