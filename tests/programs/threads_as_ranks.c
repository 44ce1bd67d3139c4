/* threads_as_ranks RANKS CALLS: runs random shared-memory collectives back to back, with a thread
 * for each rank, on two lanes that share their chunks. It is built with ThreadSanitizer, which
 * follows C11's memory order and so finds what only Arm or POWER would get wrong. */
#include "src/algorithms/shared/steps.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

enum { MOST_RANKS = 24, LANES = 2, MOST_BLOCK = 40, ROOM = MOST_RANKS * MOST_BLOCK };

static int ranks, calls;
static ct_outbox outboxes[MOST_RANKS][LANES];
static ct_chunks chunks[MOST_RANKS];
static ct_seat seats[MOST_RANKS];
static int job_ranks[MOST_RANKS];

static void idle(ct_sink *sink, const void *flag, unsigned polls)
{
    (void)sink, (void)flag, (void)polls;
    sched_yield();
}

static bool copy_once(ct_sink *sink, int process, ct_slice own, char *theirs, bool writes)
{
    (void)sink, (void)process;
    memcpy(writes ? theirs : own.at, writes ? own.at : theirs, (size_t)own.count);
    return true;
}

static void add(const char *left, const char *right, char *result, int count)
{
    for (int i = 0; i < count; i++)
        result[i] = (char)(left[i] + right[i]);
}

static char input(int rank, int call, int index)
{
    return (char)(rank * 31 + call * 7 + index);
}

static bool is_right(const ct_task *task, colltune_collective collective, int rank, int call,
                     int block)
{
    unsigned flow = ct_collectives[collective].flow;
    for (int i = 0; i < (flow & CT_BLOCK_FROM_EACH ? ranks : 1) * block; i++) {
        ct_ranks from = ct_sources_of(collective, rank, ranks, task->root, i / block);
        char sum = 0;
        for (int source = from.first; source < from.end; source++)
            sum = (char)(sum + input(source, call,
                                     i % block + (flow & CT_BLOCK_TO_EACH ? rank * block : 0)));
        if (from.first < from.end && task->out[i] != sum)
            return false;
    }
    return true;
}

static const ct_algorithm *draw_algorithm(unsigned short *state)
{
    for (;;) {
        const ct_algorithm *algorithm = ct_own_algorithms[nrand48(state) % ct_own_algorithm_count];
        if (algorithm->shares)
            return algorithm;
    }
}

static void make_calls(ct_lane *lanes, const ct_placement *placement)
{
    static const ct_steps steps = {.idle = idle, .copy_once = copy_once, .mismatch = 1};
    unsigned short state[3] = {1, 2, (unsigned short)ranks};
    char in[ROOM];
    char out[ROOM];
    for (int call = 0; call < calls; call++) {
        const ct_algorithm *algorithm = draw_algorithm(state);
        const ct_collective *kind = &ct_collectives[algorithm->collective];
        bool splits = kind->reduces && kind->flow & CT_BLOCK_TO_EACH;
        int block =
            1 + (int)(nrand48(state) % (kind->sized_by_block || splits ? MOST_BLOCK : ROOM));
        for (int i = 0; i < ROOM; i++)
            in[i] = out[i] = input(placement->rank, call, i);
        ct_sink sink = {&steps, 0};
        ct_task task = {&sink, .element = {0, kind->reduces, 1, true, 1, 0, 1, add}, .in = in,
                        .out = out,
                        .count = algorithm->collective == COLLTUNE_BARRIER ? 0
                                 : splits                                  ? block * ranks
                                                                           : block};
        task.segment_bytes = 32 << nrand48(state) % 6;
        task.branches = 2 + (int)(nrand48(state) % 4);
        task.lane = &lanes[nrand48(state) % 4 == 0];
        ct_algorithm_run(algorithm, &task, placement, (int)(nrand48(state) % ranks));
        if (sink.error || !is_right(&task, algorithm->collective, placement->rank, call, block)) {
            fprintf(stderr, "%s %s is wrong\n", kind->name, algorithm->name);
            abort();
        }
    }
}

static void *be_rank(void *job_rank)
{
    ct_placement p;
    if (!ct_placement_of(job_ranks, ranks, *(int *)job_rank, seats, &p))
        abort();
    ct_lane_peer peers[LANES][MOST_RANKS];
    ct_lane lanes[LANES];
    ct_lane *chunk_user = NULL;
    for (int i = 0; i < LANES; i++) {
        for (int member = 0; member < ranks; member++)
            peers[i][member] =
                (ct_lane_peer){.outbox = &outboxes[p.order[member]][i], &chunks[p.order[member]]};
        lanes[i] = (ct_lane){1,           0,  ranks, p.position[p.rank], peers[i],
                             &chunk_user, &p, 1,     .copies_once = true};
    }
    make_calls(lanes, &p);
    ct_placement_free(&p);
    return NULL;
}

int main(int argc, char **argv)
{
    ranks = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (ranks < 2 || ranks > MOST_RANKS)
        return 2;
    calls = (int)strtol(argv[2], NULL, 10);
    pthread_t threads[MOST_RANKS];
    for (int rank = 0; rank < ranks; rank++) {
        job_ranks[rank] = rank;
        seats[rank] = (ct_seat){0, (uint16_t)(rank % 2), (uint16_t)(rank / 6)};
    }
    for (int rank = 0; rank < ranks; rank++)
        pthread_create(&threads[rank], NULL, be_rank, &job_ranks[rank]);
    for (int rank = 0; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
    return 0;
}
