#include "src/core/tally.h"

#include <math.h>
#include <string.h>

/* With that, only the leading bit is left. */
enum { MOST_DROPPED_BITS = 63 };

static colltune_call key_of(const ct_tally *tally, colltune_call call)
{
    int excess = call.bytes ? tally->dropped_bits - __builtin_clzll(call.bytes) : 0;
    if (excess > 0)
        call.bytes = call.bytes >> excess << excess;
    return call;
}

/* The slot that has the call's cell, or the free one where that belongs. */
static uint16_t *slot_of(ct_tally *tally, const colltune_call *call)
{
    colltune_call key = key_of(tally, *call);
    uint64_t place = (uint64_t)key.layout.nodes << 36 | (uint64_t)key.layout.ppn << 8;
    for (uint64_t i = ct_stir(ct_stir(0, place | key.collective), key.bytes);; i++) {
        uint16_t *slot = &tally->slots[i % CT_TALLY_SLOTS];
        if (*slot == 0)
            return slot;
        colltune_call other = key_of(tally, tally->cells[*slot - 1].call);
        if (ct_call_compare(&key, &other) == 0)
            return slot;
    }
}

static bool fit_in(ct_tally *tally, ct_tally_cell more)
{
    uint16_t *slot = slot_of(tally, &more.call);
    if (*slot == 0 && tally->cell_count == CT_TALLY_CELLS)
        return false;
    if (*slot == 0) {
        tally->cells[tally->cell_count++] = more;
        *slot = (uint16_t)tally->cell_count;
        return true;
    }
    ct_tally_cell *cell = &tally->cells[*slot - 1];
    cell->count += more.count;
    cell->time_s += more.time_s;
    if (more.element_bytes > cell->element_bytes)
        cell->element_bytes = more.element_bytes;
    /* Calls of different sizes cancel in pairs, which a majority outlasts. */
    cell->majority += cell->call.bytes == more.call.bytes ? more.majority : -more.majority;
    if (cell->majority < 0) {
        cell->majority = -cell->majority;
        cell->call.bytes = more.call.bytes;
    }
    return true;
}

static void drop_bits(ct_tally *tally, int bits)
{
    int count = tally->cell_count;
    tally->dropped_bits = bits;
    tally->cell_count = 0;
    memset(tally->slots, 0, sizeof tally->slots);
    for (int i = 0; i < count; i++)
        fit_in(tally, tally->cells[i]);
}

static void add_cell(ct_tally *tally, ct_tally_cell cell)
{
    while (!fit_in(tally, cell)) {
        if (tally->dropped_bits == MOST_DROPPED_BITS) {
            tally->unlisted_s += cell.time_s * ct_layout_ranks(cell.call.layout);
            return;
        }
        drop_bits(tally, tally->dropped_bits + 1);
    }
}

void ct_tally_add(ct_tally *tally, const colltune_call *call, int element_bytes, double count,
                  double time_s)
{
    add_cell(tally, (ct_tally_cell){*call, count, time_s, count, element_bytes});
}

void ct_tally_merge(ct_tally *tally, const ct_tally *more)
{
    tally->ranks = more->ranks > tally->ranks ? more->ranks : tally->ranks;
    tally->selector |= more->selector;
    tally->run_s += more->run_s;
    tally->split.point_to_point_s += more->split.point_to_point_s;
    tally->split.collectives_s += more->split.collectives_s;
    tally->split.waiting_s += more->split.waiting_s;
    tally->most_saved_s += more->most_saved_s;
    tally->collective_s += more->collective_s;
    tally->unlisted_s += more->unlisted_s;
    tally->type_checks += more->type_checks;
    tally->broken |= more->broken;
    tally->unseen |= more->unseen;
    if (more->dropped_bits > tally->dropped_bits)
        drop_bits(tally, more->dropped_bits);
    for (int i = 0; i < more->cell_count; i++)
        add_cell(tally, more->cells[i]);
}

size_t ct_tally_size(const ct_tally *tally)
{
    return offsetof(ct_tally, cells) + (size_t)tally->cell_count * sizeof(ct_tally_cell);
}

double ct_tally_size_error(const ct_tally *tally)
{
    return tally->dropped_bits ? ldexp(1, tally->dropped_bits - MOST_DROPPED_BITS) : 0;
}
