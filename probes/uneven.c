/* The collectives whose blocks differ between ranks. Blocks lie next to each other, and in an
 * alltoallv each rank sends its own size to every other. */
#include "probes/operation.h"

#include <string.h>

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

/* In bytes, for the sake of the extra ones. */
static void pack_bytes(ct_job *job)
{
    for (int rank = 0, start = 0; rank < job->ranks; start += job->counts[rank++]) {
        job->counts[rank] = (int)job->sizes[rank] * CT_ELEMENT_BYTES + job->extra_bytes;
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
    MPI_Allgatherv(j->input, j->counts[j->rank], MPI_BYTE, j->output, j->counts, j->displacements,
                   MPI_BYTE, j->comm);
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

/* Whether `bytes` holds `count` elements of a rank's input, from `first` on. */
static bool holds(const char *bytes, int rank, int64_t first, int64_t count)
{
    for (int64_t i = 0; i < count; i++, bytes += CT_ELEMENT_BYTES) {
        unsigned expected = ct_input_value((unsigned)rank, (unsigned)(first + i));
        if (memcmp(bytes, &expected, sizeof expected) != 0)
            return false;
    }
    return true;
}

/* Each rank's input is taken to be cut into blocks of its own size. */
static bool has_block_of_each(const ct_job *job, int block, size_t displacement_bytes)
{
    for (int rank = 0; rank < job->ranks; rank++)
        if (!holds((char *)job->output + (size_t)job->displacements[rank] * displacement_bytes,
                   rank, block * job->sizes[rank], job->sizes[rank]))
            return false;
    return true;
}

static bool has_all_inputs(const ct_job *job)
{
    return has_block_of_each(job, 0, 1);
}

static bool has_own_part_of_each(const ct_job *job)
{
    return has_block_of_each(job, job->rank, CT_ELEMENT_BYTES);
}

static bool root_has_all_inputs(const ct_job *job)
{
    return job->rank != 0 || has_block_of_each(job, 0, CT_ELEMENT_BYTES);
}

static bool has_own_part_of_roots(const ct_job *job)
{
    return holds((char *)job->output, 0, job->displacements[job->rank], own_size(job));
}

const ct_operation ct_uneven_operations[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHERV] = {CT_ONE, CT_ALL, .prepare = pack_bytes, .run = allgatherv,
                             .is_right = has_all_inputs},
    [COLLTUNE_ALLTOALLV] = {CT_ALL, CT_ALL, .prepare = pack_both_ways, .run = alltoallv,
                            .is_right = has_own_part_of_each},
    [COLLTUNE_GATHERV] = {CT_ONE, CT_ALL_AT_ROOT, .prepare = pack_blocks, .run = gatherv,
                          .is_right = root_has_all_inputs},
    [COLLTUNE_SCATTERV] = {CT_ALL_AT_ROOT, CT_ONE, .prepare = pack_blocks, .run = scatterv,
                           .is_right = has_own_part_of_roots},
};
