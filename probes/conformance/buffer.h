/* One buffer of a call: blocks of an awkward datatype, with guard words around and between them. */
#ifndef CT_BUFFER_H
#define CT_BUFFER_H

#include "probes/conformance/element.h"
#include "src/core/trials.h"

#include <stdbool.h>

enum { CT_MOST_BLOCKS = CT_MOST_TRIAL_RANKS };

typedef struct {
    ct_element element;
    int block_count;
    int counts[CT_MOST_BLOCKS]; /* these two in elements, as MPI takes them */
    int displacements[CT_MOST_BLOCKS];
    ct_word *memory;
    size_t memory_words;
    ptrdiff_t origin; /* the index that the buffer's address has; it may lie outside the memory */
} ct_buffer;

/* Takes over the element. Block i has words[i] words. With `room_words` between them, the blocks
 * lie in reverse order. All of the memory starts out as guard words. */
ct_buffer ct_buffer_make(ct_element element, const int *words, int block_count, int room_words);
void ct_buffer_free(ct_buffer *buffer);

/* What MPI is given. */
void *ct_buffer_address(const ct_buffer *buffer);

int ct_buffer_block_words(const ct_buffer *buffer, int block);
ct_word *ct_buffer_word(const ct_buffer *buffer, int block, int index);

/* Whether nothing but the blocks was written to. The blocks are lost. */
bool ct_buffer_guards_hold(const ct_buffer *buffer);

#endif
