#include "src/profiler/pending.h"

#include "src/profiler/profiler.h"
#include "src/profiler/timeline.h"

#include <stdlib.h>

enum { BUCKETS = 4096 };

static ct_pending *buckets[BUCKETS];
static atomic_int in_buckets;

static ct_pending **bucket_of(MPI_Request request)
{
    return &buckets[ct_stir(0, (uint64_t)(uintptr_t)request) % BUCKETS];
}

bool ct_pending_exist(void)
{
    return in_buckets > 0;
}

ct_pending *ct_pending_take(MPI_Request request)
{
    pthread_mutex_lock(&ct_profiler.lock);
    ct_pending **link = bucket_of(request);
    while (*link && (*link)->request != request)
        link = &(*link)->next;
    ct_pending *found = *link;
    if (found) {
        *link = found->next;
        in_buckets--;
    }
    pthread_mutex_unlock(&ct_profiler.lock);
    return found;
}

void ct_pending_put_back(ct_pending *pending)
{
    pthread_mutex_lock(&ct_profiler.lock);
    ct_pending **bucket = bucket_of(pending->request);
    pending->next = *bucket;
    *bucket = pending;
    in_buckets++;
    pthread_mutex_unlock(&ct_profiler.lock);
}

void ct_pending_end(ct_pending *pending)
{
    if (pending->active)
        ct_operation_book(&pending->operation, ct_timeline_now_s());
    ct_profiled_comm_release(pending->operation.communicator);
    free(pending);
}

void ct_pending_add(MPI_Request request, const ct_operation *operation, bool persistent)
{
    /* Calls that are complete at once may all get the same handle. */
    ct_pending *earlier = ct_pending_take(request);
    if (earlier)
        ct_pending_end(earlier);
    ct_pending *pending = malloc(sizeof *pending);
    if (!pending)
        return;
    *pending = (ct_pending){request, persistent, !persistent, .operation = *operation};
    operation->communicator->holders++;
    ct_pending_put_back(pending);
}

void ct_pending_end_all(void)
{
    for (size_t i = 0; i < BUCKETS; i++)
        while (buckets[i])
            ct_pending_end(ct_pending_take(buckets[i]->request));
}
