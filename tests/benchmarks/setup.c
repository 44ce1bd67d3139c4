/* Run on two ranks: times one rank's part in setting a communicator up, as if that had 100 to
 * 100,000 ranks in random order, 64 to a node. The MPI's own allgather is left out. Exits with 1
 * if ten times the ranks take over twenty times as long, which leaves room for slower caches. */
#include "src/core/memory.h"
#include "src/runtime/connection.h"
#include "src/selector/communicator.h"

#include <malloc.h>
#include <string.h>
#include <time.h>

enum { FEWEST = 100, MOST = 100000, PER_NODE = 64, TURNS = 21 };
static const double MOST_GROWTH = 20;

static int pretended_ranks = MOST;
static ct_address addresses[MOST];

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker fixes these names. */
__typeof__(PMPI_Comm_size) __real_PMPI_Comm_size;
__typeof__(PMPI_Allgather) __real_PMPI_Allgather;

int __wrap_PMPI_Comm_size(MPI_Comm comm, int *size)
{
    if (!ct_selector.active && comm != MPI_COMM_WORLD)
        return __real_PMPI_Comm_size(comm, size);
    *size = pretended_ranks;
    return MPI_SUCCESS;
}

/* The selector asks once for each rank's seat, and then for each communicator's addresses. The two
 * real ranks have a node each, since only they have shared memory. */
int __wrap_PMPI_Allgather(const void *own, int count, MPI_Datatype type, void *all, int all_count,
                          MPI_Datatype all_type, MPI_Comm comm)
{
    if (count != sizeof(ct_seat) && count != sizeof(ct_address))
        return __real_PMPI_Allgather(own, count, type, all, all_count, all_type, comm);
    for (int rank = 0; count == sizeof(ct_seat) && rank < MOST; rank++)
        ((ct_seat *)all)[rank] = (ct_seat){.node = rank < 2 ? MOST + rank : rank - rank % PER_NODE};
    if (count == sizeof(ct_address))
        memcpy(all, addresses, (size_t)pretended_ranks * sizeof *addresses);
    return MPI_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void shuffle_ranks(void)
{
    unsigned short state[3] = {1, 2, 3};
    for (int rank = 0; rank < pretended_ranks; rank++) {
        long other = rank < 2 ? rank : 2 + nrand48(state) % (rank - 1);
        addresses[rank] = addresses[other];
        addresses[other] = (ct_address){rank, 0, 1};
    }
}

static double processor_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double set_up_s(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    colltune_choice choice = ct_choice_named("colltune.binomial");
    double start_s = processor_s();
    ct_selector_force(comm, COLLTUNE_BCAST, &choice);
    if (!ct_communicator_plan(ct_communicator_of(comm), COLLTUNE_BCAST, 1))
        MPI_Abort(comm, 2);
    double time_s = processor_s() - start_s;
    MPI_Comm_free(&comm);
    return time_s;
}

int main(int argc, char **argv)
{
    /* Otherwise only the larger sizes would pay for fresh pages. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    ct_selector_is_forced = true;
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool missed = false;
    double before_s = 0;
    for (pretended_ranks = FEWEST; pretended_ranks <= MOST; pretended_ranks *= 10) {
        shuffle_ranks();
        double times_s[TURNS];
        for (int turn = 0; turn < TURNS; turn++)
            times_s[turn] = set_up_s();
        ct_sort(times_s, TURNS, sizeof(double), ct_order_doubles);
        double time_s = times_s[TURNS / 2];
        if (rank == 0)
            printf("set-up for %6d ranks: %7.1f us, %.0f ns a rank\n", pretended_ranks,
                   1e6 * time_s, 1e9 * time_s / pretended_ranks);
        missed |= before_s > 0 && time_s > MOST_GROWTH * before_s;
        before_s = time_s;
    }
    MPI_Finalize();
    return rank == 0 && missed;
}
