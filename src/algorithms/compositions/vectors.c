/* The frames of bcast, reduce and allreduce, and of the barrier.
 *
 * With several leaders on each node, the vector goes through the levels in waves. A wave has one
 * slice, of about a segment, for each leader, and the leaders take theirs across at the same time.
 */
#include "src/algorithms/compositions/frames.h"

#include <math.h>

static bool has_leaders(const ct_algorithm *composition)
{
    return composition->parameters & CT_USES_FANOUT;
}

/* A reduce ends with each further leader of the root's node handing its slice over. */
static ct_cost wave_cost(const ct_levels *levels, int leaders, double waves)
{
    colltune_collective collective = levels->algorithm->collective;
    ct_shape slice = levels->leaders;
    slice.bytes /= leaders * waves;
    slice.segment_bytes = has_leaders(levels->algorithm) ? 0 : slice.segment_bytes;
    ct_cost one = slice.ranks > 1 ? levels->algorithm->across->cost(&slice) : (ct_cost){0};
    double link_bytes = one.terms[CT_LINK_BYTES];
    if (collective != COLLTUNE_BCAST)
        one = ct_cost_add(one, ct_node_stage_cost(levels, slice.bytes, true));
    if (collective != COLLTUNE_REDUCE)
        one = ct_cost_add(one, ct_node_stage_cost(levels, slice.bytes, false));
    ct_cost later = ct_cost_streamed(one);
    later.terms[CT_MESSAGES] +=
        2 + log2(levels->node.ranks); /* a slice waits for the last to clear the node */
    later.terms[CT_LINK_BYTES] = 0;
    later.terms[CT_SHARED_BYTES] =
        collective == COLLTUNE_ALLREDUCE ? link_bytes : fmin(link_bytes, slice.bytes);
    ct_cost cost = ct_cost_add(one, ct_cost_times(leaders * waves - 1, later));
    ct_cost handing = ct_cost_carrying(ct_cost_of(CT_MESSAGES, 1), 1, slice.bytes);
    return ct_cost_add(
        cost, ct_cost_times(collective == COLLTUNE_REDUCE ? waves * (leaders - 1) : 0, handing));
}

static ct_cost cost(const ct_levels *levels)
{
    const ct_shape *shape = levels->whole;
    if (!has_leaders(levels->algorithm))
        return wave_cost(levels, 1, 1);
    int leaders = (int)fmin(shape->fanout, shape->layout.ppn);
    double waves =
        shape->segment_bytes > 0 ? floor(shape->bytes / shape->segment_bytes / leaders) : 1;
    return wave_cost(levels, leaders, fmax(1, waves));
}

typedef struct {
    const ct_composed *c;
    const char *in;
    char *out;
    ct_cut slices;
    int leaders;
    int own;        /* which of them this rank is, or -1 */
    ct_group peers; /* the same leader of every node */
    bool has_root;  /* on this node */
} waves;

/* Leaders lie evenly over a node, and so over its sockets. The root is the first of its node's. */
static int leader_of(const waves *w, int node, int leader)
{
    const ct_placement *p = w->c->placement;
    int begin = ct_node_start(p, node);
    int size = ct_node_start(p, node + 1) - begin;
    int first = p->position[w->c->task->root] - begin;
    first = first >= 0 && first < size ? first : 0;
    int place = first + (int)((int64_t)leader * size / w->leaders);
    return p->order[begin + place - (place >= size ? size : 0)];
}

static int own_leader(const waves *w, int leader)
{
    return leader_of(w, w->c->placement->domains[CT_NETWORK].own_part, leader);
}

static void find_peers(waves *w)
{
    const ct_placement *p = w->c->placement;
    w->has_root = own_leader(w, 0) == w->c->task->root;
    w->own = w->leaders - 1;
    while (w->own >= 0 && own_leader(w, w->own) != p->rank)
        w->own--;
    w->peers = ct_placement_group(p, CT_NETWORK, w->c->task->root);
    int *members = w->own > 0 ? ct_scratch_ints(w->c->task, p->nodes) : NULL;
    for (int node = 0; members && node < p->nodes; node++)
        members[node] = leader_of(w, node, w->own);
    if (members)
        w->peers = (ct_group){p->nodes, w->peers.rank, members, w->peers.shift, -1};
}

static ct_slice slice_in(const waves *w, const char *buffer, int slice)
{
    return ct_parts(w->c->task, buffer, &w->slices, slice, slice + 1);
}

static void hand_to_root(const waves *w, int first)
{
    ct_task task = *w->c->task;
    task.group = ct_group_of(w->c->placement->size, NULL, w->c->placement->rank, 0);
    if (w->own > 0)
        ct_send(&task, slice_in(w, w->out, first + w->own), task.root);
    for (int leader = 1; w->own == 0 && leader < w->leaders; leader++)
        ct_receive(&task, slice_in(w, w->out, first + leader), own_leader(w, leader));
}

static void run_wave(const waves *w, int first)
{
    const ct_composed *c = w->c;
    colltune_collective collective = c->algorithm->collective;
    bool starts_here = collective == COLLTUNE_BCAST && w->has_root && w->leaders > 1;
    for (int i = 0; i < w->leaders; i++) {
        if (starts_here)
            ct_node_bcast(c, slice_in(w, w->out, first + i), c->task->root);
        else if (collective != COLLTUNE_BCAST)
            ct_node_reduce(c, slice_in(w, w->in, first + i).at, slice_in(w, w->out, first + i),
                           own_leader(w, i));
    }
    if (w->own >= 0) {
        ct_slice slice = slice_in(w, w->out, first + w->own);
        c->task->group = w->peers;
        c->task->in = c->task->out = slice.at;
        c->task->count = slice.count;
        c->algorithm->across->schedule(c->task);
    }
    if (collective == COLLTUNE_REDUCE && w->has_root && w->leaders > 1)
        hand_to_root(w, first);
    for (int i = 0; collective != COLLTUNE_REDUCE && !starts_here && i < w->leaders; i++)
        ct_node_bcast(c, slice_in(w, w->out, first + i), own_leader(w, i));
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static void run(const ct_composed *c)
{
    ct_task *task = c->task;
    bool has_output =
        c->algorithm->collective != COLLTUNE_REDUCE || c->placement->rank == task->root;
    waves w = {c, task->in, has_output ? task->out : ct_scratch(task, task->count), .leaders = 1};
    int count = 1;
    if (has_leaders(c->algorithm)) {
        w.leaders = least(least(task->branches, c->placement->least_ppn), task->count);
        int length = task->segment_bytes / task->element.size;
        count = task->segment_bytes > 0 ? task->count / w.leaders / (length > 0 ? length : 1) : 1;
        count = count > 0 ? count : 1;
        task->segment_bytes = 0;
    }
    w.slices = ct_cut_of(task->count, count * w.leaders, NULL);
    find_peers(&w);
    for (int wave = 0; wave < count && !ct_failed(task); wave++)
        run_wave(&w, wave * w.leaders);
}

const ct_frame ct_vector_frame = {run, cost};

static ct_cost barrier_cost(const ct_levels *levels)
{
    ct_cost inside = ct_on_every_node(levels, ct_flat_tree_cost(&levels->node));
    return ct_cost_add(ct_cost_times(2, inside), levels->algorithm->across->cost(&levels->leaders));
}

/* An empty message up or down the node. */
static void pass_nothing(const ct_composed *c, int leader, bool down)
{
    const ct_domain *node = &c->placement->domains[CT_NODE];
    char nothing = 0;
    if (!c->task->lane)
        ct_node_parts(c, &nothing, &nothing, &(ct_cut){.parts = node->end - node->begin}, leader,
                      down);
    else if (down)
        ct_node_bcast(c, (ct_slice){&nothing, 0}, leader);
    else
        ct_node_reduce(c, &nothing, (ct_slice){&nothing, 0}, leader);
}

static void barrier(const ct_composed *c)
{
    int leader = ct_node_leader(c->placement, 0);
    pass_nothing(c, leader, false);
    c->task->group = ct_placement_group(c->placement, CT_NETWORK, 0);
    if (c->placement->rank == leader)
        c->algorithm->across->schedule(c->task);
    pass_nothing(c, leader, true);
}

const ct_frame ct_barrier_frame = {barrier, barrier_cost};
