#include "src/core/memory.h"

#include "src/core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *or_exit(void *memory)
{
    if (!memory) {
        fputs("colltune: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *ct_allocate(size_t count, size_t item_size)
{
    return or_exit(calloc(count ? count : 1, item_size));
}

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *ct_grow(void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    return or_exit(full ? realloc(items, (count ? 2 * count : 1) * item_size) : items);
}

char *ct_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

FILE *ct_text_stream(char **text)
{
    static _Thread_local size_t unwanted_length;
    return or_exit(open_memstream(text, &unwanted_length));
}

void ct_sort(void *items, size_t count, size_t item_size, ct_order order)
{
    if (count > 1)
        qsort(items, count, item_size, order);
}

size_t ct_sort_unique(void *items, size_t count, size_t item_size, ct_order order)
{
    ct_sort(items, count, item_size, order);
    char *bytes = items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || order(bytes + (kept - 1) * item_size, bytes + i * item_size) != 0)
            memmove(bytes + kept++ * item_size, bytes + i * item_size, item_size);
    return kept;
}

size_t ct_lower_bound(const void *key, const void *items, size_t count, size_t item_size,
                      ct_order order)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (order((const char *)items + middle * item_size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

int ct_order_doubles(const void *a, const void *b)
{
    return CT_COMPARE(*(const double *)a, *(const double *)b);
}

int ct_order_ints(const void *a, const void *b)
{
    return CT_COMPARE(*(const int *)a, *(const int *)b);
}

int ct_order_sizes(const void *a, const void *b)
{
    return CT_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
