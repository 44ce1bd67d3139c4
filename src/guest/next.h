/* An engine passes calls on to the next definition of their name: a tool's, or else the MPI's. */
#ifndef CT_GUEST_NEXT_H
#define CT_GUEST_NEXT_H

#include "src/guest/export.h"

#include <stdatomic.h>
#include <stddef.h>

/* The front calls this before all else. `find` returns NULL for an unknown name. */
CT_EXPORT void colltune_engine_attach(void *(*find)(const char *name));

/* Also stores the answer in *cache. It is `otherwise` in a program that has the engine's code
 * linked in, with no front. */
void *ct_next_find(void *_Atomic *cache, const char *name, void *otherwise);

static inline void *ct_next(void *_Atomic *cache, const char *name, void *otherwise)
{
    void *known = atomic_load_explicit(cache, memory_order_relaxed);
    return known ? known : ct_next_find(cache, name, otherwise);
}

/* Declares `next`. */
#define CT_FIND_NEXT_OR(function, otherwise) \
    static void *_Atomic cache;              \
    __typeof__(function) *next = (__typeof__(function) *)ct_next(&cache, #function, otherwise)

#define CT_FIND_NEXT(function) CT_FIND_NEXT_OR(function, (void *)P##function)

#endif
