/* Making and freeing a communicator. */
#include "probes/operation.h"

static void start_without(ct_job *job)
{
    job->copy = MPI_COMM_NULL;
}

static void duplicate(ct_job *job)
{
    MPI_Comm_dup(job->comm, &job->copy);
}

static void drop(ct_job *job)
{
    if (job->copy != MPI_COMM_NULL)
        MPI_Comm_free(&job->copy);
}

static bool has_copy(const ct_job *job)
{
    int likeness = MPI_UNEQUAL;
    if (job->copy != MPI_COMM_NULL)
        MPI_Comm_compare(job->comm, job->copy, &likeness);
    return likeness == MPI_CONGRUENT;
}

static bool has_none(const ct_job *job)
{
    return job->copy == MPI_COMM_NULL;
}

const ct_operation ct_comm_dup_operation = {
    .open = start_without, .prepare = drop, .run = duplicate, .is_right = has_copy, .close = drop};

const ct_operation ct_comm_free_operation = {
    .prepare = duplicate, .run = drop, .is_right = has_none};
