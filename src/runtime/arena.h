/* Memory that lasts for one call. A call borrows an arena, whatever its communicator, so there are
 * only as many as calls at one time. Each grows to the largest need, and then allocates no more. */
#ifndef CT_ARENA_H
#define CT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

enum { CT_MOST_ARENAS = 16 };

typedef struct ct_arena ct_arena;

/* A list of allocations. */
typedef struct ct_piece ct_piece;
void ct_pieces_free(ct_piece **list);

/* Without threads there is one call at a time, and with them at most CT_MOST_ARENAS. */
void ct_arenas_start(bool threaded);
void ct_arenas_stop(void);

ct_arena *ct_arena_borrow(void);

/* NULL if memory runs out. */
void *ct_arena_take(ct_arena *arena, size_t bytes);

/* Moves all of the arena's memory to the list, for when something may still write to it. */
void ct_arena_retire(ct_arena *arena, ct_piece **list);

/* Ends the life of all that was taken. */
void ct_arena_give_back(ct_arena *arena);

#endif
