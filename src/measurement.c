#include "src/measurement.h"

#include <strings.h>

const char *const ct_quantity_names[] = {
    "pingpong_half_rtt", "isend_overhead", "recv_overhead", "gap",
    "shared_gap",        "reduce_local",   "copy",
};

bool ct_quantity_find(const char *name, ct_quantity *quantity)
{
    for (ct_quantity each = 0; each < CT_QUANTITY_COUNT; each++) {
        if (strcasecmp(name, ct_quantity_names[each]) == 0) {
            *quantity = each;
            return true;
        }
    }
    return false;
}

int ct_order_measurements(const void *a, const void *b)
{
    const ct_measurement *left = a;
    const ct_measurement *right = b;
    int order = ct_call_compare(&left->call, &right->call);
    return order ? order : ct_choice_compare(&left->choice, &right->choice);
}

int ct_order_calls(const void *a, const void *b)
{
    return ct_call_compare(a, b);
}

int ct_order_layouts(const void *a, const void *b)
{
    return ct_layout_compare(*(const colltune_layout *)a, *(const colltune_layout *)b);
}

uint64_t ct_size_after(uint64_t bytes)
{
    uint64_t step = bytes < 32 ? 8 : UINT64_C(1) << (62 - __builtin_clzll(bytes));
    return (bytes / step + 1) * step;
}
