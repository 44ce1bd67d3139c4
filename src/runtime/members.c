#include "src/runtime/members.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct shared {
    ct_placement placement;
    int users;
    struct shared *next;
} shared;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static shared *in_use;
static atomic_size_t bytes_in_use;
static atomic_bool expects_other_jobs;

static shared *find_or_add(const int *job_ranks, int size, int rank, const ct_seat *seats)
{
    for (shared *each = in_use; each; each = each->next)
        if (each->placement.size == size &&
            memcmp(each->placement.job_ranks, job_ranks, (size_t)size * sizeof(int)) == 0)
            return each;
    shared *added = calloc(1, sizeof *added);
    if (!added || !ct_placement_of(job_ranks, size, rank, seats, &added->placement)) {
        free(added);
        return NULL;
    }
    bytes_in_use += ct_placement_bytes(size);
    added->next = in_use;
    in_use = added;
    return added;
}

const ct_placement *ct_members_acquire(const int *job_ranks, int size, int rank,
                                       const ct_seat *seats)
{
    pthread_mutex_lock(&lock);
    shared *found = find_or_add(job_ranks, size, rank, seats);
    if (found)
        found->users++;
    pthread_mutex_unlock(&lock);
    return found ? &found->placement : NULL;
}

void ct_members_release(const ct_placement *placement)
{
    pthread_mutex_lock(&lock);
    shared **link = &in_use;
    while (&(*link)->placement != placement)
        link = &(*link)->next;
    shared *found = *link;
    if (--found->users == 0) {
        *link = found->next;
        bytes_in_use -= ct_placement_bytes(placement->size);
        ct_placement_free(&found->placement);
        free(found);
    }
    pthread_mutex_unlock(&lock);
}

size_t ct_members_bytes(void)
{
    return bytes_in_use;
}

bool ct_members_are_of_this_job(MPI_Comm comm, const ct_seat *seats)
{
    if (!expects_other_jobs)
        return true;
    ct_placement placement = {0};
    if (!ct_placement_find(comm, seats, &placement))
        PMPI_Abort(comm, MPI_ERR_NO_MEM);
    bool known = placement.nodes > 0;
    ct_placement_free(&placement);
    return known;
}

void ct_members_expect_other_jobs(void)
{
    expects_other_jobs = true;
}
