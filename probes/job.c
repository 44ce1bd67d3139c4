#include "probes/job.h"

#include "probes/report.h"

#include <string.h>
#include <sys/mman.h>

/* Buffers lie as malloc places a program's large arrays. On the heap they would lie a few bytes
 * from the MPI's scratch memory, modulo a page, and some processors then copy at a third of the
 * speed. */
enum { HEADER_BYTES = 16 };

static unsigned *allocate_buffer(size_t count)
{
    size_t bytes = HEADER_BYTES + count * sizeof(unsigned);
    size_t *header = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED)
        ct_give_up("out of memory");
    *header = bytes;
    return (unsigned *)((char *)header + HEADER_BYTES);
}

static void free_buffer(unsigned *buffer)
{
    size_t *header = (size_t *)((char *)buffer - HEADER_BYTES);
    munmap(header, *header);
}

static size_t blocks_in(ct_extent extent, const ct_job *job)
{
    switch (extent) {
    case CT_ONE:
        return 1;
    case CT_ALL:
        return (size_t)job->ranks;
    case CT_ALL_AT_ROOT:
        return job->rank == 0 ? (size_t)job->ranks : 0;
    case CT_STREAM:
        return (size_t)ct_stream_length(job->count);
    default:
        return 0;
    }
}

static size_t elements_in(ct_extent extent, const ct_job *job)
{
    return blocks_in(extent, job) * (size_t)job->count;
}

static ct_job without_buffers(const ct_operation *operation, MPI_Comm comm, uint64_t bytes)
{
    ct_job job = {
        .comm = comm, .collective = operation->collective, .one_sided = operation->one_sided};
    MPI_Comm_rank(comm, &job.rank);
    MPI_Comm_size(comm, &job.ranks);
    job.count = (int)(bytes / CT_ELEMENT_BYTES / (operation->splits_vector ? job.ranks : 1));
    return job;
}

static ct_job with_buffers(const ct_operation *operation, ct_job job)
{
    size_t inputs = elements_in(operation->input, &job);
    job.input = allocate_buffer(inputs);
    job.output = allocate_buffer(elements_in(operation->output, &job));
    job.counts = ct_allocate(2 * (size_t)job.ranks, sizeof *job.counts);
    job.displacements = ct_allocate(2 * (size_t)job.ranks, sizeof *job.displacements);
    for (size_t i = 0; i < inputs; i++)
        job.input[i] = ct_input_value((unsigned)job.rank, (unsigned)i);
    return job;
}

ct_job ct_job_make(const ct_operation *operation, MPI_Comm comm, uint64_t bytes)
{
    return with_buffers(operation, without_buffers(operation, comm, bytes));
}

ct_job ct_job_make_uneven(const ct_operation *operation, MPI_Comm comm, uint64_t mean_bytes,
                          const ct_factors *factors)
{
    ct_job job = without_buffers(operation, comm, mean_bytes);
    job.sizes = ct_allocate((size_t)job.ranks, sizeof *job.sizes);
    job.count = (int)ct_factors_apply(factors, job.ranks, job.count, job.sizes);
    return with_buffers(operation, job);
}

void ct_job_spoil_output(const ct_operation *operation, ct_job *job)
{
    memset(job->output, 0xEE, elements_in(operation->output, job) * sizeof *job->output);
    job->misbehaved = false;
}

bool ct_job_output_is_right(const ct_operation *operation, const ct_job *job)
{
    if (operation->is_right)
        return operation->is_right(job);
    const unsigned *actual = job->output;
    for (unsigned block = 0; block < blocks_in(operation->output, job); block++) {
        for (unsigned index = 0; index < (unsigned)job->count; index++, actual++) {
            unsigned expected = 0;
            if (operation->expect(job, block, index, &expected) && *actual != expected)
                return false;
        }
    }
    return !job->misbehaved;
}

void ct_job_free(ct_job *job)
{
    free_buffer(job->input);
    free_buffer(job->output);
    free(job->sizes);
    free(job->counts);
    free(job->displacements);
}
