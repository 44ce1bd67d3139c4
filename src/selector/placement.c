#include "src/selector/placement.h"

#include "src/selector/selector.h"

#include <stdlib.h>

enum { ARRAYS = 5 };

/* Fills p->node with each rank's node in the whole job, and returns false if one has none. */
static bool find_job_nodes(MPI_Comm comm, int size, ct_placement *p)
{
    int same = MPI_UNEQUAL;
    PMPI_Comm_compare(comm, MPI_COMM_WORLD, &same);
    for (int rank = 0; rank < size; rank++)
        p->by_node[rank] = p->node[rank] = rank;
    /* Translating takes time for every pair of ranks, so it is skipped where it changes nothing. */
    if (same != MPI_IDENT && same != MPI_CONGRUENT) {
        MPI_Group own = MPI_GROUP_NULL;
        MPI_Group world = MPI_GROUP_NULL;
        PMPI_Comm_group(comm, &own);
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
        PMPI_Group_translate_ranks(own, size, p->by_node, world, p->node);
        PMPI_Group_free(&own);
        PMPI_Group_free(&world);
    }
    for (int rank = 0; rank < size; rank++) {
        if (p->node[rank] == MPI_UNDEFINED)
            return false;
        p->node[rank] = ct_selector.node_of[p->node[rank]];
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

bool ct_placement_find(MPI_Comm comm, ct_placement *p)
{
    int size = 0;
    PMPI_Comm_size(comm, &size);
    size_t length = (size_t)size + 1;
    int *memory = calloc(ARRAYS * length, sizeof(int));
    if (!memory)
        return false;
    *p = (ct_placement){
        0, memory, memory + length, memory + 2 * length, memory + 3 * length, memory + 4 * length};
    if (!find_job_nodes(comm, size, p))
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

ct_group ct_placement_all(const ct_placement *p, int rank, int root)
{
    ct_group all = {p->starts[p->nodes], p->position[rank], p->by_node, .first = -1};
    return ct_group_from(all, p->position[root]);
}

ct_group ct_placement_node(const ct_placement *p, int rank, int root)
{
    int start = p->starts[p->node[rank]];
    ct_group node = {p->starts[p->node[rank] + 1] - start, p->position[rank] - start,
                     p->by_node + start, .first = -1};
    return ct_group_from(node, p->node[root] == p->node[rank] ? p->position[root] - start : 0);
}

ct_group ct_placement_leaders(const ct_placement *p, int rank, int root)
{
    return ct_group_from((ct_group){p->nodes, p->node[rank], p->leaders, .first = root},
                         p->node[root]);
}
