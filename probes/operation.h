/* Something to time: a collective or a point-to-point quantity. */
#ifndef CT_OPERATION_H
#define CT_OPERATION_H

#include "probes/conformance/arguments.h"
#include "src/core/measurement.h"

#include <mpi.h>

/* One rank's part in one operation at one size. */
typedef struct {
    MPI_Comm comm;
    int rank;
    int ranks;
    int count; /* elements in a block; for the collectives without blocks, in the vector */
    unsigned *input;
    unsigned *output;
    int *counts; /* room for two of each for every rank */
    int *displacements;
    bool misbehaved; /* set by an operation that has no buffer to check */
    int64_t *sizes;  /* each rank's elements, where they differ; `count` is then the largest */
    MPI_Comm copy;   /* for the operations on communicators */
    colltune_collective collective;
    ct_arguments sent, received;
    int root;           /* of the next run */
    int element_bytes;  /* of the next run, or 0 for the unsigned ints that can be checked */
    double computing_s; /* between the next run's start and its wait, if it is non-blocking */
    bool output_was_written;
    ct_one_sided one_sided;
    struct ct_window *window;
} ct_job;

/* How many blocks a buffer holds, and on which ranks. */
typedef enum { CT_NONE, CT_ONE, CT_ALL, CT_ALL_AT_ROOT, CT_STREAM } ct_extent;

typedef struct {
    ct_extent input;
    ct_extent output;
    bool splits_vector; /* the size is that of all blocks together */
    colltune_collective collective;
    ct_one_sided one_sided;
    void (*open)(ct_job *job);    /* before the first run; may be NULL */
    void (*close)(ct_job *job);   /* after the last; may be NULL */
    void (*prepare)(ct_job *job); /* before each run, outside its time; may be NULL */
    /* Either `run`, timed from the common start to the last rank's return, or `time`, which
     * returns the time that this rank saw. */
    void (*run)(ct_job *job);
    double (*time)(ct_job *job);
    void (*rehearse)(ct_job *job); /* stands in for either in the check; may be NULL */
    /* False if the operation leaves this element of this block of the output undefined. */
    bool (*expect)(const ct_job *job, unsigned block, unsigned index, unsigned *value);
    bool (*is_right)(const ct_job *job); /* stands in for `expect`; may be NULL */
} ct_operation;

ct_operation ct_collective_operation(colltune_collective collective);

/* The same as an application meets it: from any root, and with buffers that it has just used. */
ct_operation ct_application_operation(colltune_collective collective);

extern const ct_operation ct_link_operations[CT_ONE_SIDED];
extern const ct_operation ct_comm_dup_operation;
extern const ct_operation ct_comm_free_operation;
ct_operation ct_one_sided_operation(ct_one_sided which);

/* Messages in a stream: enough to outlast the latency. */
static inline int ct_stream_length(int count)
{
    return count > 4096 ? 3 : 16;
}

/* What each further message adds. Noise can make a single one slower than the whole stream. */
static inline double ct_gap_s(double one_s, double all_s, int length)
{
    return all_s > one_s ? (all_s - one_s) / (length - 1) : all_s / length;
}

/* The element at `index` of a rank's input. */
static inline unsigned ct_input_value(unsigned rank, unsigned index)
{
    return (rank + 1) * (2 * index + 65537);
}

#endif
