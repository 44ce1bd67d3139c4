#include "probes/tree.h"

#include "probes/platform.h"

#include <math.h>

ct_tree ct_tree_over(MPI_Comm comm)
{
    ct_tree tree = {.comm = comm};
    MPI_Comm_rank(comm, &tree.rank);
    MPI_Comm_size(comm, &tree.ranks);
    tree.parent = tree.rank & (tree.rank - 1);
    int reach = tree.rank ? tree.rank - tree.parent : 1 << (CT_TREE_MAX_CHILDREN - 1);
    for (int distance = reach / 2; distance > 0; distance /= 2)
        if (tree.rank + distance < tree.ranks)
            tree.children[tree.child_count++] = tree.rank + distance;
    return tree;
}

void ct_tree_await(const ct_tree *tree, void *data, int bytes, double awake_s)
{
    if (tree->rank != 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(data, bytes, MPI_BYTE, tree->parent, CT_TAG_SHARE, tree->comm, &request);
        if (isfinite(awake_s))
            ct_sleep_until_done(&request, awake_s);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < tree->child_count; i++)
        MPI_Send(data, bytes, MPI_BYTE, tree->children[i], CT_TAG_SHARE, tree->comm);
}

void ct_tree_share(const ct_tree *tree, void *data, int bytes)
{
    ct_tree_await(tree, data, bytes, INFINITY);
}

void ct_tree_max(const ct_tree *tree, double *values, int count)
{
    for (int i = tree->child_count - 1; i >= 0; i--) {
        double theirs[CT_TREE_MAX_VALUES];
        MPI_Recv(theirs, count, MPI_DOUBLE, tree->children[i], CT_TAG_MAX, tree->comm,
                 MPI_STATUS_IGNORE);
        for (int k = 0; k < count; k++)
            values[k] = fmax(values[k], theirs[k]);
    }
    if (tree->rank != 0)
        MPI_Send(values, count, MPI_DOUBLE, tree->parent, CT_TAG_MAX, tree->comm);
}
