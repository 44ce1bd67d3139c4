/* The collectives as operations to time: sums, of unsigned ints unless the job says otherwise.
 * Blocks lie next to each other, and in an uneven alltoallv each rank sends its own size to every
 * other. */
#include "probes/operation.h"

#include "probes/platform.h"
#include "probes/tree.h"

/* Long enough for a rank that does not wait at a barrier to be heard from. */
static const double LATECOMER_DELAY_S = 3e-4;

static int count_between(const ct_job *job, int from, int to)
{
    bool by_sender = ct_collectives[job->collective].flow & CT_BLOCK_FROM_EACH;
    return job->sizes ? (int)job->sizes[by_sender ? from : to] : job->count;
}

static MPI_Datatype type_of(int element_bytes)
{
    switch (element_bytes) {
    case 1:
        return MPI_UNSIGNED_CHAR;
    case 2:
        return MPI_UNSIGNED_SHORT;
    case 8:
        return MPI_DOUBLE;
    case 16:
        return MPI_C_DOUBLE_COMPLEX;
    default:
        return MPI_UNSIGNED;
    }
}

static ct_arguments lay_out(ct_job *job, bool sending)
{
    int *counts = job->counts + (sending ? job->ranks : 0);
    int *displacements = job->displacements + (sending ? job->ranks : 0);
    int element_bytes = job->element_bytes ? job->element_bytes : CT_ELEMENT_BYTES;
    int64_t start = 0;
    for (int other = 0; other < job->ranks; start += counts[other++]) {
        int64_t ints = count_between(job, sending ? job->rank : other, sending ? other : job->rank);
        counts[other] = (int)(ints * CT_ELEMENT_BYTES / element_bytes);
        displacements[other] = (int)start;
    }
    bool uses_input =
        sending || (ct_blocking_form(job->collective) == COLLTUNE_BCAST && job->rank == job->root);
    return (ct_arguments){uses_input ? job->input : job->output, counts[job->rank], counts,
                          displacements, type_of(element_bytes)};
}

static void open_sides(ct_job *job)
{
    job->sent = lay_out(job, true);
    job->received = lay_out(job, false);
}

static void run(ct_job *job)
{
    MPI_Request request =
        ct_start_call(job->collective, &job->sent, &job->received, MPI_SUM, job->root, job->comm);
    if (job->computing_s > 0)
        ct_wait_until(ct_now_s() + job->computing_s);
    if (ct_is_nonblocking(job->collective))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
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
    run(job);
    if (job->rank == 0)
        MPI_Send(NULL, 0, MPI_BYTE, last, CT_TAG_ANSWER, job->comm);
    if (job->rank == last)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, CT_TAG_ANSWER, job->comm, MPI_STATUS_IGNORE);
}

/* An input is in proportion to its rank + 1, so a sum of them has a closed form. */
static bool is_right(const ct_job *job)
{
    unsigned flow = ct_collectives[job->collective].flow;
    for (int block = 0; block < (flow & CT_BLOCK_FROM_EACH ? job->ranks : 1); block++) {
        ct_ranks from = ct_sources_of(job->collective, job->rank, job->ranks, job->root, block);
        int count = from.first < from.end ? count_between(job, from.first, job->rank) : 0;
        unsigned weight = (unsigned)((from.end - from.first) * (from.end + from.first + 1LL) / 2);
        int first = !(flow & CT_BLOCK_TO_EACH)  ? 0
                    : flow & CT_BLOCK_FROM_EACH ? job->rank * count
                                                : job->sent.displacements[job->rank];
        const unsigned *output = job->output + job->received.displacements[block];
        for (int i = 0; i < count; i++)
            if (output[i] != weight * ct_input_value(0, (unsigned)(first + i)))
                return false;
    }
    return !job->misbehaved;
}

/* Every rank has a buffer for a reduction, as in most programs: some of SimGrid's algorithms use
 * it. */
ct_operation ct_collective_operation(colltune_collective collective)
{
    const ct_collective *c = &ct_collectives[collective];
    ct_extent blocks = c->flow & (CT_ROOT_SENDS | CT_ROOT_RECEIVES) ? CT_ALL_AT_ROOT : CT_ALL;
    return (ct_operation){c->flow & CT_BLOCK_TO_EACH ? blocks : CT_ONE,
                          c->flow & CT_BLOCK_FROM_EACH ? blocks : CT_ONE,
                          .splits_vector = ct_splits_vector(collective),
                          .collective = collective,
                          .open = open_sides,
                          .run = run,
                          .rehearse = ct_is_barrier(collective) ? barrier_with_latecomer : NULL,
                          .is_right = is_right};
}

/* Whoever touched a buffer last has it in its cache. The input reads as ordinary numbers in every
 * type, since denormal ones are slow. */
static void use_buffers(ct_job *job)
{
    enum { ORDINARY = 0x3F000000, INTS_PER_LINE = 16 };
    unsigned flow = ct_collectives[job->collective].flow;
    bool is_root = job->rank == job->root;
    size_t block = (size_t)job->count;
    size_t inputs = flow & CT_BLOCK_TO_EACH ? block * (size_t)job->ranks : block;
    size_t outputs = flow & CT_BLOCK_FROM_EACH ? block * (size_t)job->ranks : block;
    for (size_t i = 0; job->output_was_written && i < outputs; i += INTS_PER_LINE)
        (void)((volatile unsigned *)job->output)[i];
    for (size_t i = 0; job->element_bytes && (is_root || !(flow & CT_ROOT_SENDS)) && i < inputs;
         i++)
        job->input[i] = ORDINARY + (unsigned)i % 64;
    job->output_was_written = is_root || !(flow & CT_ROOT_RECEIVES);
    open_sides(job);
}

ct_operation ct_application_operation(colltune_collective collective)
{
    ct_operation operation = ct_collective_operation(collective);
    operation.input = operation.input == CT_ONE ? CT_ONE : CT_ALL;
    operation.output = operation.output == CT_ONE ? CT_ONE : CT_ALL;
    operation.prepare = use_buffers;
    return operation;
}
