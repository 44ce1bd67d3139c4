/* A table as MPICH's decision trees. A file replaces the built-in tree, so each starts as a copy of
 * that, and MPICH checks no precondition, so each rule carries its own. */
#ifndef CT_MPICH_TREE_H
#define CT_MPICH_TREE_H

#include "tuner/mpi/adapter.h"

typedef enum {
    CT_MAIN_TREE,   /* chooses the algorithm */
    CT_DEVICE_TREE, /* comes first, and may split the call by node or keep it in shared memory */
} ct_mpich_tree;

void ct_add_mpich_algorithms(ct_catalog *catalog);

ct_sizing ct_mpich_sizing(colltune_collective collective, unsigned assumptions);

/* `base` is the built-in tree, and may have line breaks anywhere. The caller frees *text. */
colltune_status ct_mpich_tree_text(ct_mpich_tree which, const char *base,
                                   const colltune_table *table, const ct_catalog *catalog,
                                   char **text, colltune_error *error);

#endif
