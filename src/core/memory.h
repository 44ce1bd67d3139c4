/* Allocation for colltune's own programs, which end when memory runs out. The libraries that run
 * inside users' jobs do not link this. */
#ifndef CT_MEMORY_H
#define CT_MEMORY_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

/* Zeroed, and not NULL even for no items. */
__attribute__((returns_nonnull)) void *ct_allocate(size_t count, size_t item_size);

/* Makes room for one more item in an array that has only ever been sized by this function. */
__attribute__((returns_nonnull)) void *ct_grow(void *items, size_t count, size_t item_size);

__attribute__((returns_nonnull, format(printf, 1, 2))) char *ct_format(const char *format, ...);

/* What is written to the stream is in *text once it is closed. The caller frees *text. */
__attribute__((returns_nonnull)) FILE *ct_text_stream(char **text);

typedef int (*ct_order)(const void *, const void *);

/* Sorts, drops repeats, and returns how many items are left. */
size_t ct_sort_unique(void *items, size_t count, size_t item_size, ct_order order);

void ct_sort(void *items, size_t count, size_t item_size, ct_order order);

/* The index of the first sorted item that is not below `key`. */
size_t ct_lower_bound(const void *key, const void *items, size_t count, size_t item_size,
                      ct_order order);

int ct_order_doubles(const void *a, const void *b);
int ct_order_ints(const void *a, const void *b);
int ct_order_sizes(const void *a, const void *b); /* uint64_t */

#define CT_LIST(type) \
    struct {          \
        type *items;  \
        size_t count; \
    }

/* The size of one item, which may itself be a pointer. */
#define CT_ITEM_SIZE(items) sizeof(__typeof__(*(items))[1])

#define CT_APPEND_TO(items, count, ...)                                                          \
    ((items) = ct_grow((items), (count), CT_ITEM_SIZE(items)), (items)[(count)] = (__VA_ARGS__), \
     (void)(count)++)

#define CT_APPEND(list, ...) CT_APPEND_TO((list).items, (list).count, __VA_ARGS__)

#define CT_SORT(list, order) ct_sort((list).items, (list).count, CT_ITEM_SIZE((list).items), order)

#define CT_SORT_UNIQUE(list, order)                                                  \
    ((list).count = (list).items ? ct_sort_unique((list).items, (list).count,        \
                                                  CT_ITEM_SIZE((list).items), order) \
                                 : 0)

#define CT_LOWER_BOUND(list, key, order) \
    ct_lower_bound(key, (list).items, (list).count, CT_ITEM_SIZE((list).items), order)

#endif
