/* What an algorithm works with: a group of ranks, a kind of element, and scratch memory.
 *
 * The first error sticks to the wire and turns every later step into nothing, so the algorithms
 * need no error paths of their own. */
#ifndef CT_WIRE_H
#define CT_WIRE_H

#include "src/colltune.h"
#include "src/selector/arena.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A rank receives the messages of each wire in a slot: on a private communicator of the whole job,
 * which returns its errors, and under one tag for each collective. */
enum { CT_SLOTS = 100 };
extern MPI_Comm ct_comm_of_slot[CT_SLOTS];

/* Its ranks are those of the program's communicator. */
typedef struct {
    const int *job_ranks; /* of each rank */
    uint8_t *slots;       /* of each rank */
    int rank;
    int collective;    /* of this call */
    int error;         /* of this call */
    bool has_failed;   /* in any call */
    ct_arena *arena;   /* borrowed by this call, or NULL */
    ct_piece *retired; /* the scratch memory of failed calls */
} ct_wire;

#define CT_TAG_AT(wire, rank) ((wire)->slots[rank] * COLLTUNE_COLLECTIVE_COUNT + (wire)->collective)
#define CT_COMM_AT(wire, rank) ct_comm_of_slot[(wire)->slots[rank]]

/* The rank, tag and communicator arguments of a send and of a receive. */
#define CT_TO(wire, peer) (wire)->job_ranks[peer], CT_TAG_AT(wire, peer), CT_COMM_AT(wire, peer)
#define CT_FROM(wire, peer) \
    (wire)->job_ranks[peer], CT_TAG_AT(wire, (wire)->rank), CT_COMM_AT(wire, (wire)->rank)

/* Some of the wire's ranks, numbered from 0. The root of a rooted collective is member 0. */
typedef struct {
    int size;
    int rank;
    const int *members; /* NULL if they are the wire's ranks in order */
    int shift;          /* member 0 is members[shift]... */
    int first;          /* ...unless this names another rank to stand in for it; else -1 */
} ct_group;

/* Reductions work on the caller's elements, and the other collectives on bytes. */
typedef struct {
    MPI_Datatype type;
    MPI_Op op;
    int size;
    bool dense; /* a run of them is a run of bytes, in order */
    MPI_Aint extent, true_lb, true_extent;
} ct_element;

/* `count` is that of the vector, or for the collectives with blocks that of one block. */
typedef struct {
    ct_wire *wire;
    ct_group group;
    ct_element element;
    const char *in; /* for a call in place, where the input lies in `out` */
    char *out;
    int count;
    const int *starts; /* for reduce_scatter: where each rank's part starts */
    int segment_bytes;
    int branches; /* a fan-out, a radix or a window */
} ct_task;

/* Some elements of a buffer. */
typedef struct {
    char *at;
    int count;
} ct_run;

static inline ct_run ct_run_of(const ct_task *task, const char *buffer, int from, int to)
{
    return (ct_run){(char *)buffer + from * task->element.extent, to - from};
}

static inline bool ct_failed(const ct_task *task)
{
    return task->wire->error != MPI_SUCCESS;
}

/* The wire's rank of a member, counted round the group. `member` is above -size and below 2 x size.
 */
static inline int ct_peer(const ct_group *group, int member)
{
    member += member < 0 ? group->size : member >= group->size ? -group->size : 0;
    if (member == 0 && group->first >= 0)
        return group->first;
    member += group->shift - (member + group->shift >= group->size ? group->size : 0);
    return group->members ? group->members[member] : member;
}

/* `own` and `root` are places in `members`. */
static inline ct_group ct_group_of(int size, const int *members, int own, int root)
{
    return (ct_group){size, own - root + (own < root ? size : 0), members, root, .first = -1};
}

void ct_send(const ct_task *task, ct_run run, int to);
void ct_receive(const ct_task *task, ct_run run, int from);
void ct_exchange(const ct_task *task, ct_run sent, int to, ct_run received, int from);
MPI_Request ct_start_send(const ct_task *task, ct_run run, int to);
MPI_Request ct_start_receive(const ct_task *task, ct_run run, int from);
void ct_wait(const ct_task *task, MPI_Request *requests, int count);

/* The index of a request that has ended, unless the wire fails. */
int ct_wait_for_any(const ct_task *task, MPI_Request *requests, int count);

/* into = left op into. */
void ct_combine(const ct_task *task, const char *left, ct_run into);

/* Does nothing if both are the same place. */
void ct_copy(const ct_task *task, const char *from, ct_run to);

/* Room for `count` elements, or for `bytes` bytes. The wire fails if there is none. */
char *ct_scratch(const ct_task *task, int count);
void *ct_scratch_bytes(ct_wire *wire, size_t bytes);

#endif
