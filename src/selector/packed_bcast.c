#include "src/selector/packed_bcast.h"

#include "src/runtime/elements.h"
#include "src/runtime/mpi_settings.h"

#include <stdlib.h>

struct ct_packed_bcast {
    ct_packed_bcast *next;
    MPI_Request broadcast, given_out;
    int error;
    bool is_root;
    void *buffer;
    MPI_Datatype whole; /* all of the buffer; the program may free its own type meanwhile */
    int size;
    char bytes[];
};

static ct_packed_bcast *pending;

ct_broadcast_data ct_broadcast_as_bytes(ct_broadcast_data data, bool is_root, MPI_Comm comm)
{
    ct_element element;
    ct_describe(data.type, &element);
    int size = data.count * element.size;
    if (element.dense)
        return (ct_broadcast_data){data.buffer, size, MPI_BYTE, NULL};
    ct_packed_bcast *p = malloc(sizeof *p + (size_t)size);
    if (!p) {
        PMPI_Abort(comm, MPI_ERR_NO_MEM);
        return data;
    }
    *p = (ct_packed_bcast){.is_root = is_root, .buffer = data.buffer, .size = size};
    PMPI_Type_contiguous(data.count, data.type, &p->whole);
    PMPI_Type_commit(&p->whole);
    if (is_root)
        p->error = PMPI_Pack(p->buffer, 1, p->whole, p->bytes, size, &(int){0}, MPI_COMM_SELF);
    return (ct_broadcast_data){p->bytes, size, MPI_BYTE, p};
}

void ct_packed_bcast_free(ct_packed_bcast *packed)
{
    PMPI_Type_free(&packed->whole);
    free(packed);
}

static bool try_to_finish(ct_packed_bcast *p)
{
    int done = 0;
    int error = PMPI_Test(&p->broadcast, &done, MPI_STATUS_IGNORE);
    if (error == MPI_SUCCESS && done && !p->is_root)
        error = PMPI_Unpack(p->bytes, p->size, &(int){0}, p->buffer, 1, p->whole, MPI_COMM_SELF);
    p->error = p->error == MPI_SUCCESS ? error : p->error;
    return done || error != MPI_SUCCESS;
}

/* Returns how many have finished. A test makes progress, and so leads back here. */
static int advance(void)
{
    static bool advancing;
    if (advancing)
        return 0;
    advancing = true;
    int finished = 0;
    for (ct_packed_bcast **link = &pending, *p; (p = *link);) {
        if (!try_to_finish(p)) {
            link = &p->next;
            continue;
        }
        *link = p->next;
        PMPI_Grequest_complete(p->given_out);
        finished++;
    }
    advancing = false;
    return finished;
}

static int query(void *packed, MPI_Status *status)
{
    PMPI_Status_set_elements(status, MPI_BYTE, 0);
    PMPI_Status_set_cancelled(status, 0);
    return ((const ct_packed_bcast *)packed)->error;
}

static int release(void *packed)
{
    ct_packed_bcast_free(packed);
    return MPI_SUCCESS;
}

static int refuse_to_cancel(void *packed, int is_complete)
{
    (void)packed;
    (void)is_complete;
    return MPI_ERR_REQUEST;
}

MPI_Request ct_packed_bcast_follow(ct_packed_bcast *packed, MPI_Request broadcast)
{
    static bool is_called_back;
    is_called_back = is_called_back || ct_mpi_call_in_progress(advance);
    if (!is_called_back || PMPI_Grequest_start(query, release, refuse_to_cancel, packed,
                                               &packed->given_out) != MPI_SUCCESS)
        PMPI_Abort(MPI_COMM_WORLD, MPI_ERR_INTERN);
    packed->broadcast = broadcast;
    packed->next = pending;
    pending = packed;
    return packed->given_out;
}
