#include "probes/conformance/buffer.h"

#include "src/core/memory.h"

static const ct_word GUARD = 0xA5C3E187;
enum { MARGIN_WORDS = 64 };

static ptrdiff_t offset_of(const ct_buffer *buffer, int block, int index)
{
    const ct_element *element = &buffer->element;
    return buffer->displacements[block] * element->extent + ct_element_offset(element, index);
}

static void allocate(ct_buffer *buffer)
{
    ptrdiff_t lowest = buffer->element.first;
    ptrdiff_t highest = lowest;
    for (int block = 0; block < buffer->block_count; block++) {
        for (int i = 0; i < ct_buffer_block_words(buffer, block); i++) {
            ptrdiff_t offset = offset_of(buffer, block, i);
            lowest = offset < lowest ? offset : lowest;
            highest = offset > highest ? offset : highest;
        }
    }
    /* An overrun of a whole buffer's length must still land on guard words. */
    ptrdiff_t margin = MARGIN_WORDS + highest - lowest;
    buffer->origin = margin - lowest;
    buffer->memory_words = (size_t)(highest - lowest + 2 * margin);
    buffer->memory = ct_allocate(buffer->memory_words, sizeof(ct_word));
    for (size_t i = 0; i < buffer->memory_words; i++)
        buffer->memory[i] = GUARD;
}

ct_buffer ct_buffer_make(ct_element element, const int *words, int block_count, int room_words)
{
    ct_buffer buffer = {element, .block_count = block_count};
    for (int i = 0, at = 0; i < block_count; i++) {
        int block = room_words ? block_count - 1 - i : i;
        at += room_words;
        buffer.counts[block] = words[block] / buffer.element.words;
        buffer.displacements[block] = at / buffer.element.words;
        at += words[block];
    }
    allocate(&buffer);
    return buffer;
}

void ct_buffer_free(ct_buffer *buffer)
{
    ct_element_free(&buffer->element);
    free(buffer->memory);
}

void *ct_buffer_address(const ct_buffer *buffer)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no pointer that far outside an object. */
    return (void *)((uintptr_t)buffer->memory + (uintptr_t)buffer->origin * sizeof(ct_word));
}

int ct_buffer_block_words(const ct_buffer *buffer, int block)
{
    return buffer->counts[block] * buffer->element.words;
}

ct_word *ct_buffer_word(const ct_buffer *buffer, int block, int index)
{
    return &buffer->memory[buffer->origin + offset_of(buffer, block, index)];
}

bool ct_buffer_guards_hold(const ct_buffer *buffer)
{
    bool padded = buffer->element.type == MPI_LONG_INT;
    for (int block = 0; block < buffer->block_count; block++) {
        for (int i = 0; i < ct_buffer_block_words(buffer, block); i++) {
            ct_word *word = ct_buffer_word(buffer, block, i);
            word[0] = GUARD;
            /* No program relies on the padding of a C struct. */
            if (padded)
                word[1] = GUARD;
        }
    }
    for (size_t i = 0; i < buffer->memory_words; i++)
        if (buffer->memory[i] != GUARD)
            return false;
    return true;
}
