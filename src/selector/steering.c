#include "src/selector/steering.h"

#include "src/algorithms/libnbc.h"
#include "src/runtime/kernels.h"
#include "src/runtime/mpi_settings.h"
#include "src/selector/dispatch.h"

#include <stdio.h>

/* NULL where the MPI has none. */
static int *variables[COLLTUNE_COLLECTIVE_COUNT];

/* The one that is set, and what it was before. */
static int *changed;
static int usual_value;

void ct_steering_start(void)
{
    for (int i = 0; i < ct_libnbc_algorithm_count; i++) {
        colltune_collective collective = ct_libnbc_algorithms[i].collective;
        char name[2 * COLLTUNE_NAME_SIZE];
        snprintf(name, sizeof name, CT_LIBNBC_VARIABLE, ct_collectives[collective].name);
        variables[collective] = ct_mpi_variable(name);
    }
}

static void explain_threads_once(void)
{
    static atomic_bool explained;
    int rank = 0;
    if (!atomic_exchange(&explained, true) &&
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank) == MPI_SUCCESS && rank == 0)
        fputs("colltune: non-blocking collectives keep the MPI's choice: the job has "
              "MPI_THREAD_MULTIPLE (with mpi4py, set MPI4PY_RC_THREAD_LEVEL=serialized)\n",
              stderr);
}

/* A user's operation may not commute, which the rings and chains never check, and may have other
 * datatypes on other ranks, which would cut the vector elsewhere.
 *
 * No lock helps with threads. Open MPI itself starts such calls, as in MPI_Comm_dup, and another
 * thread would take this call's algorithm for them. */
static ct_dispatch choose(colltune_collective collective, int count, MPI_Datatype type, MPI_Op op,
                          MPI_Comm comm)
{
    ct_dispatch call = {ct_communicator_of(comm), NULL, 0};
    const ct_collective *c = &ct_collectives[collective];
    if (!call.state || !call.state->plans[collective] || !variables[collective] ||
        (c->reduces && !ct_op_is_predefined(op)))
        return call;
    call.bytes = ct_bytes_of(count, type);
    if (call.bytes > 0 && (!c->sized_by_block || (int64_t)call.bytes * call.state->size <= INT_MAX))
        call.plan = ct_communicator_nonblocking_plan(call.state, collective, call.bytes);
    if (call.plan && ct_selector.threaded) {
        explain_threads_once();
        call.plan = NULL;
    }
    return call;
}

static void engage(const ct_dispatch *call, colltune_collective collective)
{
    if (!call->plan) {
        ct_decline(call, collective);
        return;
    }
    if (ct_selector.counting && call->state->rank == 0)
        ct_summary_count(collective, call->plan->index);
    /* A tool's Fortran wrapper may call the C function, and so come here twice. */
    ct_steer_end();
    changed = variables[collective];
    usual_value = *changed;
    *changed = call->plan->algorithm->id;
}

void ct_steer_end(void)
{
    if (!changed)
        return;
    *changed = usual_value;
    changed = NULL;
}

/* It cuts at whole elements, so ranks with different datatypes would cut in different places. */
static bool is_chained_bcast(const ct_dispatch *call)
{
    return call->plan && call->plan->algorithm->collective == COLLTUNE_IBCAST &&
           call->plan->algorithm->own_segment_bytes;
}

void ct_steer(colltune_collective collective, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm)
{
    ct_dispatch call = choose(collective, count, type, op, comm);
    if (is_chained_bcast(&call) && call.bytes > CT_LIBNBC_BCAST_SEGMENT_BYTES)
        call.plan = NULL;
    engage(&call, collective);
}

ct_broadcast_data ct_steer_ibcast(ct_broadcast_data data, int root, MPI_Comm comm)
{
    ct_dispatch call = choose(COLLTUNE_IBCAST, data.count, data.type, MPI_OP_NULL, comm);
    if (call.plan && (!ct_is_rank(&call, root) || !ct_is_buffer(data.buffer, data.type)))
        call.plan = NULL;
    if (is_chained_bcast(&call))
        data = ct_broadcast_as_bytes(data, ct_is_root(&call, root), comm);
    engage(&call, COLLTUNE_IBCAST);
    return data;
}
