/* A schedule names its steps one by one, and a sink carries each out as it is named: over MPI in a
 * job, and among simulated ranks in a test.
 *
 * The first error sticks to the sink and turns every later step into nothing, so schedules need no
 * error paths of their own. */
#ifndef CT_SINK_H
#define CT_SINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The loader picks each node's widest vectors, so one build serves a mixed cluster. It does that
 * before ThreadSanitizer is ready. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define CT_FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CT_FOR_EACH_PROCESSOR
#endif

/* result = left op right. The result may be either operand. */
typedef void ct_operator(const char *left, const char *right, char *result, int count);

/* Reductions work on the caller's elements, and most other collectives on bytes. */
typedef struct {
    uintptr_t type, op; /* only the sink knows what these stand for */
    int size;
    bool dense; /* a run of them is a run of bytes, in order */
    ptrdiff_t extent, true_lb, true_extent;
    ct_operator *kernel; /* NULL if only the sink can apply the operation */
} ct_element;

typedef struct {
    char *at;
    int64_t count;
    const ct_element *element;
} ct_portion;

/* Some elements of a kind that is known. */
typedef struct {
    char *at;
    int count;
} ct_slice;

/* A transfer that is under way, or 0. */
typedef uintptr_t ct_request;

/* More requests of one direction at once gain nothing, and slow down an MPI's matching. */
enum { CT_WIDEST_WINDOW = 64 };

typedef struct ct_sink ct_sink;

/* Peers are ranks of the program's communicator. A send may wait for its receive. */
typedef void ct_transfer_step(ct_sink *, char *at, int64_t count, const ct_element *, int peer);
typedef ct_request ct_start_step(ct_sink *, char *at, int64_t count, const ct_element *, int peer);

typedef struct {
    ct_transfer_step *send, *receive;
    ct_start_step *start_send, *start_receive;
    /* Both at once. It is the commonest step, and so is one call. */
    void (*exchange)(ct_sink *, ct_slice sent, ct_slice received, const ct_element *, int to,
                     int from);
    void (*wait)(ct_sink *, ct_request request);
    /* Of at most two windows of requests, ends one and sets it to 0. Returns its index. */
    int (*wait_for_any)(ct_sink *, ct_request *requests, int count);
    /* into = left op into. */
    void (*reduce)(ct_sink *, const char *left, char *into, int count, const ct_element *);
    /* A copy that is more than one of bytes, or that does not fit. */
    void (*convert)(ct_sink *, ct_portion from, ct_portion to);
    /* Memory that lasts for the call. The sink fails if there is none. */
    void *(*scratch)(ct_sink *, size_t bytes);

    /* In shared memory: passes the time between two polls of a flag. */
    void (*idle)(ct_sink *, const void *flag, unsigned polls);
    /* Copies bytes from or to another process of the node. False if the system refuses. */
    bool (*copy_once)(ct_sink *, int process, ct_slice own, char *theirs, bool writes);
    int mismatch; /* the error for ranks that disagree on a size */
} ct_steps;

struct ct_sink {
    const ct_steps *steps;
    int error; /* 0 for none */
};

enum { CT_ALIGNMENT = 64 }; /* of scratch memory */

#endif
