#include "src/selector/placement.h"

#include "src/tally.h"

#include <stdlib.h>

enum { ARRAYS = 5 };

void ct_find_job_nodes(int *node_of)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm node = MPI_COMM_NULL;
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    int lowest = rank;
    PMPI_Allreduce(&rank, &lowest, 1, MPI_INT, MPI_MIN, node);
    PMPI_Comm_free(&node);
    PMPI_Allgather(&lowest, 1, MPI_INT, node_of, 1, MPI_INT, MPI_COMM_WORLD);
}

/* Fills p->node with each rank's node in the whole job, and returns false if one has none. */
static bool look_up_nodes(MPI_Comm comm, int size, const int *node_of, ct_placement *p)
{
    MPI_Group own = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    PMPI_Comm_group(comm, &own);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    /* Open MPI refuses to compare the communicators themselves if one is from a session. */
    int same = MPI_UNEQUAL;
    PMPI_Group_compare(own, world, &same);
    for (int rank = 0; rank < size; rank++)
        p->by_node[rank] = p->node[rank] = rank;
    /* Translating takes time for every pair of ranks, so it is skipped where it changes nothing. */
    if (same != MPI_IDENT)
        PMPI_Group_translate_ranks(own, size, p->by_node, world, p->node);
    PMPI_Group_free(&own);
    PMPI_Group_free(&world);
    for (int rank = 0; rank < size; rank++) {
        if (p->node[rank] == MPI_UNDEFINED)
            return false;
        p->members_digest = ct_stir(p->members_digest, (uint64_t)p->node[rank]);
        p->node[rank] = node_of[p->node[rank]];
    }
    return true;
}

static int by_node_then_rank(const void *a, const void *b, void *nodes)
{
    int left = *(const int *)a;
    int right = *(const int *)b;
    int order = CT_COMPARE(((const int *)nodes)[left], ((const int *)nodes)[right]);
    return order ? order : CT_COMPARE(left, right);
}

bool ct_placement_find(MPI_Comm comm, const int *node_of, ct_placement *p)
{
    int size = 0;
    PMPI_Comm_size(comm, &size);
    size_t length = (size_t)size + 1;
    int *memory = calloc(ARRAYS * length, sizeof(int));
    if (!memory)
        return false;
    *p = (ct_placement){
        0, memory, memory + length, memory + 2 * length, memory + 3 * length, memory + 4 * length,
        0};
    if (!look_up_nodes(comm, size, node_of, p))
        return true;
    qsort_r(p->by_node, (size_t)size, sizeof(int), by_node_then_rank, p->node);
    for (int i = 0, last = -1; i < size; i++) {
        int rank = p->by_node[i];
        if (p->node[rank] != last) {
            p->starts[p->nodes] = i;
            p->leaders[p->nodes++] = rank;
        }
        last = p->node[rank];
        p->node[rank] = p->nodes - 1;
        p->position[rank] = i;
    }
    p->starts[p->nodes] = size;
    return true;
}

void ct_placement_free(ct_placement *placement)
{
    free(placement->by_node);
}

colltune_layout ct_placement_layout(const ct_placement *p)
{
    return (colltune_layout){p->nodes, (p->starts[p->nodes] + p->nodes / 2) / p->nodes};
}

ct_group ct_placement_all(const ct_placement *p, int rank, int root)
{
    return ct_group_of(p->starts[p->nodes], p->by_node, p->position[rank], p->position[root]);
}

ct_group ct_placement_node(const ct_placement *p, int rank, int root)
{
    int node = p->node[rank];
    int start = p->starts[node];
    return ct_group_of(p->starts[node + 1] - start, p->by_node + start, p->position[rank] - start,
                       p->node[root] == node ? p->position[root] - start : 0);
}

ct_group ct_placement_leaders(const ct_placement *p, int rank, int root)
{
    ct_group leaders = ct_group_of(p->nodes, p->leaders, p->node[rank], p->node[root]);
    leaders.first = root;
    return leaders;
}
