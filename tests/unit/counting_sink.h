/* Plays all ranks of a schedule in one process, and counts what they do.
 *
 * Time passes in rounds. In each, every rank runs until it must wait, and then every send that has
 * met its receive is delivered. So no send is buffered, and its data is read as late as can be.
 * A copy between processes is refused if the process number is below 0. */
#ifndef CT_COUNTING_SINK_H
#define CT_COUNTING_SINK_H

#include "src/algorithms/sink.h"

typedef struct {
    bool deadlocked;
    int rounds;
    double messages, bytes;
    double copies; /* between processes */
} ct_traffic;

/* An element's `op` is one of these. */
typedef void ct_pair_op(const char *left, char *into, int count);

/* `watch` is told of each wait for a flag in shared memory, if the lanes never spin. */
ct_traffic ct_play_ranks(int ranks, void (*play)(ct_sink *sink, int rank),
                         void (*watch)(int rank, const void *flag));

#endif
