#include "src/selector/wire.h"

#include <stdlib.h>
#include <string.h>

#define ATTEMPT(task, call)               \
    do {                                  \
        if (!ct_failed(task))             \
            (task)->wire->error = (call); \
    } while (0)

void ct_send(const ct_task *t, ct_run run, int to)
{
    ATTEMPT(t,
            PMPI_Send(run.at, run.count, t->element.type, CT_TO(t->wire, ct_peer(&t->group, to))));
}

void ct_receive(const ct_task *t, ct_run run, int from)
{
    ATTEMPT(t, PMPI_Recv(run.at, run.count, t->element.type,
                         CT_FROM(t->wire, ct_peer(&t->group, from)), MPI_STATUS_IGNORE));
}

MPI_Request ct_start_send(const ct_task *t, ct_run run, int to)
{
    MPI_Request request = MPI_REQUEST_NULL;
    ATTEMPT(t, PMPI_Isend(run.at, run.count, t->element.type,
                          CT_TO(t->wire, ct_peer(&t->group, to)), &request));
    return request;
}

MPI_Request ct_start_receive(const ct_task *t, ct_run run, int from)
{
    MPI_Request request = MPI_REQUEST_NULL;
    ATTEMPT(t, PMPI_Irecv(run.at, run.count, t->element.type,
                          CT_FROM(t->wire, ct_peer(&t->group, from)), &request));
    return request;
}

/* After a failure the peers may never answer, so what is pending is let go. */
void ct_wait(const ct_task *t, MPI_Request *requests, int count)
{
    for (int i = 0; i < count; i++) {
        ATTEMPT(t, PMPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        if (requests[i] != MPI_REQUEST_NULL) {
            PMPI_Cancel(&requests[i]);
            PMPI_Request_free(&requests[i]);
        }
    }
}

int ct_wait_for_any(const ct_task *t, MPI_Request *requests, int count)
{
    int index = 0;
    ATTEMPT(t, PMPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE));
    return index;
}

/* MPI_Sendrecv posts its receive first. This way that is done while the message is under way. */
void ct_exchange(const ct_task *t, ct_run sent, int to, ct_run received, int from)
{
    MPI_Request request = ct_start_send(t, sent, to);
    ct_receive(t, received, from);
    ct_wait(t, &request, 1);
}

void ct_combine(const ct_task *t, const char *left, ct_run into)
{
    if (into.count > 0)
        ATTEMPT(t, PMPI_Reduce_local(left, into.at, into.count, t->element.type, t->element.op));
}

void ct_copy(const ct_task *t, const char *from, ct_run to)
{
    if (from == to.at || to.count == 0 || ct_failed(t))
        return;
    if (t->element.dense)
        memmove(to.at, from, (size_t)to.count * (size_t)t->element.size);
    else
        ct_exchange(t, (ct_run){(char *)from, to.count}, t->group.rank, to, t->group.rank);
}

void *ct_scratch_bytes(ct_wire *wire, size_t bytes)
{
    if (!wire->arena)
        wire->arena = ct_arena_borrow();
    void *room = ct_arena_take(wire->arena, bytes);
    if (!room)
        wire->error = MPI_ERR_NO_MEM;
    return room;
}

/* An element's data need not start at its address, and its extent may be negative. */
char *ct_scratch(const ct_task *t, int count)
{
    const ct_element *e = &t->element;
    MPI_Aint last = (count > 0 ? count - 1 : 0) * e->extent;
    MPI_Aint lowest = e->true_lb + (last < 0 ? last : 0);
    /* Keeps the elements as aligned as the caller's. */
    MPI_Aint slack = (lowest % CT_ALIGNMENT + CT_ALIGNMENT) % CT_ALIGNMENT;
    char *room = ct_scratch_bytes(t->wire, (size_t)(slack + labs(last) + e->true_extent));
    return room ? room + (slack - lowest) : NULL;
}
