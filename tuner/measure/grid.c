#include "tuner/measure/grid.h"

#include <math.h>

/* Two buffers of the probe and up to two of the algorithm, in at most half of the memory. */
static const double BUFFERS = 4;
static const double MEMORY_SHARE = 0.5;

/* 2, 3, 4, 6, 8, 12, 16..., and `most`. Far below `most`, only every other odd-sized one. */
static ct_ints counts_up_to(int most)
{
    ct_ints counts = {0};
    for (int power = 2, index = 0; power < most; power *= 2, index++) {
        CT_APPEND(counts, power);
        if (power + power / 2 < most && (index % 2 == 0 || 4 * power >= most))
            CT_APPEND(counts, power + power / 2);
    }
    if (most > 1)
        CT_APPEND(counts, most);
    return counts;
}

ct_layouts ct_grid_layouts(colltune_layout allocation)
{
    ct_layouts layouts = {0};
    ct_ints within = counts_up_to(allocation.ppn);
    for (size_t i = 0; i < within.count; i++)
        CT_APPEND(layouts, (colltune_layout){1, within.items[i]});
    ct_ints across = counts_up_to(allocation.nodes);
    int some = ct_power_of_two_floor((int)sqrt(2.0 * allocation.ppn));
    for (size_t i = 0; i < across.count; i++) {
        CT_APPEND(layouts, (colltune_layout){across.items[i], 1});
        CT_APPEND(layouts, (colltune_layout){across.items[i], some});
        CT_APPEND(layouts, (colltune_layout){across.items[i], allocation.ppn});
    }
    free(within.items);
    free(across.items);
    CT_SORT_UNIQUE(layouts, ct_order_layouts);
    return layouts;
}

static uint64_t size_at_most(uint64_t bytes)
{
    uint64_t size = ct_size_after(0);
    while (ct_size_after(size) <= bytes)
        size = ct_size_after(size);
    return size;
}

ct_sizes ct_grid_sizes(uint64_t min_bytes, uint64_t max_bytes)
{
    ct_sizes sizes = {0};
    CT_APPEND(sizes, size_at_most(min_bytes));
    for (uint64_t bytes = 64; bytes < max_bytes; bytes *= CT_GRID_STEP)
        if (bytes > min_bytes)
            CT_APPEND(sizes, bytes);
    CT_APPEND(sizes, size_at_most(max_bytes));
    CT_SORT_UNIQUE(sizes, ct_order_sizes);
    return sizes;
}

colltune_call ct_call_snapped(colltune_collective collective, colltune_layout layout,
                              uint64_t bytes)
{
    colltune_call call = {collective, layout, ct_size_after(bytes ? bytes - 1 : 0)};
    if (ct_is_barrier(collective))
        call.bytes = 0;
    if (ct_splits_vector(collective)) {
        uint64_t unit = (uint64_t)CT_ELEMENT_BYTES * (uint64_t)ct_layout_ranks(layout);
        call.bytes = (call.bytes + unit - 1) / unit * unit;
    }
    return call;
}

colltune_call ct_call_between(const colltune_call *low, const colltune_call *high)
{
    double middle = sqrt((double)low->bytes * (double)high->bytes);
    return ct_call_snapped(low->collective, low->layout, (uint64_t)(0.95 * middle));
}

double ct_doublings_apart(const colltune_call *a, const colltune_call *b)
{
    return fabs(log2((double)(a->bytes + 64) / (double)(b->bytes + 64))) +
           fabs(log2((double)a->layout.nodes / b->layout.nodes)) +
           fabs(log2((double)a->layout.ppn / b->layout.ppn));
}

double ct_call_memory_bytes(const colltune_call *call)
{
    bool per_rank = ct_collectives[call->collective].sized_by_block;
    return BUFFERS / MEMORY_SHARE * (double)call->bytes *
           (per_rank ? ct_layout_ranks(call->layout) : 1);
}

bool ct_call_fits(const colltune_call *call, double memory_bytes)
{
    double needed = ct_call_memory_bytes(call);
    return needed <= memory_bytes && needed * MEMORY_SHARE / BUFFERS < 0.9 * INT32_MAX;
}
