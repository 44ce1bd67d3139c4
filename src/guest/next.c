#include "src/guest/next.h"

static void *(*find_next)(const char *name);

void colltune_engine_attach(void *(*find)(const char *name))
{
    find_next = find;
}

void *ct_next_find(void *_Atomic *cache, const char *name, void *otherwise)
{
    void *found = find_next ? find_next(name) : NULL;
    found = found ? found : otherwise;
    atomic_store_explicit(cache, found, memory_order_relaxed);
    return found;
}
