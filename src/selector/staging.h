/* Buffers on a GPU. No rank can tell where its peers' buffers are, so one that has such a buffer
 * runs the same algorithm as they do, on a copy in host memory. All this comes after ct_begin. */
#ifndef CT_STAGING_H
#define CT_STAGING_H

#include "src/algorithms/uneven.h"
#include "src/runtime/gpu.h"
#include "src/selector/communicator.h"

typedef enum { CT_ONLY_READ, CT_WRITTEN } ct_buffer_use;

char *ct_stage_blocks(ct_communicator *state, const ct_blocks *blocks, int count,
                      ct_buffer_use use);
char *ct_stage_buffer(ct_communicator *state, const void *buffer, int64_t count, MPI_Datatype type,
                      ct_buffer_use use);

/* The buffer, or a copy with the same layout that lasts for the call. */
static inline char *ct_on_host(ct_communicator *state, const void *buffer, int64_t count,
                               MPI_Datatype type, ct_buffer_use use)
{
    return ct_gpu_runtime_is_loaded() ? ct_stage_buffer(state, buffer, count, type, use)
                                      : (char *)buffer;
}

/* The same for a buffer with a block for each rank. */
static inline void ct_move_to_host(ct_communicator *state, ct_blocks *blocks, ct_buffer_use use)
{
    if (ct_gpu_runtime_is_loaded())
        blocks->at = ct_stage_blocks(state, blocks, state->size, use);
}

/* Copies what the call has written back to the GPU. */
void ct_unstage(ct_communicator *state);

/* For all ranks, after each served call. The MPI is better with such buffers, so now and then they
 * ask each other whether any has had one, and if so leave it the communicator for good. */
int ct_review_staging(ct_communicator *state, int bytes);

#endif
