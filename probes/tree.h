/* The probe's own coordination. It uses none of the MPI's collectives, so that it behaves the same
 * under every tuning, and cannot be broken by the algorithm on trial. */
#ifndef CT_TREE_H
#define CT_TREE_H

#include <mpi.h>

enum { CT_TAG_SHARE = 1, CT_TAG_MAX, CT_TAG_CLOCK, CT_TAG_DATA, CT_TAG_ANSWER };
enum { CT_TREE_MAX_VALUES = 4, CT_TREE_MAX_CHILDREN = 31 };

/* A rank's place in a binomial tree over a communicator. */
typedef struct {
    MPI_Comm comm;
    int rank;
    int ranks;
    int parent;
    int child_count;
    int children[CT_TREE_MAX_CHILDREN]; /* the largest subtree first */
} ct_tree;

ct_tree ct_tree_over(MPI_Comm comm);

/* Copies rank 0's data to all ranks. The second form is for a long wait; see ct_sleep_until_done.
 */
void ct_tree_share(const ct_tree *tree, void *data, int bytes);
void ct_tree_await(const ct_tree *tree, void *data, int bytes, double awake_s);

/* Leaves each value's maximum over all ranks on rank 0. */
void ct_tree_max(const ct_tree *tree, double *values, int count);

#endif
