/* A running sum of an application's collective calls, in a fixed amount of memory.
 *
 * Each size has its own cell until the cells run out. From then on, sizes that agree in their
 * leading bits share one, which goes by the size that most of its calls have, if there is one. */
#ifndef CT_TALLY_H
#define CT_TALLY_H

#include "src/core/call.h"
#include "src/core/hash.h"

#include <stddef.h>

/* Names the directory in which each profiled job leaves its tally. */
#define CT_PROFILE_VARIABLE "COLLTUNE_PROFILE"

enum { CT_TALLY_CELLS = 1000, CT_TALLY_SLOTS = 2048 };

/* The size of a call in the eyes of a rank that cannot know it. */
#define CT_UNKNOWN_BYTES UINT64_MAX

typedef struct {
    colltune_call call;
    double count;
    double time_s;
    double majority;   /* by how many calls call.bytes leads the cell's other sizes */
    int element_bytes; /* the largest among its calls, or 0 */
} ct_tally_cell;

/* Where a run's time went. What these leave of it is computation. */
typedef struct {
    double point_to_point_s;
    double collectives_s; /* without the waiting */
    double waiting_s;     /* for late ranks, in collectives and at the end */
} ct_split;

/* All zeros is an empty tally. */
typedef struct {
    int ranks;
    bool selector; /* it was at work */
    /* Summed over the ranks: */
    double run_s;
    ct_split split;
    double most_saved_s; /* by tuning */
    double collective_s;
    double unlisted_s;    /* the part of that which has no cell */
    uint64_t type_checks; /* comes to 0 over a job whose ranks agree on their datatypes */
    /* A bit for each assumption: */
    unsigned broken;
    unsigned unseen;

    int dropped_bits; /* of the 64 that tell sizes apart */
    int cell_count;
    uint16_t slots[CT_TALLY_SLOTS]; /* a hash table of cell numbers, from 1 */
    ct_tally_cell cells[CT_TALLY_CELLS];
} ct_tally;

void ct_tally_add(ct_tally *tally, const colltune_call *call, int element_bytes, double count,
                  double time_s);
void ct_tally_merge(ct_tally *tally, const ct_tally *more);

/* Without the cells that are not in use. */
size_t ct_tally_size(const ct_tally *tally);

/* The share by which two sizes in one cell can differ. */
double ct_tally_size_error(const ct_tally *tally);

#endif
