#include "src/profiler/communicators.h"

#include "src/profiler/profiler.h"
#include "src/runtime/attachment.h"
#include "src/runtime/topology.h"

#include <stdlib.h>

enum { REMEMBERED_GROUPS = 256 };

static ct_profiled_comm *attach(MPI_Comm comm)
{
    ct_profiled_comm *c = calloc(1, sizeof *c);
    if (c) {
        c->holders = 1;
        ct_attachment_set(comm, c);
    }
    return c;
}

/* Communicators of the same ranks whose making was not seen go by the order of their first use. */
static uint64_t next_of_group(uint64_t members)
{
    static struct {
        uint64_t members, count;
    } groups[REMEMBERED_GROUPS];
    size_t i = members % REMEMBERED_GROUPS;
    pthread_mutex_lock(&ct_profiler.lock);
    groups[i].count = groups[i].members == members ? groups[i].count + 1 : 1;
    groups[i].members = members;
    uint64_t number = groups[i].count;
    pthread_mutex_unlock(&ct_profiler.lock);
    return number;
}

static void describe(MPI_Comm comm, ct_profiled_comm *c)
{
    int inter = 0;
    ct_placement placement = {0};
    PMPI_Comm_size(comm, &c->size);
    PMPI_Comm_rank(comm, &c->rank);
    PMPI_Comm_test_inter(comm, &inter);
    if (!inter && ct_placement_find(comm, ct_profiler.seats, &placement) && placement.nodes > 0)
        c->layout = ct_placement_layout(&placement);
    for (int rank = 0; rank < placement.size; rank++)
        c->history = ct_stir(c->history, (uint64_t)placement.job_ranks[rank]);
    ct_placement_free(&placement);
    c->pace.id = ct_stir(c->history, c->pace.id ? c->pace.id : next_of_group(c->history));
    /* Its members are not known, so no other rank's calls may be taken for the same. */
    if (c->layout.nodes == 0)
        c->pace.id = ct_stir(c->pace.id, (uint64_t)ct_profiler.rank);
}

ct_profiled_comm *ct_profiled_comm_of(MPI_Comm comm)
{
    static _Thread_local struct {
        MPI_Comm comm;
        unsigned long epoch;
        ct_profiled_comm *value;
    } last;
    unsigned long epoch = ct_attachments_epoch();
    if (last.value && last.comm == comm && last.epoch == epoch)
        return last.value;
    void *known = NULL;
    if (!ct_attachment_find(comm, &known))
        return NULL;
    ct_profiled_comm *c = known ? known : attach(comm);
    if (c && c->size == 0)
        describe(comm, c);
    last = (__typeof__(last)){comm, epoch, c};
    return c;
}

void ct_profiled_comm_made(MPI_Comm comm, uint64_t key, double now_s)
{
    void *known = NULL;
    ct_profiled_comm *c = ct_attachment_find(comm, &known) && !known ? attach(comm) : NULL;
    if (c)
        c->pace = (ct_pace){key, .met_s = now_s, .left_s = now_s};
}

void ct_profiled_comm_release(void *communicator)
{
    ct_profiled_comm *c = communicator;
    if (c && --c->holders == 0)
        free(c);
}
