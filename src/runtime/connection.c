#include "src/runtime/connection.h"

#include "src/runtime/members.h"
#include "src/runtime/pool.h"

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

const char *ct_connections_share_memory(MPI_Comm node, bool threaded)
{
    return ct_pool_start(node, threaded ? THREADED_COPIES : CT_SLOTS, threaded);
}

void ct_connections_stop(void)
{
    ct_pool_stop();
    for (int slot = 0; slot < copy_count; slot++)
        PMPI_Comm_free(&ct_comm_of_slot[slot]);
    ct_arenas_stop();
}

static int take_slot(int size)
{
    if (ct_members_bytes() + slot_bytes + ct_placement_bytes(size) > budget_bytes)
        return NO_SLOT;
    for (int slot = 0; slot < slot_count; slot++) {
        if (atomic_exchange(&slot_is_taken[slot], true))
            continue;
        if (ct_pool_slot_is_clear(slot))
            return slot;
        slot_is_taken[slot] = false;
    }
    return NO_SLOT;
}

/* Fills in each rank's slot and rank in the job. Returns the first step that is new to the lanes of
 * all, or 0 if any rank has no slot. */
static uint64_t exchange_addresses(MPI_Comm comm, int size, int slot, ct_address *addresses,
                                   int *job_ranks, uint8_t *slots)
{
    ct_address own = {.slot = slot, .step = slot == NO_SLOT ? 0 : ct_pool_next_step(slot)};
    PMPI_Comm_rank(MPI_COMM_WORLD, &own.job_rank);
    if (PMPI_Allgather(&own, sizeof own, MPI_BYTE, addresses, sizeof own, MPI_BYTE, comm) !=
        MPI_SUCCESS)
        return 0;
    uint64_t step = 0;
    for (int rank = 0; rank < size; rank++) {
        if (addresses[rank].slot == NO_SLOT)
            return 0;
        job_ranks[rank] = addresses[rank].job_rank;
        slots[rank] = (uint8_t)addresses[rank].slot;
        step = addresses[rank].step > step ? addresses[rank].step : step;
    }
    return step;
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
    ct_address *addresses = calloc((size_t)size, sizeof *addresses);
    int *job_ranks = calloc((size_t)size, sizeof(int));
    uint8_t *slots = malloc((size_t)size);
    int slot = take_slot(size);
    bool has_memory = addresses && job_ranks && slots;
    uint64_t step =
        has_memory ? exchange_addresses(comm, size, slot, addresses, job_ranks, slots) : 0;
    bool refused = has_memory && step == 0;
    const ct_placement *placement =
        step ? ct_members_acquire(job_ranks, size, rank, job_seats) : NULL;
    free(addresses);
    free(job_ranks);
    ct_lane *lane = NULL;
    if (placement && ct_pool_open_lane(placement, slots, step, &lane)) {
        *wire = (ct_wire){
            {&ct_wire_steps, MPI_SUCCESS}, placement->job_ranks, slots, lane, .rank = rank};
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
