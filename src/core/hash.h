#ifndef CT_HASH_H
#define CT_HASH_H

#include <stdint.h>

/* Every bit of the result depends on every bit of both. */
static inline uint64_t ct_stir(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 32;
}

#endif
