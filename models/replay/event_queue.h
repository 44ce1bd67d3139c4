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
} ct_agenda;

void ct_agenda_add(ct_agenda *agenda, ct_turn turn);

/* The agenda is not empty. */
ct_turn ct_agenda_take(ct_agenda *agenda);

#endif
