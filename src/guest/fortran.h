/* An engine's Fortran entry points. What they pass on stays a Fortran call, as a tool expects. */
#ifndef CT_GUEST_FORTRAN_H
#define CT_GUEST_FORTRAN_H

#include "src/guest/calls.h"
#include "src/guest/next.h"

_Static_assert(_Generic((MPI_Fint)0, int : 1, default : 0), "counts are passed on as they are");

/* MPI_IN_PLACE or MPI_BOTTOM if the address is Fortran's name for one of them. */
void *ct_fortran_buffer(void *address);

/* C's arguments from Fortran's words, by their numbers. */
#define BUFFER(n) ct_fortran_buffer(w##n)
#define INTS(n) ((const MPI_Fint *)w##n)
#define INT(n) (*INTS(n))
#define TYPE(n) PMPI_Type_f2c(INT(n))
#define COMM(n) PMPI_Comm_f2c(INT(n))
#define OPERANDS(count) BUFFER(0), BUFFER(1), count(2), TYPE(3), PMPI_Op_f2c(INT(4))
#define BLOCKS(buffer, count, type) BUFFER(buffer), INT(count), TYPE(type)
#define BLOCKS_V(buffer, counts, offsets, type) \
    BUFFER(buffer), INTS(counts), INTS(offsets), TYPE(type)

/* The word after C's arguments. In mpi_f08 it may be NULL. */
#define CT_FORTRAN_ERROR(words) w##words

/* Stands in for the next definition where the MPI has no Fortran. */
void ct_fortran_is_missing(void);

/* Defines an entry point, whose statements may use `next` and the words. */
#define CT_FORTRAN_ENTRY(symbol, words, ...)                    \
    CT_EXPORT void symbol(CT_PARAMETERS(words))                 \
    {                                                           \
        CT_FIND_NEXT_OR(symbol, (void *)ct_fortran_is_missing); \
        __VA_ARGS__                                             \
    }

#endif
