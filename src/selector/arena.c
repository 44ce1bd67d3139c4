#include "src/selector/arena.h"

#include <stdlib.h>

void *ct_arena_take(ct_arena *arena, size_t bytes)
{
    size_t start = arena->wanted;
    bytes = (bytes / CT_ALIGNMENT + 1) * CT_ALIGNMENT;
    arena->wanted += bytes;
    if (arena->wanted <= arena->size)
        return arena->block + start;
    void **extra = aligned_alloc(CT_ALIGNMENT, CT_ALIGNMENT + bytes);
    if (!extra)
        return NULL;
    *extra = arena->overflow;
    arena->overflow = extra;
    return (char *)extra + CT_ALIGNMENT;
}

static void free_overflow(ct_arena *arena)
{
    while (arena->overflow) {
        void *next = *(void **)arena->overflow;
        free(arena->overflow);
        arena->overflow = next;
    }
}

void ct_arena_reset(ct_arena *arena)
{
    if (arena->overflow) {
        free_overflow(arena);
        free(arena->block);
        arena->block = aligned_alloc(CT_ALIGNMENT, arena->wanted);
        arena->size = arena->block ? arena->wanted : 0;
    }
    arena->wanted = 0;
}

void ct_arena_free(ct_arena *arena)
{
    free_overflow(arena);
    free(arena->block);
}
