#include "src/profiler/operation.h"

#include "src/profiler/profiler.h"

void ct_operation_begin(ct_operation *operation)
{
    /* The program may start only one collective at a time on a communicator, so this needs no lock.
     */
    if (operation->communicator)
        operation->ticket = ct_pace_ticket(&operation->communicator->pace);
}

void ct_operation_repeat(ct_operation *operation)
{
    operation->time_s = 0;
    pthread_mutex_lock(&ct_profiler.lock);
    operation->ticket =
        (ct_ticket){ct_stir(operation->ticket.key, 1), operation->communicator->pace.met_s};
    pthread_mutex_unlock(&ct_profiler.lock);
}

void ct_operation_book(const ct_operation *o, double end_s)
{
    ct_tally *tally = &ct_profiler.tally;
    const ct_entry *entry = &o->entry;
    pthread_mutex_lock(&ct_profiler.lock);
    if (o->tuned)
        tally->collective_s += o->time_s;
    if (entry->listed)
        ct_tally_add(tally, &entry->call, entry->element_bytes, entry->count,
                     o->time_s / o->communicator->size);
    else if (o->tuned)
        tally->unlisted_s += o->time_s;
    if (o->communicator) {
        ct_arrival arrival =
            ct_pace_pass(&o->communicator->pace, o->ticket, end_s, o->time_s, o->synchronises);
        arrival.tunable = entry->listed;
        ct_arrivals_add(&ct_profiler.arrivals, arrival);
    }
    pthread_mutex_unlock(&ct_profiler.lock);
}
