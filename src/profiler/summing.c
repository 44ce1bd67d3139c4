#include "src/profiler/summing.h"

#include "src/profiler/profiler.h"
#include "src/profiler/timeline.h"

#include <math.h>

/* Something of which each rank has its own, and of which only the first `size` bytes are in use. */
typedef struct {
    void *own, *received;
    size_t capacity;
    size_t (*size)(const void *own);
    void (*merge)(void *own, const void *received);
} mergeable;

/* Up a binomial tree. */
static void merge_on_rank_0(mergeable m, MPI_Comm comm)
{
    int rank = ct_profiler.rank;
    int ranks = ct_profiler.tally.ranks;
    for (int distance = 1; distance < ranks; distance *= 2) {
        if (rank & distance) {
            PMPI_Send(m.own, (int)m.size(m.own), MPI_BYTE, rank - distance, 0, comm);
            break;
        }
        if (rank + distance < ranks &&
            PMPI_Recv(m.received, (int)m.capacity, MPI_BYTE, rank + distance, 0, comm,
                      MPI_STATUS_IGNORE) == MPI_SUCCESS)
            m.merge(m.own, m.received);
    }
}

static size_t size_of_tally(const void *own)
{
    return ct_tally_size(own);
}

static void merge_tallies(void *own, const void *received)
{
    ct_tally_merge(own, received);
}

static size_t size_of_arrivals(const void *own)
{
    return ct_arrivals_size(own);
}

static void merge_arrivals(void *own, const void *received)
{
    ct_arrivals_merge(own, received);
}

static ct_shares compare_arrivals(double run_s, MPI_Comm comm)
{
    static ct_arrivals all;
    static ct_arrivals received;
    ct_arrivals_close(&ct_profiler.arrivals, run_s);
    ct_arrivals_merge(&all, &ct_profiler.arrivals);
    merge_on_rank_0((mergeable){&all, &received, sizeof all, size_of_arrivals, merge_arrivals},
                    comm);
    int size = (int)ct_arrivals_size(&all);
    PMPI_Bcast(&size, 1, MPI_INT, 0, comm);
    PMPI_Bcast(&all, size, MPI_BYTE, 0, comm);
    return ct_arrivals_judge(&ct_profiler.arrivals, &all, run_s);
}

/* The run lasts until the last rank has come, which is when each of the others stops waiting.
 * Tuning can save no more than some rank spends on it, and leaves the busiest rank its computation.
 */
static void split_time(double came_s, MPI_Comm comm)
{
    PMPI_Barrier(comm);
    double met_s = ct_timeline_now_s();
    ct_shares shares = compare_arrivals(met_s, comm);
    double collectives_s = ct_timeline_spent_s(CT_IN_COLLECTIVE);
    double messages_s = ct_timeline_spent_s(CT_IN_MESSAGES);
    enum { RUN, TUNABLE, COMPUTING, COUNT };
    double most[COUNT] = {came_s / met_s, shares.tunable * collectives_s / met_s,
                          (came_s - collectives_s - messages_s) / met_s};
    PMPI_Allreduce(MPI_IN_PLACE, most, COUNT, MPI_DOUBLE, MPI_MAX, comm);

    ct_tally *tally = &ct_profiler.tally;
    tally->run_s = most[RUN] * met_s;
    tally->split = (ct_split){messages_s, (1 - shares.waiting) * collectives_s,
                              shares.waiting * collectives_s + fmax(0, tally->run_s - came_s)};
    tally->most_saved_s = fmin(most[TUNABLE], most[RUN] - most[COMPUTING]) * met_s;
}

void ct_sum_up(void)
{
    static ct_tally received;
    double came_s = ct_timeline_now_s();
    /* No receive of the program's can be pending on a new communicator. */
    MPI_Comm comm = MPI_COMM_NULL;
    PMPI_Comm_split(MPI_COMM_WORLD, 0, ct_profiler.rank, &comm);
    split_time(came_s, comm);
    merge_on_rank_0(
        (mergeable){&ct_profiler.tally, &received, sizeof received, size_of_tally, merge_tallies},
        comm);
    PMPI_Comm_free(&comm);
}
