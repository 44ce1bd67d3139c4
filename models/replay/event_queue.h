/* The ranks that can run, by their clocks. */
#ifndef CT_EVENT_QUEUE_H
#define CT_EVENT_QUEUE_H

#include <stddef.h>

typedef struct {
    double clock_s;
    int rank;
} ct_turn;

/* A binary heap. `turns` has room for every rank, and the first is the earliest. */
typedef struct {
    ct_turn *turns;
    size_t count;
} ct_event_queue;

void ct_event_queue_add(ct_event_queue *events, ct_turn turn);

/* The queue is not empty. */
ct_turn ct_event_queue_take(ct_event_queue *events);

#endif
