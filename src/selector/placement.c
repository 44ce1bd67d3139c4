#include "src/selector/placement.h"

#include "src/tally.h"

#include <stdlib.h>
#include <string.h>

enum { ARRAYS = 6, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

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

/* Fills p->by_node by a radix sort on p->node, which keeps each node's ranks in order. */
static void sort_by_node(ct_placement *p)
{
    unsigned bits = 0;
    for (int rank = 0; rank < p->size; rank++) {
        p->by_node[rank] = rank;
        bits |= (unsigned)p->node[rank];
    }
    for (int shift = 0; bits > 0; bits >>= DIGIT_BITS, shift += DIGIT_BITS) {
        int starts[DIGITS + 1] = {0};
        int *sorted = p->position;
        for (int rank = 0; rank < p->size; rank++)
            starts[(p->node[rank] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (int i = 0; i < p->size; i++)
            sorted[starts[(p->node[p->by_node[i]] >> shift) % DIGITS]++] = p->by_node[i];
        p->position = p->by_node;
        p->by_node = sorted;
    }
}

size_t ct_placement_bytes(int size)
{
    return ARRAYS * ((size_t)size + 1) * sizeof(int);
}

bool ct_placement_of(const int *job_ranks, int size, const int *node_of, ct_placement *p)
{
    size_t length = (size_t)size + 1;
    int *memory = calloc(1, ct_placement_bytes(size));
    if (!memory)
        return false;
    *p = (ct_placement){.size = size,
                        .job_ranks = memcpy(memory, job_ranks, (size_t)size * sizeof(int)),
                        .by_node = memory + length,
                        .position = memory + 2 * length,
                        .node = memory + 3 * length,
                        .starts = memory + 4 * length,
                        .leaders = memory + 5 * length};
    for (int rank = 0; rank < size; rank++) {
        if (job_ranks[rank] == MPI_UNDEFINED)
            return true;
        p->members_digest = ct_stir(p->members_digest, (uint64_t)job_ranks[rank]);
        p->node[rank] = node_of[job_ranks[rank]];
    }
    sort_by_node(p);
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

bool ct_placement_find(MPI_Comm comm, const int *node_of, ct_placement *placement)
{
    int size = 0;
    PMPI_Comm_size(comm, &size);
    int *ranks = calloc(2 * (size_t)size, sizeof(int));
    if (!ranks)
        return false;
    int *job_ranks = ranks + size;
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = job_ranks[rank] = rank;
    MPI_Group own = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    PMPI_Comm_group(comm, &own);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    /* Open MPI refuses to compare the communicators themselves if one is from a session. */
    int same = MPI_UNEQUAL;
    PMPI_Group_compare(own, world, &same);
    if (same != MPI_IDENT)
        PMPI_Group_translate_ranks(own, size, ranks, world, job_ranks);
    PMPI_Group_free(&own);
    PMPI_Group_free(&world);
    bool found = ct_placement_of(job_ranks, size, node_of, placement);
    free(ranks);
    return found;
}

void ct_placement_free(ct_placement *placement)
{
    free(placement->job_ranks);
}

colltune_layout ct_placement_layout(const ct_placement *p)
{
    return (colltune_layout){p->nodes, (p->size + p->nodes / 2) / p->nodes};
}

ct_group ct_placement_all(const ct_placement *p, int rank, int root)
{
    return ct_group_of(p->size, p->by_node, p->position[rank], p->position[root]);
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
