#include "src/selector/staging.h"

#include "src/runtime/elements.h"

/* The ranks confer after 16 MiB, in which a short call counts as 16 KiB. */
enum { BYTES_PER_REVIEW = 16 << 20, BYTES_PER_CALL = 16 << 10 };

/* It lies in scratch memory. */
struct ct_staged {
    ct_staged *next;
    ct_blocks device;
    int count;
    char *host; /* in place of device.at */
    ct_element element;
    int64_t lone_count; /* of a buffer with one block */
};

typedef struct {
    ptrdiff_t from, to;
} span;

static const int64_t NO_OFFSET = 0;

/* Of the blocks' data, from blocks->at. It is empty if they have none. */
static span span_of(const ct_blocks *blocks, int count)
{
    const ct_element *element = blocks->element;
    span whole = {PTRDIFF_MAX, PTRDIFF_MIN};
    for (int i = 0; element->size != 0 && i < count; i++) {
        int64_t elements = ct_number(blocks->counts, i);
        if (elements == 0)
            continue;
        ptrdiff_t first = ct_number(blocks->offsets, i) * element->extent + element->true_lb;
        ptrdiff_t last = first + (elements - 1) * element->extent;
        ptrdiff_t from = first < last ? first : last;
        ptrdiff_t to = (first < last ? last : first) + element->true_extent;
        whole = (span){from < whole.from ? from : whole.from, to > whole.to ? to : whole.to};
    }
    return whole;
}

/* An MPI that is given a device's buffers can send them to itself, and knows their datatype. */
static void copy_blocks(ct_wire *wire, const ct_staged *staged, bool to_host)
{
    ct_sink *sink = &wire->sink;
    ct_gpu_copier copier = staged->element.dense ? ct_gpu_find_copier() : (ct_gpu_copier){0};
    ct_blocks host = staged->device;
    host.at = staged->host;
    for (int i = 0; i < staged->count && !sink->error; i++) {
        ct_portion from = ct_block_in(to_host ? &staged->device : &host, i);
        ct_portion to = ct_block_in(to_host ? &host : &staged->device, i);
        size_t bytes = (size_t)from.count * (size_t)staged->element.size;
        if (from.count == 0 || ct_gpu_copy(copier, to.at, from.at, bytes))
            continue;
        ct_request sent =
            sink->steps->start_send(sink, from.at, from.count, from.element, wire->rank);
        sink->steps->receive(sink, to.at, to.count, to.element, wire->rank);
        sink->steps->wait(sink, sent);
    }
}

/* With MPI_BOTTOM, `at` is null and the offset is an address. */
static char *shifted(const char *at, ptrdiff_t offset)
{
    return (char *)((uintptr_t)at + (uintptr_t)offset); /* NOLINT(performance-no-int-to-ptr) */
}

/* Even a buffer that is only written is copied in, since a call may leave parts of it alone. */
__attribute__((noinline)) char *ct_stage_blocks(ct_communicator *state, const ct_blocks *blocks,
                                                int count, ct_buffer_use use)
{
    span data = span_of(blocks, count);
    if (data.from >= data.to || ct_host_can_read(shifted(blocks->at, data.from)))
        return blocks->at;
    ptrdiff_t from =
        data.from - (ptrdiff_t)((uintptr_t)shifted(blocks->at, data.from) % CT_ALIGNMENT);
    ct_sink *sink = &state->wire.sink;
    ct_staged *staged = sink->steps->scratch(sink, sizeof *staged);
    char *room = sink->steps->scratch(sink, (size_t)(data.to - from));
    if (!staged || !room) {
        PMPI_Abort(state->comm, MPI_ERR_NO_MEM);
        return NULL;
    }
    *staged = (ct_staged){.next = state->staged,
                          .device = *blocks,
                          .count = count,
                          .host = shifted(room, -from),
                          .element = *blocks->element,
                          .lone_count = ct_number(blocks->counts, 0)};
    staged->device.element = &staged->element;
    if (count == 1)
        staged->device.counts = (ct_numbers){&staged->lone_count, true};
    copy_blocks(&state->wire, staged, true);
    if (use == CT_WRITTEN)
        state->staged = staged;
    state->has_staged = true;
    return staged->host;
}

__attribute__((noinline)) char *ct_stage_buffer(ct_communicator *state, const void *buffer,
                                                int64_t count, MPI_Datatype type, ct_buffer_use use)
{
    ct_element element;
    ct_describe(type, &element);
    ct_blocks one = {(char *)buffer, &element, {&count, true}, {&NO_OFFSET, true}};
    return ct_stage_blocks(state, &one, 1, use);
}

__attribute__((noinline)) void ct_unstage(ct_communicator *state)
{
    for (; state->staged; state->staged = state->staged->next)
        copy_blocks(&state->wire, state->staged, false);
}

int ct_review_staging(ct_communicator *state, int bytes)
{
    state->bytes_since_review += (int64_t)bytes + BYTES_PER_CALL;
    if (state->bytes_since_review < BYTES_PER_REVIEW)
        return MPI_SUCCESS;
    state->bytes_since_review = 0;
    int any = 0;
    int error = PMPI_Allreduce(&(int){state->has_staged}, &any, 1, MPI_INT, MPI_MAX, state->comm);
    if (any) {
        memset(state->plans, 0, sizeof state->plans);
        state->is_left_to_mpi = true;
    }
    return error;
}
