/* Makes one awkward call, and holds its result against what the standard says. */
#ifndef CT_CASE_H
#define CT_CASE_H

#include "probes/conformance/operands.h"
#include "src/core/call.h"

/* What a rank passes where MPI ignores an argument. */
typedef enum {
    CT_FULL_VALUES, /* what would describe the data */
    CT_NULL_VALUES, /* no elements of MPI_DATATYPE_NULL */
    CT_STRAY_VALUES /* a valid type, and a count that differs between ranks */
} ct_ignored_values;

/* Only the two kinds of element may differ between ranks. */
typedef struct {
    colltune_collective collective;
    int root;
    int unit_words; /* a multiple of the words in any rank's element */
    int units;      /* in a block */
    bool uneven;    /* blocks have about twice the units, as many, or none, and lie scattered */
    bool in_place;
    bool persistent; /* where the MPI has that form */
    ct_element_kind sent, received;
    ct_reduction reduction;
    ct_ignored_values ignored;
} ct_case;

/* Whether this rank got the right result, and nothing else in or around its buffers changed. */
bool ct_case_is_right(const ct_case *c, MPI_Comm comm);

#endif
