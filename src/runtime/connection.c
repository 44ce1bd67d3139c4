#include "src/runtime/connection.h"

#include "src/runtime/members.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Own messages travel on a few private copies of MPI_COMM_WORLD. A copy of each communicator would
 * have to be made in mid-run, and Open MPI hangs if the program is making one too.
 *
 * On each rank, a connected communicator has a slot: one of the copies, and tags to receive under.
 * An MPI searches a copy's waiting messages one by one, and threads can leave any number of them
 * waiting. So with threads, no two slots share a copy. */
enum { COPIES = 4, THREADED_COPIES = CT_MOST_ARENAS, NO_SLOT = -1 };

/* What all wires together may know of their ranks. A huge job may keep a few more placements. */
enum { BUDGET_BYTES = 1 << 20, LEAST_PLACEMENTS = 4 };

MPI_Comm ct_comm_of_slot[CT_SLOTS];

static int copy_count;
static int slot_count;
static atomic_bool slot_is_taken[CT_SLOTS];
static atomic_size_t slot_bytes;
static size_t budget_bytes;
static const ct_seat *job_seats;

void ct_connections_start(bool threaded, const ct_seat *seats)
{
    int ranks = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    size_t least_bytes = LEAST_PLACEMENTS * ct_placement_bytes(ranks);
    budget_bytes = least_bytes > BUDGET_BYTES ? least_bytes : BUDGET_BYTES;
    job_seats = seats;
    copy_count = threaded ? THREADED_COPIES : COPIES;
    slot_count = threaded ? THREADED_COPIES : CT_SLOTS;
    for (int slot = 0; slot < copy_count; slot++) {
        PMPI_Comm_dup(MPI_COMM_WORLD, &ct_comm_of_slot[slot]);
        PMPI_Comm_set_errhandler(ct_comm_of_slot[slot], MPI_ERRORS_RETURN);
    }
    for (int slot = copy_count; slot < slot_count; slot++)
        ct_comm_of_slot[slot] = ct_comm_of_slot[slot % copy_count];
    ct_arenas_start(threaded);
}

void ct_connections_stop(void)
{
    for (int slot = 0; slot < copy_count; slot++)
        PMPI_Comm_free(&ct_comm_of_slot[slot]);
    ct_arenas_stop();
}

static int take_slot(int size)
{
    if (ct_members_bytes() + slot_bytes + ct_placement_bytes(size) > budget_bytes)
        return NO_SLOT;
    for (int slot = 0; slot < slot_count; slot++)
        if (!atomic_exchange(&slot_is_taken[slot], true))
            return slot;
    return NO_SLOT;
}

/* Fills in each rank's slot, and leaves its rank in the job at the start of `pairs`. */
static bool exchange_addresses(MPI_Comm comm, int size, int slot, int *pairs, uint8_t *slots)
{
    int own[2] = {0, slot};
    PMPI_Comm_rank(MPI_COMM_WORLD, &own[0]);
    bool sound = PMPI_Allgather(own, 2, MPI_INT, pairs, 2, MPI_INT, comm) == MPI_SUCCESS;
    for (size_t rank = 0; sound && rank < (size_t)size; rank++) {
        sound = pairs[2 * rank + 1] != NO_SLOT;
        slots[rank] = (uint8_t)pairs[2 * rank + 1];
        pairs[rank] = pairs[2 * rank];
    }
    return sound;
}

/* Each rank picks its slot alone, so threads that connect at once have nothing to agree on. */
const ct_placement *ct_wire_connect(ct_wire *wire, MPI_Comm comm)
{
    if (!ct_members_are_of_this_job(comm, job_seats))
        return NULL;
    int size = 0;
    int rank = 0;
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_rank(comm, &rank);
    int *pairs = calloc(2 * (size_t)size, sizeof(int));
    uint8_t *slots = malloc((size_t)size);
    int slot = take_slot(size);
    bool refused = pairs && slots && !exchange_addresses(comm, size, slot, pairs, slots);
    const ct_placement *placement =
        pairs && slots && !refused ? ct_members_acquire(pairs, size, rank, job_seats) : NULL;
    free(pairs);
    if (placement) {
        *wire = (ct_wire){{&ct_wire_steps, MPI_SUCCESS}, placement->job_ranks, slots, .rank = rank};
        slot_bytes += (size_t)size;
        return placement;
    }
    /* A rank that cannot follow the table must not quietly do something other than the rest. */
    if (!refused)
        PMPI_Abort(comm, MPI_ERR_NO_MEM);
    if (slot != NO_SLOT)
        slot_is_taken[slot] = false;
    free(slots);
    return NULL;
}

void ct_wire_close(ct_wire *wire, const ct_placement *placement)
{
    /* After a failure, messages that nobody has received may lie under its tags. */
    if (!wire->has_failed)
        slot_is_taken[wire->slots[wire->rank]] = false;
    slot_bytes -= (size_t)placement->size;
    free(wire->slots);
    ct_pieces_free(&wire->retired);
    ct_members_release(placement);
}
