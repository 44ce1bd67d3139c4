#include "src/selector/job_table.h"

#include "src/core/status.h"
#include "src/hardware/node.h"

#include <stdlib.h>
#include <string.h>

/* The MPI's own buffers need not be aligned. */
/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type. */
static void merge(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t at = 0; at < (size_t)*count * sizeof(ct_hardware); at += sizeof(ct_hardware)) {
        ct_hardware more;
        ct_hardware all;
        memcpy(&more, (char *)in + at, sizeof more);
        memcpy(&all, (char *)in_out + at, sizeof all);
        ct_hardware_merge(&all, &more);
        memcpy((char *)in_out + at, &all, sizeof all);
    }
}

ct_job_nodes ct_job_describe(MPI_Comm node)
{
    int rank_on_node = 0;
    int ranks_on_node = 0;
    int ranks = 0;
    PMPI_Comm_rank(node, &rank_on_node);
    PMPI_Comm_size(node, &ranks_on_node);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ct_hardware own = rank_on_node == 0 ? ct_node_hardware() : (ct_hardware){0};
    ct_job_nodes job = {own, ranks_on_node < ranks};
    if (!job.spans_nodes)
        return job;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
    PMPI_Type_contiguous(sizeof own, MPI_BYTE, &type);
    PMPI_Type_commit(&type);
    PMPI_Op_create(merge, true, &op);
    PMPI_Reduce(&own, &job.hardware, 1, type, op, 0, MPI_COMM_WORLD);
    PMPI_Op_free(&op);
    PMPI_Type_free(&type);
    return job;
}

colltune_status ct_job_find_table(const ct_job_nodes *job, char path[PATH_MAX],
                                  colltune_error *error)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *list = getenv(CT_TABLE_VARIABLE);
    int index = -1;
    colltune_status status =
        list && rank == 0 ? ct_table_choose(list, &job->hardware, job->spans_nodes, &index, error)
                          : COLLTUNE_OK;
    PMPI_Bcast(&index, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CT_TRY(status);
    if (!list)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, CT_TABLE_VARIABLE " is not set");
    if (!ct_table_list_item(list, index, path))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "the ranks were given different tables");
    return COLLTUNE_OK;
}
