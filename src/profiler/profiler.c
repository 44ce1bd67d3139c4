#include "src/profiler/profiler.h"

#include "src/guest/lifetime.h"
#include "src/profiler/datatypes.h"
#include "src/profiler/pending.h"
#include "src/profiler/summing.h"
#include "src/profiler/timeline.h"
#include "src/runtime/attachment.h"
#include "src/runtime/topology.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ct_profiler_state ct_profiler = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int output = -1; /* on rank 0 */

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

static int stop(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)attribute;
    (void)unused;
    ct_profiler.active = false;
    ct_pending_end_all();
    ct_sum_up();
    if (output >= 0)
        write_output(&ct_profiler.tally);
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
    PMPI_Comm_rank(MPI_COMM_WORLD, &ct_profiler.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ct_profiler.tally.ranks);
    ct_profiler.tally.selector = selector_is_at_work();
    if (ct_profiler.rank == 0)
        open_output(directory);
    ct_profiler.seats = calloc((size_t)ct_profiler.tally.ranks, sizeof(ct_seat));
    if (!ct_profiler.seats)
        PMPI_Abort(MPI_COMM_WORLD, MPI_ERR_NO_MEM);
    MPI_Comm node = ct_split_by_node();
    ct_find_seats(node, NULL, ct_profiler.seats);
    PMPI_Comm_free(&node);
    ct_datatypes_start();
    ct_attachments_start(ct_profiled_comm_release);
    ct_call_at_finalize(stop);
    /* The ranks' clocks count from this one moment. */
    PMPI_Barrier(MPI_COMM_WORLD);
    ct_timeline_start();
    ct_profiler.active = true;
}
