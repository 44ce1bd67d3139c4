/* Loads the table, and has all ranks agree on using it or on doing without. */
#include "src/selector/selector.h"

#include "src/core/start_mark.h"
#include "src/core/status.h"
#include "src/guest/export.h"
#include "src/guest/lifetime.h"
#include "src/runtime/connection.h"
#include "src/runtime/elements.h"
#include "src/runtime/gpu.h"
#include "src/runtime/mpi_settings.h"
#include "src/runtime/running_mpi.h"
#include "src/runtime/sockets.h"
#include "src/selector/communicator.h"
#include "src/selector/summary.h"

#include <stdio.h>
#include <stdlib.h>

#define HOST_BUFFERS "COLLTUNE_HOST_BUFFERS"

ct_selector_state ct_selector;
bool ct_selector_is_forced;

CT_EXPORT bool colltune_selector_is_active(void)
{
    return ct_selector.active;
}

static colltune_status prepare(colltune_error *error)
{
    char path[PATH_MAX];
    bool needs_table = !ct_selector_is_forced || getenv(CT_TABLE_VARIABLE);
    if (needs_table)
        CT_TRY(ct_job_find_table(&ct_selector.job, path, error));
    int ranks = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ct_selector.seats = calloc((size_t)ranks, sizeof(ct_seat));
    if (!ct_selector.seats)
        return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    char mpi[COLLTUNE_NAME_SIZE];
    ct_mpi_name(mpi);
    if (needs_table)
        CT_TRY(ct_plans_load(path, mpi, ranks, &ct_selector.plans, error));
    if (ct_selector_is_forced)
        return COLLTUNE_OK;
    const char *runtime = ct_programs_gpu_runtime();
    if (runtime && ct_selector.has_gpus && !ct_switch_is_on(HOST_BUFFERS))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "the program has loaded %s, so its buffers may be on a GPU "
                       "(set " HOST_BUFFERS "=1 if they never are)",
                       runtime);
    /* Revoking a communicator would not end the waits on the private ones. */
    if (ct_mpi_tolerates_faults())
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "the MPI's fault tolerance is switched on");
    return COLLTUNE_OK;
}

static void release(void)
{
    ct_plans_free(ct_selector.plans);
    free(ct_selector.seats);
    ct_selector = (ct_selector_state){0};
}

/* A call that one rank makes before MPI_Finalize, another may make from a callback inside it. */
static int stop(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)attribute;
    (void)unused;
    if (ct_selector.counting)
        ct_summary_stop();
    ct_selector.active = false;
    ct_communicators_stop();
    ct_elements_stop();
    ct_gpu_watch_stop();
    release();
    return MPI_SUCCESS;
}

/* The simulator's ranks are not processes, and would spin for ever. */
static void meet_node(MPI_Comm node)
{
    bool looks_inside = !ct_selector.plans || ct_plans_look_inside_nodes(ct_selector.plans);
    ct_find_seats(node, looks_inside ? ct_find_socket_and_cache : NULL, ct_selector.seats);
#ifndef SMPI_H
    const char *refusal =
        looks_inside ? ct_connections_share_memory(node, ct_selector.threaded) : NULL;
    if (refusal)
        fprintf(stderr, "colltune: no collective runs in shared memory: %s\n", refusal);
#endif
}

static void start(MPI_Comm node)
{
    int rank = 0;
    int threads = MPI_THREAD_SINGLE;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Query_thread(&threads);
    if (rank == 0)
        ct_start_mark_remove();
    ct_selector.job = ct_job_describe(node);
    ct_selector.has_gpus = ct_node_has_gpu();
    colltune_error error = {""};
    bool ready = prepare(&error) == COLLTUNE_OK;
    int64_t hash =
        ready && ct_selector.plans ? (int64_t)(ct_plans_digest(ct_selector.plans) >> 1) : 0;

    /* One minimum finds the first rank in trouble, both extremes of the digests, and what any rank
     * asks for. */
    enum { TROUBLED, LEAST_HASH, MOST_HASH, SUMMARY, THREADED, GPUS, BARRIERS, FACT_COUNT };
    int64_t mine[FACT_COUNT] = {[TROUBLED] = ready ? INT64_MAX : rank,
                                [LEAST_HASH] = hash,
                                [MOST_HASH] = -hash,
                                [SUMMARY] = -ct_switch_is_on("COLLTUNE_SUMMARY"),
                                [THREADED] = -(threads == MPI_THREAD_MULTIPLE),
                                [GPUS] = -ct_selector.has_gpus,
                                [BARRIERS] = -ct_mpi_calls_per_barrier()};
    int64_t all[FACT_COUNT] = {0};
    PMPI_Allreduce(mine, all, FACT_COUNT, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    if (all[TROUBLED] == INT64_MAX && all[LEAST_HASH] != -all[MOST_HASH]) {
        all[TROUBLED] = 0;
        ct_error_set(&error, "the ranks have read different tables");
    }
    if (all[TROUBLED] == rank)
        fprintf(stderr, "colltune: all collectives go to the MPI: %s\n", error.message);
    if (all[TROUBLED] != INT64_MAX) {
        release();
        return;
    }
    ct_selector.threaded = all[THREADED] != 0;
    ct_selector.has_gpus = all[GPUS] != 0;
    meet_node(node);
    ct_communicators_start();
    ct_elements_start();
    ct_call_at_finalize(stop);
    ct_selector.counting = all[SUMMARY] != 0;
    if (ct_selector.counting)
        ct_summary_start();
    ct_selector.calls_per_barrier = (int)-all[BARRIERS];
    if (!ct_switch_is_on(HOST_BUFFERS))
        ct_gpu_watch_start();
    ct_selector.active = true;
}

/* The selector stops by itself inside MPI_Finalize. */
void ct_engine_start(void)
{
    MPI_Comm node = ct_split_by_node();
    start(node);
    PMPI_Comm_free(&node);
}
