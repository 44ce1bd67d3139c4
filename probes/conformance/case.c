#include "probes/conformance/case.h"

#include "probes/conformance/buffer.h"
#include "probes/platform.h"

/* How long a barrier's root stays away, to see whether anyone leaves without it. */
static const double STRAGGLING_S = 1e-4;

/* One rank's part in a case. */
typedef struct {
    const ct_case *c;
    unsigned flow;
    int rank, ranks;
    bool sends, receives;
    ct_buffer send, receive;
    const ct_buffer *input, *output; /* in place, one buffer is both */
} part;

/* One side of a call, as MPI is told of it. */
typedef struct {
    void *address;
    int count;
    const int *counts, *displacements;
    MPI_Datatype type;
} arguments;

static int words_between(const part *p, int from, int to)
{
    int sender = p->flow & CT_BLOCK_FROM_EACH ? from : 0;
    int receiver = p->flow & CT_BLOCK_TO_EACH ? to : 0;
    /* In place, two ranks must exchange equal amounts. */
    int turn = sender + receiver * (p->c->in_place ? 1 : 2) + p->c->root;
    int units = p->c->uneven ? (turn % 3 * p->c->units + turn % 2 * (turn % 3)) : p->c->units;
    return units * p->c->unit_words;
}

static ct_buffer make_buffer(const part *p, bool for_sending)
{
    const ct_case *c = p->c;
    int blocks = p->flow & (for_sending ? CT_BLOCK_TO_EACH : CT_BLOCK_FROM_EACH) ? p->ranks : 1;
    int words[CT_MOST_BLOCKS];
    for (int i = 0; i < blocks; i++)
        words[i] = for_sending ? words_between(p, p->rank, i) : words_between(p, i, p->rank);
    bool scattered = c->uneven && blocks > 1 && ct_collectives[c->collective].uneven;
    /* One kind of element must be one datatype, on either side and on every rank. */
    int most_words = p->ranks * (2 * c->units + 3) * c->unit_words;
    ct_element element = ct_element_make(for_sending ? c->sent : c->received,
                                         c->unit_words * (c->uneven ? 1 : c->units), most_words);
    return ct_buffer_make(element, words, blocks, scattered ? c->unit_words : 0);
}

/* In place, a rank's one block lies among those of the others. */
static int input_block(const part *p, int to)
{
    return p->flow & CT_BLOCK_TO_EACH ? to : p->input->block_count > 1 ? p->rank : 0;
}

static int input_count(const part *p)
{
    return !p->sends ? 0 : p->flow & CT_BLOCK_TO_EACH ? p->ranks : 1;
}

static void fill_input(const part *p)
{
    for (int to = 0; to < input_count(p); to++)
        for (int i = 0; i < words_between(p, p->rank, to); i++)
            *ct_buffer_word(p->input, input_block(p, to), i) =
                ct_operand(p->c->reduction, p->rank, to, i);
}

static bool input_is_intact(const part *p)
{
    for (int to = 0; to < input_count(p); to++)
        for (int i = 0; i < words_between(p, p->rank, to); i++)
            if (*ct_buffer_word(p->input, input_block(p, to), i) !=
                ct_operand(p->c->reduction, p->rank, to, i))
                return false;
    return true;
}

static bool output_is_right(const part *p)
{
    const ct_case *c = p->c;
    int to = p->flow & CT_BLOCK_TO_EACH ? p->rank : 0;
    int reduced = c->collective == COLLTUNE_SCAN     ? p->rank + 1
                  : c->collective == COLLTUNE_EXSCAN ? p->rank
                                                     : p->ranks;
    int blocks = !p->output || reduced == 0 ? 0 : p->flow & CT_BLOCK_FROM_EACH ? p->ranks : 1;
    for (int block = 0; block < blocks; block++) {
        int from = p->flow & CT_BLOCK_FROM_EACH ? block : c->root;
        for (int i = 0; i < words_between(p, from, p->rank); i++) {
            ct_word wanted = ct_collectives[c->collective].reduces
                                 ? ct_reduced(c->reduction, reduced, to, i)
                                 : ct_operand(c->reduction, from, to, i);
            if (*ct_buffer_word(p->output, block, i) != wanted)
                return false;
        }
    }
    return true;
}

static arguments arguments_of(const ct_buffer *buffer)
{
    return (arguments){ct_buffer_address(buffer), buffer->counts[0], buffer->counts,
                       buffer->displacements, buffer->element.type};
}

/* `address` is MPI_IN_PLACE, or NULL on a rank that has no such buffer. */
static arguments ignored_arguments(const part *p, const ct_buffer *buffer, void *address)
{
    arguments full = arguments_of(buffer);
    full.address = address;
    if (p->c->ignored == CT_NULL_VALUES)
        return (arguments){address, .type = MPI_DATATYPE_NULL};
    if (p->c->ignored == CT_STRAY_VALUES)
        full.count *= p->rank % 3;
    return full;
}

static void call(const ct_case *c, arguments s, arguments r, MPI_Op op, MPI_Comm comm)
{
    switch (c->collective) {
    case COLLTUNE_ALLGATHER:
        MPI_Allgather(s.address, s.count, s.type, r.address, r.count, r.type, comm);
        break;
    case COLLTUNE_ALLGATHERV:
        MPI_Allgatherv(s.address, s.count, s.type, r.address, r.counts, r.displacements, r.type,
                       comm);
        break;
    case COLLTUNE_ALLREDUCE:
        MPI_Allreduce(s.address, r.address, s.count, s.type, op, comm);
        break;
    case COLLTUNE_ALLTOALL:
        MPI_Alltoall(s.address, s.count, s.type, r.address, r.count, r.type, comm);
        break;
    case COLLTUNE_ALLTOALLV:
        MPI_Alltoallv(s.address, s.counts, s.displacements, s.type, r.address, r.counts,
                      r.displacements, r.type, comm);
        break;
    case COLLTUNE_BCAST:
        MPI_Bcast(r.address, r.count, r.type, c->root, comm);
        break;
    case COLLTUNE_EXSCAN:
        MPI_Exscan(s.address, r.address, s.count, s.type, op, comm);
        break;
    case COLLTUNE_GATHER:
        MPI_Gather(s.address, s.count, s.type, r.address, r.count, r.type, c->root, comm);
        break;
    case COLLTUNE_GATHERV:
        MPI_Gatherv(s.address, s.count, s.type, r.address, r.counts, r.displacements, r.type,
                    c->root, comm);
        break;
    case COLLTUNE_REDUCE:
        MPI_Reduce(s.address, r.address, s.count, s.type, op, c->root, comm);
        break;
    case COLLTUNE_REDUCE_SCATTER:
        MPI_Reduce_scatter(s.address, r.address, s.counts, s.type, op, comm);
        break;
    case COLLTUNE_REDUCE_SCATTER_BLOCK:
        MPI_Reduce_scatter_block(s.address, r.address, s.count, s.type, op, comm);
        break;
    case COLLTUNE_SCAN:
        MPI_Scan(s.address, r.address, s.count, s.type, op, comm);
        break;
    case COLLTUNE_SCATTER:
        MPI_Scatter(s.address, s.count, s.type, r.address, r.count, r.type, c->root, comm);
        break;
    default:
        MPI_Scatterv(s.address, s.counts, s.displacements, s.type, r.address, r.count, r.type,
                     c->root, comm);
    }
}

/* Decides which buffers hold the input and the output, and what MPI is told. */
static void arrange(part *p, arguments *s, arguments *r)
{
    const ct_case *c = p->c;
    bool is_bcast = c->collective == COLLTUNE_BCAST;
    *s = p->sends ? arguments_of(&p->send) : ignored_arguments(p, &p->send, NULL);
    *r = p->receives ? arguments_of(&p->receive) : ignored_arguments(p, &p->receive, NULL);
    p->input = &p->send;
    p->output = p->receives ? &p->receive : NULL;
    if (!is_bcast && !(c->in_place && p->sends && p->receives))
        return;
    if (is_bcast) {
        p->input = &p->receive;
    } else if (ct_collectives[c->collective].reduces) {
        r->address = s->address;
        s->address = MPI_IN_PLACE;
        p->output = &p->send;
    } else if (p->flow & CT_ROOT_SENDS) {
        *r = ignored_arguments(p, &p->receive, MPI_IN_PLACE);
        p->output = NULL;
    } else {
        *s = ignored_arguments(p, &p->send, MPI_IN_PLACE);
        p->input = &p->receive;
    }
}

/* Each rank tells the root once it has left, and no such word may come before the root enters. */
static bool barrier_holds(const part *p, MPI_Comm comm)
{
    int early = 0;
    bool is_root = p->rank == p->c->root;
    for (double end_s = ct_now_s() + STRAGGLING_S; is_root && !early && ct_now_s() < end_s;)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &early, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    if (!is_root)
        MPI_Ssend(NULL, 0, MPI_BYTE, p->c->root, 0, comm);
    for (int rank = 0; is_root && rank < p->ranks; rank++)
        if (rank != p->rank)
            MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE);
    return !early;
}

bool ct_case_is_right(const ct_case *c, MPI_Comm comm)
{
    part p = {c, .flow = ct_collectives[c->collective].flow};
    MPI_Comm_rank(comm, &p.rank);
    MPI_Comm_size(comm, &p.ranks);
    if (c->collective == COLLTUNE_BARRIER)
        return barrier_holds(&p, comm);
    p.sends = !(p.flow & CT_ROOT_SENDS) || p.rank == c->root;
    p.receives = !(p.flow & CT_ROOT_RECEIVES) || p.rank == c->root;
    p.send = make_buffer(&p, true);
    p.receive = make_buffer(&p, false);
    arguments s;
    arguments r;
    arrange(&p, &s, &r);
    fill_input(&p);
    MPI_Op op = ct_op_make(c->reduction, &p.send.element);
    call(c, s, r, op, comm);
    ct_op_free(c->reduction, op);
    bool right = output_is_right(&p) && (p.input == p.output || input_is_intact(&p)) &&
                 ct_buffer_guards_hold(&p.send) && ct_buffer_guards_hold(&p.receive);
    ct_buffer_free(&p.send);
    ct_buffer_free(&p.receive);
    return right;
}
