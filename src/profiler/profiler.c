#include "src/profiler/profiler.h"

#include "src/guest/lifetime.h"
#include "src/profiler/datatypes.h"
#include "src/runtime/attachment.h"
#include "src/runtime/topology.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

ct_profiler_state ct_profiler = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double start_s;
static int output = -1; /* on rank 0 */

double ct_profiler_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* At the start, so that a long job does not run in vain without a word. */
static void open_output(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/job-XXXXXX", directory);
    output = mkostemp(path, O_CLOEXEC);
    if (output < 0)
        fprintf(stderr, "colltune: rank 0 cannot write its profile in %s: %s\n", directory,
                strerror(errno));
}

static void write_output(const ct_tally *tally)
{
    if (write(output, tally, sizeof *tally) != (ssize_t)sizeof *tally || close(output) != 0)
        fprintf(stderr, "colltune: rank 0 cannot write its profile: %s\n", strerror(errno));
}

/* Up a binomial tree, on a communicator where no receive of the program's can be pending. */
static void merge_on_rank_0(ct_tally *tally, int rank)
{
    static ct_tally received;
    MPI_Comm comm = MPI_COMM_NULL;
    PMPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    for (int distance = 1; distance < tally->ranks; distance *= 2) {
        if (rank & distance) {
            PMPI_Send(tally, (int)ct_tally_size(tally), MPI_BYTE, rank - distance, 0, comm);
            break;
        }
        if (rank + distance < tally->ranks &&
            PMPI_Recv(&received, sizeof received, MPI_BYTE, rank + distance, 0, comm,
                      MPI_STATUS_IGNORE) == MPI_SUCCESS)
            ct_tally_merge(tally, &received);
    }
    PMPI_Comm_free(&comm);
}

static int stop(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)attribute;
    (void)unused;
    ct_tally *tally = &ct_profiler.tally;
    ct_profiler.active = false;
    tally->run_s = ct_profiler_clock_s() - start_s;
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    merge_on_rank_0(tally, rank);
    if (output >= 0)
        write_output(tally);
    ct_attachments_stop();
    free(ct_profiler.seats);
    return MPI_SUCCESS;
}

static bool selector_is_at_work(void)
{
    bool (*ask)(void) = NULL;
    *(void **)&ask = dlsym(RTLD_DEFAULT, "colltune_selector_is_active");
    return ask && ask();
}

void ct_engine_start(void)
{
    const char *directory = getenv(CT_PROFILE_VARIABLE);
    if (!directory)
        return;
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ct_profiler.tally.ranks);
    ct_profiler.tally.selector = selector_is_at_work();
    if (rank == 0)
        open_output(directory);
    ct_profiler.seats = calloc((size_t)ct_profiler.tally.ranks, sizeof(ct_seat));
    if (!ct_profiler.seats)
        PMPI_Abort(MPI_COMM_WORLD, MPI_ERR_NO_MEM);
    MPI_Comm node = ct_split_by_node();
    ct_find_seats(node, NULL, ct_profiler.seats);
    PMPI_Comm_free(&node);
    ct_datatypes_start();
    ct_attachments_start(free);
    ct_call_at_finalize(stop);
    ct_profiler.active = true;
    start_s = ct_profiler_clock_s();
}
