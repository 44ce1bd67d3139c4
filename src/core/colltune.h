/* libcolltune: loads a decision table and looks up the algorithm for a collective call.
 *
 * A loaded table never changes, so any number of threads may query it at once. Queries allocate
 * nothing, and what they return lives until colltune_table_free. No function exits or prints. */
#ifndef COLLTUNE_H
#define COLLTUNE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COLLTUNE_API __attribute__((visibility("default")))

typedef enum {
    COLLTUNE_OK,
    COLLTUNE_ERR_IO,     /* a file could not be read or written */
    COLLTUNE_ERR_INPUT,  /* a file's content is not what it must be */
    COLLTUNE_ERR_MEMORY, /* too little memory */
    COLLTUNE_ERR_USAGE,  /* an argument makes no sense */
    COLLTUNE_ERR_RUN,    /* a launched program failed */
} colltune_status;

/* Filled in by a call that fails, and left alone otherwise. */
typedef struct {
    char message[2048];
} colltune_error;

typedef enum {
    COLLTUNE_ALLGATHER,
    COLLTUNE_ALLGATHERV,
    COLLTUNE_ALLREDUCE,
    COLLTUNE_ALLTOALL,
    COLLTUNE_ALLTOALLV,
    COLLTUNE_BARRIER,
    COLLTUNE_BCAST,
    COLLTUNE_EXSCAN,
    COLLTUNE_GATHER,
    COLLTUNE_REDUCE,
    COLLTUNE_REDUCE_SCATTER,
    COLLTUNE_REDUCE_SCATTER_BLOCK,
    COLLTUNE_SCAN,
    COLLTUNE_SCATTER,
    COLLTUNE_GATHERV,
    COLLTUNE_SCATTERV,
    /* The non-blocking forms, in the same order. Each stands for its persistent form too. */
    COLLTUNE_IALLGATHER,
    COLLTUNE_IALLGATHERV,
    COLLTUNE_IALLREDUCE,
    COLLTUNE_IALLTOALL,
    COLLTUNE_IALLTOALLV,
    COLLTUNE_IBARRIER,
    COLLTUNE_IBCAST,
    COLLTUNE_IEXSCAN,
    COLLTUNE_IGATHER,
    COLLTUNE_IREDUCE,
    COLLTUNE_IREDUCE_SCATTER,
    COLLTUNE_IREDUCE_SCATTER_BLOCK,
    COLLTUNE_ISCAN,
    COLLTUNE_ISCATTER,
    COLLTUNE_IGATHERV,
    COLLTUNE_ISCATTERV,
    COLLTUNE_COLLECTIVE_COUNT
} colltune_collective;

/* Who carries the choice out. */
typedef enum {
    COLLTUNE_TARGET_LIBRARY,  /* the MPI library, steered by its tuning file */
    COLLTUNE_TARGET_SELECTOR, /* code in the job that sees each call's arguments */
    COLLTUNE_TARGET_COUNT
} colltune_target;

typedef struct {
    int nodes;
    int ppn; /* ranks per node */
} colltune_layout;

/* `bytes` is the whole vector for bcast, reduce, allreduce, scan, exscan and
 * reduce_scatter(_block), and one rank's block for the rest: the mean, if blocks differ. A
 * non-blocking call counts as its blocking form does. */
typedef struct {
    colltune_collective collective;
    colltune_layout layout;
    uint64_t bytes;
} colltune_call;

enum { COLLTUNE_NAME_SIZE = 52 };

/* A parameter is 0 where the algorithm has no use for it. */
typedef struct {
    char algorithm[COLLTUNE_NAME_SIZE]; /* the MPI's own name, or "default" */
    int segment_bytes;
    int fanout;
    int radix;
} colltune_choice;

typedef enum {
    COLLTUNE_MEASURED,     /* the choice was timed within the rule's range */
    COLLTUNE_INTERPOLATED, /* predicted between measurements */
    COLLTUNE_EXTRAPOLATED, /* predicted beyond the layouts that were measured */
    COLLTUNE_BASIS_COUNT
} colltune_basis;

typedef struct {
    colltune_choice choice;
    colltune_basis basis;
    bool verified; /* it beat the default in fresh runs */
} colltune_decision;

typedef struct colltune_table colltune_table;

/* Loads the whole table or none of it. The caller owns *table, which is set only on success. */
COLLTUNE_API colltune_status colltune_table_load(const char *path, colltune_table **table,
                                                 colltune_error *error);

/* Accepts NULL. */
COLLTUNE_API void colltune_table_free(colltune_table *table);

/* The MPI that the table was made for, such as "openmpi-4.1.4". */
COLLTUNE_API const char *colltune_table_mpi(const colltune_table *table);

/* Never NULL: a call that the table does not cover, or that makes no sense, gets "default". */
COLLTUNE_API const colltune_decision *colltune_table_lookup(const colltune_table *table,
                                                            colltune_target target,
                                                            const colltune_call *call);

/* The expected time of the table's choice, or 0 where the table has no prediction. It is taken
 * from the nearest layout that the table lists, and is much slower than a lookup. */
COLLTUNE_API double colltune_table_predict_us(const colltune_table *table, colltune_target target,
                                              const colltune_call *call);

/* Lower case with no "MPI_", or NULL for a value out of range. */
COLLTUNE_API const char *colltune_collective_name(colltune_collective collective);

/* Accepts any letter case, with or without "MPI_". Returns false for an unknown name. */
COLLTUNE_API bool colltune_collective_find(const char *name, colltune_collective *collective);

#ifdef __cplusplus
}
#endif

#endif
