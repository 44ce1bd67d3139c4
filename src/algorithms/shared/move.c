#include "src/algorithms/shared/steps.h"

#include <time.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LINE_BYTES = CT_LINE_BYTES, VECTOR_BYTES = LINE_BYTES / 2 };

typedef char __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias)) vector;

/* The C library moves long runs with a string instruction. On AMD's Zen that takes eight times as
 * long if the goal lies just after the source within a page, as malloc's arrays do after a chunk.
 */
CT_FOR_EACH_PROCESSOR static void move_lines(char *to, const char *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += LINE_BYTES) {
        vector low = *(const vector *)(from + done);
        vector high = *(const vector *)(from + done + VECTOR_BYTES);
        *(vector *)(to + done) = low;
        *(vector *)(to + done + VECTOR_BYTES) = high;
    }
}

/* Stores that pass the caches by are not ordered by the flag's release, so they get a fence. Other
 * processors stream by themselves where they see fit. */
static void stream_lines(char *to, const char *from, size_t bytes)
{
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t done = 0; done < bytes; done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
    _mm_sfence();
#else
    move_lines(to, from, bytes);
#endif
}

static void by_whole_lines(char *to, const char *from, size_t bytes,
                           void (*move)(char *, const char *, size_t))
{
    size_t head = -(uintptr_t)to % LINE_BYTES;
    size_t end = bytes - (bytes - head) % LINE_BYTES;
    memcpy(to, from, head);
    move(to + head, from + head, end - head);
    memcpy(to + end, from + end, bytes - end);
}

void ct_move_far(char *to, const char *from, int bytes)
{
    by_whole_lines(to, from, (size_t)bytes, move_lines);
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Taking lines back from a distant reader's cache can cost more than writing to memory. That
 * depends on where a job's ranks land, which no table knows, and readers cannot tell the two ways
 * apart. So a writer now and then tries the other way. Streaming must win clearly, since a near
 * reader must then fetch from memory, which the writer's own time does not show. */
void ct_fill_far(ct_filler *filler, char *to, const char *from, int bytes)
{
    enum {
        FILLS_PER_TRIAL = 29,
        MOST_LEAD = 2
    }; /* a prime, so that trials meet every chunk of a call */
    const double clear_share = 0.5;
    unsigned turn = filler->fills++ % FILLS_PER_TRIAL;
    bool streams = (filler->lead > 0) != (turn == 1);
    double start_s = turn <= 1 ? now_s() : 0;
    by_whole_lines(to, from, (size_t)bytes, streams ? stream_lines : move_lines);
    if (turn > 1)
        return;
    double pace = (now_s() - start_s) / bytes / (streams ? clear_share : 1);
    if (turn == 0) {
        filler->usual_pace = pace;
        return;
    }
    int lead = filler->lead + ((pace < filler->usual_pace) == streams ? 1 : -1);
    filler->lead = lead > MOST_LEAD || lead <= -MOST_LEAD ? filler->lead : lead;
}
