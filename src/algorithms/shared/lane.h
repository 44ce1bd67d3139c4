/* A lane is one communicator's part of a node's shared memory. Each rank has a ring of cells that
 * it alone writes. All ranks of the node count the same steps, and a step's number tells a reader
 * which cell to watch, so nothing is matched or queued.
 *
 * A writer claims a step's cell, fills it and posts it. A reader awaits it, reads it where it lies,
 * and says that it is done. Every rank takes its steps in order. */
#ifndef CT_LANE_H
#define CT_LANE_H

#include "src/algorithms/placement.h"

#include <stdatomic.h>

/* A prefetcher pulls in the neighbouring cache line too, so flags lie two lines apart. */
enum {
    CT_CELLS = 32,
    CT_CHUNKS = 8,
    CT_CELL_BYTES = 56,
    CT_CHUNK_BYTES = 32 << 10,
    CT_LINE_BYTES = 64,
    CT_APART = 128
};

enum { CT_LONGEST_PREPARED_BYTES = 8 << 10 };

#define CT_ALWAYS_INLINE __attribute__((always_inline)) static inline

/* A chunk holds an element for each rank. */
enum { CT_WIDEST_LANE = 1024, CT_WIDEST_SHARED_ELEMENT = CT_CHUNK_BYTES / CT_WIDEST_LANE };

/* A short payload rides in its flag's cache line, and a longer one in the step's chunk. The flag
 * has the step, whether the writer is far ahead of its readers, and the payload's length. */
typedef struct {
    _Alignas(CT_APART) char payload[CT_CELL_BYTES];
    _Atomic uint64_t flag;
} ct_cell;

enum { CT_IS_AHEAD = 1 << 16, CT_STEP_SHIFT = 17 };

typedef struct {
    ct_cell cells[CT_CELLS];
    _Alignas(CT_APART) _Atomic uint64_t done; /* it has read all that it must, up to this step */
} ct_outbox;

typedef struct {
    _Alignas(CT_APART) char of[CT_CHUNKS][CT_CHUNK_BYTES];
} ct_chunks;

typedef struct {
    ct_outbox *outbox;
    ct_chunks *chunks;
    uint64_t owed; /* the last of this rank's steps that the peer must read */
    uint64_t done; /* as far as this rank knows */
    int process;
} ct_lane_peer;

/* Which way of writing long chunks has lately been the faster. */
typedef struct {
    unsigned fills;
    int lead;          /* of streaming past the caches, in trials won */
    double usual_pace; /* in seconds for a byte, just before a trial */
} ct_filler;

/* Its members are the communicator's ranks on this node, in the placement's order. */
struct ct_lane {
    uint64_t step;    /* the next one; it never goes back, whichever communicator has the lane */
    uint64_t cleared; /* this rank's posts up to here have been read */
    int size, rank;
    ct_lane_peer *peers;
    ct_lane **chunk_user; /* the lane that last wrote to this rank's chunks */
    const ct_placement *placement;
    unsigned spins; /* the polls before a waiting rank starts to idle */
    bool copies_once;
    ct_filler filler;
    uint64_t ahead_until; /* it has lately had to wait for a reader */
    uint64_t prepared;    /* the last step that prepared the next */
};

static inline int ct_lane_member(const ct_lane *lane, int rank)
{
    return lane->placement->position[rank] - lane->placement->domains[CT_NODE].begin;
}

/* Waits until this rank's posts up to `step` have been read. It has none from `next` on. */
void ct_lane_clear(ct_sink *sink, ct_lane *lane, uint64_t step, uint64_t next);

/* Whether all of this rank's posts have been read. It does not wait. */
bool ct_lane_is_clear(const ct_lane *lane);

void ct_lane_take_chunks(ct_sink *sink, ct_lane *lane);

static inline void ct_lane_pause(ct_sink *sink, const ct_lane *lane, const void *flag,
                                 unsigned polls)
{
    if (polls >= lane->spins)
        sink->steps->idle(sink, flag, polls);
}

static inline char *ct_payload(const ct_lane *lane, int member, uint64_t step, int bytes)
{
    const ct_lane_peer *peer = &lane->peers[member];
    return bytes <= CT_CELL_BYTES ? peer->outbox->cells[step % CT_CELLS].payload
                                  : peer->chunks->of[step % CT_CHUNKS];
}

/* The next step is likely to be as long as this one. If its lines are this rank's own by then,
 * a reader gets them in one transfer, not two. */
CT_ALWAYS_INLINE void ct_prepare_after(ct_lane *lane, uint64_t step, int bytes)
{
    if (lane->prepared == step)
        return;
    lane->prepared = step;
    __builtin_prefetch(ct_payload(lane, lane->rank, step + 1, 0), 1);
    if (bytes <= CT_CELL_BYTES || bytes > CT_LONGEST_PREPARED_BYTES)
        return;
    const char *chunk = ct_payload(lane, lane->rank, step + 1, bytes);
    for (int at = 0; at < bytes; at += CT_LINE_BYTES)
        __builtin_prefetch(chunk + at, 1);
}

/* Returns where to write. */
CT_ALWAYS_INLINE char *ct_claim(const ct_task *task, uint64_t step, int bytes)
{
    ct_lane *lane = task->lane;
    /* The next step's place is kept free too, to be prepared. A rank that must wait waits for half
     * of the ring, or a slow reader's counter would change hands at each step. */
    unsigned ring = bytes <= CT_CELL_BYTES ? CT_CELLS : CT_CHUNKS;
    if (step >= lane->cleared + ring)
        ct_lane_clear(task->sink, lane, step - ring / 2, step);
    if (bytes > CT_CELL_BYTES && *lane->chunk_user != lane)
        ct_lane_take_chunks(task->sink, lane);
    return ct_payload(lane, lane->rank, step, bytes);
}

CT_ALWAYS_INLINE void ct_post(ct_lane *lane, uint64_t step, int bytes)
{
    atomic_store_explicit(&lane->peers[lane->rank].outbox->cells[step % CT_CELLS].flag,
                          step << CT_STEP_SHIFT | (step < lane->ahead_until ? CT_IS_AHEAD : 0) |
                              (uint64_t)bytes,
                          memory_order_release);
    ct_prepare_after(lane, step, bytes);
}

static inline void ct_expect_reader(const ct_lane *lane, int member, uint64_t step)
{
    lane->peers[member].owed = step;
}

/* Returns where to read. A length other than the writer's fails the sink. */
CT_ALWAYS_INLINE const char *ct_await(const ct_task *task, int member, uint64_t step, int bytes)
{
    const ct_lane *lane = task->lane;
    ct_lane_peer *peer = &lane->peers[member];
    const _Atomic uint64_t *flag = &peer->outbox->cells[step % CT_CELLS].flag;
    uint64_t wanted = step << CT_STEP_SHIFT | (uint64_t)bytes;
    uint64_t difference = 0;
    unsigned polls = 0;
    ct_prepare_after(task->lane, step, bytes);
    do {
        ct_lane_pause(task->sink, lane, flag, polls++);
        difference = atomic_load_explicit(flag, memory_order_acquire) ^ wanted;
    } while (difference >> CT_STEP_SHIFT);
    if (difference & CT_IS_AHEAD)
        __builtin_prefetch(&peer->outbox->cells[(step + CT_CELLS / 4) % CT_CELLS]);
    if (difference & (CT_IS_AHEAD - 1))
        task->sink->error = task->sink->steps->mismatch;
    peer->done = peer->done < step ? step - 1 : peer->done;
    return ct_payload(lane, member, step, bytes);
}

static inline void ct_done(const ct_lane *lane, uint64_t step)
{
    atomic_store_explicit(&lane->peers[lane->rank].outbox->done, step, memory_order_release);
}

#endif
