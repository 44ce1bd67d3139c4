/* The cost of a communication schedule, as amounts that a machine's rates turn into time. */
#ifndef CT_COST_H
#define CT_COST_H

#include "src/core/call.h"

/* The nodes under a leaf switch, where neither timings nor the scheduler tell. */
enum { CT_USUAL_LEAF_NODES = 16 };

/* Each term counts what happens on the critical path. */
typedef enum {
    CT_CALLS,         /* entering and leaving the collective */
    CT_HOPS,          /* waits for a message from another node */
    CT_SWITCH_LEVELS, /* for each hop, the log2 of how many leaf switches it may span */
    CT_LOCAL_HOPS,    /* waits for a message within a node */
    CT_MESSAGES,      /* further messages that follow each other without a wait */
    CT_LINK_BYTES,    /* one rank's bytes through its node's link */
    CT_SHARED_BYTES,  /* the other ranks' bytes through the same link */
    CT_SWITCH_BYTES,  /* both of those, once for each switch level */
    CT_LOCAL_BYTES,   /* bytes sent within a node */
    CT_REDUCED_BYTES, /* bytes combined by the operation */
    CT_COPIED_BYTES,  /* bytes moved within a rank */
    CT_TERM_COUNT
} ct_term;

extern const char *const ct_term_names[CT_TERM_COUNT];

typedef struct {
    double terms[CT_TERM_COUNT];
    /* What all ranks send together. */
    double sent_messages;
    double sent_bytes;
    double sent_squares; /* the sum of the squared message sizes */
} ct_cost;

/* A call and an algorithm's parameters, as a formula sees them. The root is rank 0, and ranks
 * fill one node after the other. */
typedef struct {
    colltune_layout layout;
    int ranks;
    double bytes;
    double element_bytes;
    double segment_bytes; /* 0 for one piece */
    int fanout;
    int radix;
    bool reduces;
    bool sized_by_block;
    const double *blocks; /* each rank's bytes, whose mean is `bytes`; NULL if they are equal */
    int leaf_nodes;       /* under one switch; 0 for the usual number */
} ct_shape;

static inline int ct_shape_leaf_nodes(const ct_shape *shape)
{
    return shape->leaf_nodes > 0 ? shape->leaf_nodes : CT_USUAL_LEAF_NODES;
}

typedef ct_cost (*ct_formula)(const ct_shape *shape);

/* Messages that travel at the same time. Members left 0 count as 1, except the sizes. */
typedef struct {
    double messages;    /* sent by all ranks together */
    int peers;          /* of the busiest rank, at 1, 2, 3... times the distance */
    int distance;       /* in ranks */
    int stride;         /* between the ranks that take part */
    bool shifts;        /* every rank sends the same way round, so some always leave their node */
    bool combines;      /* what arrives is reduced */
    double bytes;       /* in each of the busiest rank's messages */
    double total_bytes; /* where it is not messages x bytes */
    int leaving;        /* messages out of the busiest node, where the formula has counted them */
} ct_round;

ct_cost ct_cost_round(const ct_shape *shape, ct_round round);

/* One message handed from rank to rank, `hops` times. */
ct_cost ct_cost_relay(const ct_shape *shape, double hops, double bytes);

ct_cost ct_cost_of(ct_term term, double amount);
ct_cost ct_cost_add(ct_cost a, ct_cost b);
ct_cost ct_cost_times(double factor, ct_cost cost);

/* The same work, started without waiting for what came before. */
ct_cost ct_cost_streamed(ct_cost cost);

/* The same critical path, with the traffic of `messages` messages of `bytes` each. */
ct_cost ct_cost_carrying(ct_cost cost, double messages, double bytes);

/* The size of the message that the average byte travels in, which decides the protocol. */
double ct_cost_message_bytes(const ct_cost *cost);

/* One copy of the vector. */
ct_cost ct_copy_cost(const ct_shape *shape);

/* The same call with the vector cut into one block for each rank. */
ct_shape ct_shape_in_blocks(const ct_shape *shape);

/* The most bytes in `count` blocks in a row, counted round, that start at a multiple of `step`. */
double ct_shape_heaviest(const ct_shape *shape, int count, int step);

/* How many of the numbers below `ranks` have the bit `distance` set. */
double ct_ranks_with_bit(int ranks, int distance);

#endif
