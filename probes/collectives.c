/* How to call each collective, and what it must return. The root is rank 0. */
#include "probes/operation.h"

#include "probes/platform.h"
#include "probes/tree.h"

/* Long enough for a rank that does not wait at a barrier to be heard from. */
static const double LATECOMER_DELAY_S = 3e-4;

static void equal_blocks(ct_job *job)
{
    for (int rank = 0; rank < job->ranks; rank++) {
        job->counts[rank] = job->count;
        job->displacements[rank] = rank * job->count;
    }
}

static void allgather(ct_job *j)
{
    MPI_Allgather(j->input, j->count, MPI_UNSIGNED, j->output, j->count, MPI_UNSIGNED, j->comm);
}

static void allgatherv(ct_job *j)
{
    MPI_Allgatherv(j->input, j->count, MPI_UNSIGNED, j->output, j->counts, j->displacements,
                   MPI_UNSIGNED, j->comm);
}

static void allreduce(ct_job *j)
{
    MPI_Allreduce(j->input, j->output, j->count, MPI_UNSIGNED, MPI_SUM, j->comm);
}

static void alltoall(ct_job *j)
{
    MPI_Alltoall(j->input, j->count, MPI_UNSIGNED, j->output, j->count, MPI_UNSIGNED, j->comm);
}

static void alltoallv(ct_job *j)
{
    MPI_Alltoallv(j->input, j->counts, j->displacements, MPI_UNSIGNED, j->output, j->counts,
                  j->displacements, MPI_UNSIGNED, j->comm);
}

static void barrier(ct_job *job)
{
    MPI_Barrier(job->comm);
}

/* The last rank comes late, and must not have heard by then that rank 0 has left. */
static void barrier_with_latecomer(ct_job *job)
{
    int last = job->ranks - 1;
    if (job->rank == last) {
        ct_wait_until(ct_now_s() + LATECOMER_DELAY_S);
        for (int attempt = 0, heard = 0; attempt < 2; attempt++) {
            MPI_Iprobe(0, CT_TAG_ANSWER, job->comm, &heard, MPI_STATUS_IGNORE);
            job->misbehaved = heard;
        }
    }
    MPI_Barrier(job->comm);
    if (job->rank == 0)
        MPI_Send(NULL, 0, MPI_BYTE, last, CT_TAG_ANSWER, job->comm);
    if (job->rank == last)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, CT_TAG_ANSWER, job->comm, MPI_STATUS_IGNORE);
}

static void bcast(ct_job *j)
{
    MPI_Bcast(j->rank == 0 ? j->input : j->output, j->count, MPI_UNSIGNED, 0, j->comm);
}

static void exscan(ct_job *j)
{
    MPI_Exscan(j->input, j->output, j->count, MPI_UNSIGNED, MPI_SUM, j->comm);
}

static void gather(ct_job *j)
{
    MPI_Gather(j->input, j->count, MPI_UNSIGNED, j->output, j->count, MPI_UNSIGNED, 0, j->comm);
}

static void gatherv(ct_job *j)
{
    MPI_Gatherv(j->input, j->count, MPI_UNSIGNED, j->output, j->counts, j->displacements,
                MPI_UNSIGNED, 0, j->comm);
}

static void reduce(ct_job *j)
{
    MPI_Reduce(j->input, j->output, j->count, MPI_UNSIGNED, MPI_SUM, 0, j->comm);
}

static void reduce_scatter(ct_job *j)
{
    MPI_Reduce_scatter(j->input, j->output, j->counts, MPI_UNSIGNED, MPI_SUM, j->comm);
}

static void reduce_scatter_block(ct_job *j)
{
    MPI_Reduce_scatter_block(j->input, j->output, j->count, MPI_UNSIGNED, MPI_SUM, j->comm);
}

static void scan(ct_job *j)
{
    MPI_Scan(j->input, j->output, j->count, MPI_UNSIGNED, MPI_SUM, j->comm);
}

static void scatter(ct_job *j)
{
    MPI_Scatter(j->input, j->count, MPI_UNSIGNED, j->output, j->count, MPI_UNSIGNED, 0, j->comm);
}

static void scatterv(ct_job *j)
{
    MPI_Scatterv(j->input, j->counts, j->displacements, MPI_UNSIGNED, j->output, j->count,
                 MPI_UNSIGNED, 0, j->comm);
}

static unsigned sum_of_first(int ranks, unsigned index)
{
    return (unsigned)((uint64_t)ranks * (uint64_t)(ranks + 1) / 2) * ct_input_value(0, index);
}

static unsigned in_own_block(const ct_job *job, unsigned index)
{
    return (unsigned)(job->rank * job->count) + index;
}

static bool each_ranks_input(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)job;
    *value = ct_input_value(block, index);
    return true;
}

static bool own_part_of_each(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    *value = ct_input_value(block, in_own_block(job, index));
    return true;
}

static bool roots_input(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    *value = ct_input_value(block, index);
    return job->rank != 0;
}

static bool sum(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)block;
    *value = sum_of_first(job->ranks, index);
    return true;
}

/* The other ranks have a buffer too, as in most programs: some of SimGrid's algorithms use it. */
static bool sum_at_root(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    return job->rank == 0 && sum(job, block, index, value);
}

static bool own_part_of_sum(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    return sum(job, block, in_own_block(job, index), value);
}

static bool sum_through_own(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)block;
    *value = sum_of_first(job->rank + 1, index);
    return true;
}

static bool sum_before_own(const ct_job *job, unsigned block, unsigned index, unsigned *value)
{
    (void)block;
    *value = sum_of_first(job->rank, index);
    return job->rank != 0;
}

const ct_operation ct_collective_operations[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHER] = {CT_ONE, CT_ALL, .run = allgather, .expect = each_ranks_input},
    [COLLTUNE_ALLGATHERV] = {CT_ONE, CT_ALL, .prepare = equal_blocks, .run = allgatherv,
                             .expect = each_ranks_input},
    [COLLTUNE_ALLREDUCE] = {CT_ONE, CT_ONE, .run = allreduce, .expect = sum},
    [COLLTUNE_ALLTOALL] = {CT_ALL, CT_ALL, .run = alltoall, .expect = own_part_of_each},
    [COLLTUNE_ALLTOALLV] = {CT_ALL, CT_ALL, .prepare = equal_blocks, .run = alltoallv,
                            .expect = own_part_of_each},
    [COLLTUNE_BARRIER] = {CT_NONE, CT_NONE, .run = barrier, .rehearse = barrier_with_latecomer},
    [COLLTUNE_BCAST] = {CT_ONE_AT_ROOT, CT_ONE, .run = bcast, .expect = roots_input},
    [COLLTUNE_EXSCAN] = {CT_ONE, CT_ONE, .run = exscan, .expect = sum_before_own},
    [COLLTUNE_GATHER] = {CT_ONE, CT_ALL_AT_ROOT, .run = gather, .expect = each_ranks_input},
    [COLLTUNE_REDUCE] = {CT_ONE, CT_ONE, .run = reduce, .expect = sum_at_root},
    [COLLTUNE_REDUCE_SCATTER] = {CT_ALL, CT_ONE, .splits_vector = true, .prepare = equal_blocks,
                                 .run = reduce_scatter, .expect = own_part_of_sum},
    [COLLTUNE_REDUCE_SCATTER_BLOCK] = {CT_ALL, CT_ONE, .splits_vector = true,
                                       .run = reduce_scatter_block, .expect = own_part_of_sum},
    [COLLTUNE_SCAN] = {CT_ONE, CT_ONE, .run = scan, .expect = sum_through_own},
    [COLLTUNE_SCATTER] = {CT_ALL_AT_ROOT, CT_ONE, .run = scatter, .expect = own_part_of_each},
    [COLLTUNE_GATHERV] = {CT_ONE, CT_ALL_AT_ROOT, .prepare = equal_blocks, .run = gatherv,
                          .expect = each_ranks_input},
    [COLLTUNE_SCATTERV] = {CT_ALL_AT_ROOT, CT_ONE, .prepare = equal_blocks, .run = scatterv,
                           .expect = own_part_of_each},
};
