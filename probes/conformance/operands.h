/* The data that ranks send, and the operations that reduce it. */
#ifndef CT_OPERANDS_H
#define CT_OPERANDS_H

#include "probes/conformance/element.h"

#include "src/core/call.h"

typedef enum {
    CT_SUM,         /* MPI_SUM, or no reduction */
    CT_MAXLOC,      /* MPI_MAXLOC */
    CT_USER_SUM,    /* these two are user-defined, and work on pairs of words */
    CT_COMPOSITION, /* of the maps x -> a x + b, which does not commute */
} ct_reduction;

/* The word at `index` of the block that rank `from` has for rank `to`. */
ct_word ct_operand(ct_reduction reduction, int from, int to, int index);

/* The same word of the reduction over those ranks. */
ct_word ct_reduced(ct_reduction reduction, ct_ranks ranks, int to, int index);

/* One operation exists at a time, and `element` must outlive it. */
MPI_Op ct_op_make(ct_reduction reduction, const ct_element *element);
void ct_op_free(ct_reduction reduction, MPI_Op op);

#endif
