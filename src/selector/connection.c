#include "src/selector/connection.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The own messages of all communicators travel on one private copy of MPI_COMM_WORLD. A copy of
 * each would have to be made in mid-run, and Open MPI hangs if the program is making one too. */
static MPI_Comm private_world;

/* On each rank, a connected communicator has a slot, which gives it tags to receive under. There
 * are few, since each also keeps scratch memory. */
enum { SLOTS = 100, NO_SLOT = -1 };
static atomic_bool slot_is_taken[SLOTS];

void ct_connections_start(void)
{
    PMPI_Comm_dup(MPI_COMM_WORLD, &private_world);
    PMPI_Comm_set_errhandler(private_world, MPI_ERRORS_RETURN);
}

void ct_connections_stop(void)
{
    PMPI_Comm_free(&private_world);
}

static int take_slot(void)
{
    for (int slot = 0; slot < SLOTS; slot++)
        if (!atomic_exchange(&slot_is_taken[slot], true))
            return slot;
    return NO_SLOT;
}

/* Each rank picks its slot alone, so threads that connect at once have nothing to agree on. */
bool ct_wire_connect(ct_wire *wire, MPI_Comm comm)
{
    int size = 0;
    PMPI_Comm_size(comm, &size);
    ct_address *addresses = calloc((size_t)size, sizeof *addresses);
    if (!addresses) {
        PMPI_Abort(comm, MPI_ERR_NO_MEM);
        return false;
    }
    ct_address own = {.slot = take_slot()};
    PMPI_Comm_rank(private_world, &own.rank);
    bool sound = PMPI_Allgather(&own, 2, MPI_INT, addresses, 2, MPI_INT, comm) == MPI_SUCCESS;
    for (int rank = 0; rank < size; rank++)
        sound &= addresses[rank].slot != NO_SLOT;
    if (sound) {
        *wire = (ct_wire){.comm = private_world, .addresses = addresses};
        PMPI_Comm_rank(comm, &wire->rank);
        return true;
    }
    if (own.slot != NO_SLOT)
        slot_is_taken[own.slot] = false;
    free(addresses);
    return false;
}

void ct_wire_close(ct_wire *wire)
{
    /* After a failure, messages that nobody has received may lie under its tags. */
    if (wire->addresses && !wire->has_failed)
        slot_is_taken[wire->addresses[wire->rank].slot] = false;
    free(wire->addresses);
    ct_arena_free(&wire->arena);
}
