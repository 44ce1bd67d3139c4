/* Memory that lasts for one call. It grows to the largest need, and then allocates no more. */
#ifndef CT_ARENA_H
#define CT_ARENA_H

#include <stddef.h>

enum { CT_ALIGNMENT = 64 };

typedef struct {
    char *block;
    size_t size;
    size_t wanted;  /* by this call so far */
    void *overflow; /* a list of what did not fit */
} ct_arena;

/* NULL if memory runs out. */
void *ct_arena_take(ct_arena *arena, size_t bytes);

/* Ends the life of all that was taken. */
void ct_arena_reset(ct_arena *arena);
void ct_arena_free(ct_arena *arena);

#endif
