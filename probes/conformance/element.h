/* Awkward datatypes, each with a formula for where its data lies. The battery finds the right
 * answer by the formula, and so owes nothing to the MPI on trial. */
#ifndef CT_ELEMENT_H
#define CT_ELEMENT_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t ct_word;

typedef enum {
    CT_WORD,       /* MPI_UINT32_T */
    CT_LOCATED,    /* MPI_LONG_INT, which ends in padding */
    CT_PAIR,       /* two words in a row */
    CT_WHOLE,      /* a whole block in a row */
    CT_GAPPED,     /* a pair with gaps inside and behind */
    CT_COLUMN,     /* a pair in a column of a matrix, resized so that the next column follows */
    CT_TALL,       /* the same for a whole block, as in a transpose */
    CT_BACKWARD,   /* a pair whose second word lies before its first, and before its address */
    CT_DESCENDING, /* a pair that the next one precedes */
    CT_SHIFTED,    /* a pair that starts a word after its address */
    CT_DISTANT,    /* and far after it, as with MPI_BOTTOM */
} ct_element_kind;

/* Distances are in words. */
typedef struct {
    MPI_Datatype type;
    int words;
    ptrdiff_t first;  /* from an element's address to its first word */
    ptrdiff_t stride; /* from one of its words to the next */
    ptrdiff_t extent; /* from one element to the next */
} ct_element;

/* For a buffer of at most `buffer_words`, in blocks that are multiples of `block_words`. */
ct_element ct_element_make(ct_element_kind kind, int block_words, int buffer_words);
void ct_element_free(ct_element *element);

/* Where the word with this index lies, from the address of a row of elements. */
static inline ptrdiff_t ct_element_offset(const ct_element *element, ptrdiff_t index)
{
    return element->first + index / element->words * element->extent +
           index % element->words * element->stride;
}

#endif
