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
enum { CT_CELLS = 8, CT_CELL_BYTES = 56, CT_CHUNK_BYTES = 32 << 10, CT_APART = 128 };

/* A chunk holds an element for each rank. */
enum { CT_WIDEST_LANE = 1024, CT_WIDEST_SHARED_ELEMENT = CT_CHUNK_BYTES / CT_WIDEST_LANE };

/* A short payload rides in its flag's cache line, and a longer one in the cell's chunk. The flag
 * has the step above the payload's length. */
typedef struct {
    _Alignas(CT_APART) char payload[CT_CELL_BYTES];
    _Atomic uint64_t flag;
} ct_cell;

enum { CT_LENGTH_BITS = 16 };

typedef struct {
    ct_cell cells[CT_CELLS];
    _Alignas(CT_APART) _Atomic uint64_t done; /* it has read all that it must, up to this step */
} ct_outbox;

typedef struct {
    _Alignas(CT_APART) char of[CT_CELLS][CT_CHUNK_BYTES];
} ct_chunks;

typedef struct {
    ct_outbox *outbox;
    ct_chunks *chunks;
    uint64_t owed; /* the last of this rank's steps that the peer must read */
    uint64_t done; /* as far as this rank knows */
    int process;
} ct_lane_peer;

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
                                  : peer->chunks->of[step % CT_CELLS];
}

/* Returns where to write. */
static inline char *ct_claim(const ct_task *task, uint64_t step, int bytes)
{
    ct_lane *lane = task->lane;
    if (step > lane->cleared + CT_CELLS)
        ct_lane_clear(task->sink, lane, step - CT_CELLS, step);
    if (bytes > CT_CELL_BYTES && *lane->chunk_user != lane)
        ct_lane_take_chunks(task->sink, lane);
    return ct_payload(lane, lane->rank, step, bytes);
}

static inline void ct_post(const ct_lane *lane, uint64_t step, int bytes)
{
    atomic_store_explicit(&lane->peers[lane->rank].outbox->cells[step % CT_CELLS].flag,
                          step << CT_LENGTH_BITS | (uint64_t)bytes, memory_order_release);
}

static inline void ct_expect_reader(const ct_lane *lane, int member, uint64_t step)
{
    lane->peers[member].owed = step;
}

/* Returns where to read. A length other than the writer's fails the sink. */
static inline const char *ct_await(const ct_task *task, int member, uint64_t step, int bytes)
{
    const ct_lane *lane = task->lane;
    ct_lane_peer *peer = &lane->peers[member];
    const _Atomic uint64_t *flag = &peer->outbox->cells[step % CT_CELLS].flag;
    uint64_t wanted = step << CT_LENGTH_BITS | (uint64_t)bytes;
    uint64_t difference = 0;
    unsigned polls = 0;
    do {
        ct_lane_pause(task->sink, lane, flag, polls++);
        difference = atomic_load_explicit(flag, memory_order_acquire) ^ wanted;
    } while (difference >> CT_LENGTH_BITS);
    if (difference)
        task->sink->error = task->sink->steps->mismatch;
    peer->done = peer->done < step ? step - 1 : peer->done;
    return ct_payload(lane, member, step, bytes);
}

static inline void ct_done(const ct_lane *lane, uint64_t step)
{
    atomic_store_explicit(&lane->peers[lane->rank].outbox->done, step, memory_order_release);
}

#endif
