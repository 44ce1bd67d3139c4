#include "src/runtime/topology.h"

MPI_Comm ct_split_by_node(void)
{
    MPI_Comm node = MPI_COMM_NULL;
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    return node;
}

void ct_find_seats(MPI_Comm node, ct_seat_finder *find_seat, ct_seat *seats)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ct_seat own = {0};
    if (find_seat)
        find_seat(node, &own);
    PMPI_Allreduce(&rank, &own.node, 1, MPI_INT, MPI_MIN, node);
    PMPI_Allgather(&own, sizeof own, MPI_BYTE, seats, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
}

_Static_assert(MPI_UNDEFINED < 0, "as a placement takes a rank of another job");

bool ct_placement_find(MPI_Comm comm, const ct_seat *seats, ct_placement *placement)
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
    int own_rank = 0;
    PMPI_Comm_rank(comm, &own_rank);
    bool found = ct_placement_of(job_ranks, size, own_rank, seats, placement);
    free(ranks);
    return found;
}
