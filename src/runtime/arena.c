#include "src/runtime/arena.h"

#include "src/algorithms/sink.h"

#include <stdatomic.h>
#include <stdlib.h>

/* More is returned after the call, so that one huge call does not hold memory to the job's end. */
enum { MOST_KEPT_BYTES = 32 << 20 };

struct ct_piece {
    ct_piece *next;
    _Alignas(CT_ALIGNMENT) char bytes[];
};

struct ct_arena {
    _Alignas(CT_ALIGNMENT) atomic_bool is_lent;
    ct_piece *block;
    size_t size;
    size_t wanted;      /* by this call so far */
    ct_piece *overflow; /* what did not fit */
};

static ct_arena arenas[CT_MOST_ARENAS];
static bool has_threads;

static char *add_piece(ct_piece **list, size_t bytes)
{
    ct_piece *piece = aligned_alloc(CT_ALIGNMENT, sizeof *piece + bytes);
    if (!piece)
        return NULL;
    piece->next = *list;
    *list = piece;
    return piece->bytes;
}

static void move_pieces(ct_piece **from, ct_piece **to)
{
    while (*from) {
        ct_piece *piece = *from;
        *from = piece->next;
        piece->next = *to;
        *to = piece;
    }
}

void ct_pieces_free(ct_piece **list)
{
    while (*list) {
        ct_piece *next = (*list)->next;
        free(*list);
        *list = next;
    }
}

void ct_arenas_start(bool threaded)
{
    has_threads = threaded;
}

void ct_arenas_stop(void)
{
    for (int i = 0; i < CT_MOST_ARENAS; i++) {
        ct_pieces_free(&arenas[i].block);
        arenas[i].size = 0;
    }
}

ct_arena *ct_arena_borrow(void)
{
    int i = 0;
    while (has_threads && atomic_exchange_explicit(&arenas[i].is_lent, true, memory_order_acquire))
        i = (i + 1) % CT_MOST_ARENAS;
    return &arenas[i];
}

void *ct_arena_take(ct_arena *arena, size_t bytes)
{
    size_t start = arena->wanted;
    bytes = (bytes / CT_ALIGNMENT + 1) * CT_ALIGNMENT;
    arena->wanted += bytes;
    return arena->wanted <= arena->size ? arena->block->bytes + start
                                        : add_piece(&arena->overflow, bytes);
}

void ct_arena_retire(ct_arena *arena, ct_piece **list)
{
    move_pieces(&arena->block, list);
    move_pieces(&arena->overflow, list);
    arena->size = 0;
}

void ct_arena_give_back(ct_arena *arena)
{
    if (arena->overflow) {
        ct_pieces_free(&arena->overflow);
        if (arena->wanted <= MOST_KEPT_BYTES) {
            ct_pieces_free(&arena->block);
            arena->size = add_piece(&arena->block, arena->wanted) ? arena->wanted : 0;
        }
    }
    arena->wanted = 0;
    atomic_store_explicit(&arena->is_lent, false, memory_order_release);
}
