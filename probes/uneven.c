/* The collectives whose blocks differ between ranks. Blocks lie next to each other, and in an
 * alltoallv each rank sends its own size to every other. */
#include "probes/operation.h"

static int own_size(const ct_job *job)
{
    return (int)job->sizes[job->rank];
}

static void pack_blocks(ct_job *job)
{
    for (int rank = 0, start = 0; rank < job->ranks; start += job->counts[rank++]) {
        job->counts[rank] = (int)job->sizes[rank];
        job->displacements[rank] = start;
    }
}

static void pack_both_ways(ct_job *job)
{
    pack_blocks(job);
    for (int rank = 0; rank < job->ranks; rank++) {
        job->counts[job->ranks + rank] = own_size(job);
        job->displacements[job->ranks + rank] = rank * own_size(job);
    }
}

static void allgatherv(ct_job *j)
{
    MPI_Allgatherv(j->input, own_size(j), MPI_UNSIGNED, j->output, j->counts, j->displacements,
                   MPI_UNSIGNED, j->comm);
}

static void alltoallv(ct_job *j)
{
    MPI_Alltoallv(j->input, j->counts + j->ranks, j->displacements + j->ranks, MPI_UNSIGNED,
                  j->output, j->counts, j->displacements, MPI_UNSIGNED, j->comm);
}

static void gatherv(ct_job *j)
{
    MPI_Gatherv(j->input, own_size(j), MPI_UNSIGNED, j->output, j->counts, j->displacements,
                MPI_UNSIGNED, 0, j->comm);
}

static void scatterv(ct_job *j)
{
    MPI_Scatterv(j->input, j->counts, j->displacements, MPI_UNSIGNED, j->output, own_size(j),
                 MPI_UNSIGNED, 0, j->comm);
}

/* Whether `elements` are `count` of a rank's input, from `first` on. */
static bool holds(const unsigned *elements, int rank, int64_t first, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (elements[i] != ct_input_value((unsigned)rank, (unsigned)(first + i)))
            return false;
    return true;
}

/* Each rank's input is taken to be cut into blocks of its own size. */
static bool has_block_of_each(const ct_job *job, int block)
{
    for (int rank = 0; rank < job->ranks; rank++)
        if (!holds(job->output + job->displacements[rank], rank, block * job->sizes[rank],
                   job->sizes[rank]))
            return false;
    return true;
}

static bool has_all_inputs(const ct_job *job)
{
    return has_block_of_each(job, 0);
}

static bool has_own_part_of_each(const ct_job *job)
{
    return has_block_of_each(job, job->rank);
}

static bool root_has_all_inputs(const ct_job *job)
{
    return job->rank != 0 || has_block_of_each(job, 0);
}

static bool has_own_part_of_roots(const ct_job *job)
{
    return holds(job->output, 0, job->displacements[job->rank], own_size(job));
}

const ct_operation ct_uneven_operations[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHERV] = {CT_ONE, CT_ALL, .prepare = pack_blocks, .run = allgatherv,
                             .is_right = has_all_inputs},
    [COLLTUNE_ALLTOALLV] = {CT_ALL, CT_ALL, .prepare = pack_both_ways, .run = alltoallv,
                            .is_right = has_own_part_of_each},
    [COLLTUNE_GATHERV] = {CT_ONE, CT_ALL_AT_ROOT, .prepare = pack_blocks, .run = gatherv,
                          .is_right = root_has_all_inputs},
    [COLLTUNE_SCATTERV] = {CT_ALL_AT_ROOT, CT_ONE, .prepare = pack_blocks, .run = scatterv,
                           .is_right = has_own_part_of_roots},
};
