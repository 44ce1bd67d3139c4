#include "probes/conformance/case.h"

#include "probes/conformance/arguments.h"
#include "probes/conformance/buffer.h"
#include "src/guest/persistent.h"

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
    for (int block = 0; p->output && block < (p->flow & CT_BLOCK_FROM_EACH ? p->ranks : 1);
         block++) {
        ct_ranks from = ct_sources_of(c->collective, p->rank, p->ranks, c->root, block);
        for (int i = 0; from.first < from.end && i < words_between(p, from.first, p->rank); i++) {
            ct_word wanted = ct_reduced(c->reduction, from, to, i);
            if (*ct_buffer_word(p->output, block, i) != wanted)
                return false;
        }
    }
    return true;
}

static ct_arguments arguments_of(const ct_buffer *buffer)
{
    return (ct_arguments){ct_buffer_address(buffer), buffer->counts[0], buffer->counts,
                          buffer->displacements, buffer->element.type};
}

/* `address` is MPI_IN_PLACE, or NULL on a rank that has no such buffer. */
static ct_arguments ignored_arguments(const part *p, const ct_buffer *buffer, void *address)
{
    ct_arguments full = arguments_of(buffer);
    full.address = address;
    if (p->c->ignored == CT_NULL_VALUES)
        return (ct_arguments){address, .type = MPI_DATATYPE_NULL};
    if (p->c->ignored == CT_STRAY_VALUES)
        full.count *= p->rank % 3;
    return full;
}

/* Decides which buffers hold the input and the output, and what MPI is told. */
static void arrange(part *p, ct_arguments *s, ct_arguments *r)
{
    const ct_case *c = p->c;
    bool is_bcast = ct_blocking_form(c->collective) == COLLTUNE_BCAST;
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
    for (double end_s = MPI_Wtime() + STRAGGLING_S; is_root && !early && MPI_Wtime() < end_s;)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &early, MPI_STATUS_IGNORE);
    ct_make_call(p->c->collective, NULL, NULL, MPI_OP_NULL, 0, comm);
    if (!is_root)
        MPI_Ssend(NULL, 0, MPI_BYTE, p->c->root, 0, comm);
    for (int rank = 0; is_root && rank < p->ranks; rank++)
        if (rank != p->rank)
            MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE);
    return !early;
}

#ifdef CT_PERSISTENT
#define SET_UP(NAME, Name, Iname, ...)                             \
    case COLLTUNE_I##NAME:                                         \
        CT_PERSISTENT(Name)(__VA_ARGS__, MPI_INFO_NULL, &request); \
        break;
#else
#define SET_UP(...)
#endif

/* MPI_REQUEST_NULL if the MPI has no persistent collectives. */
static MPI_Request set_up(colltune_collective collective, const ct_arguments *s,
                          const ct_arguments *r, MPI_Op op, int root, MPI_Comm comm)
{
    MPI_Request request = MPI_REQUEST_NULL;
    switch (collective) {
        CT_CALLS(SET_UP)
    default:
        (void)s, (void)r, (void)op, (void)root, (void)comm;
    }
    return request;
}

static void run_once(MPI_Request *persistent)
{
    MPI_Start(persistent);
    MPI_Wait(persistent, MPI_STATUS_IGNORE);
}

/* A persistent call first runs on other data, of which nothing may stay behind. */
static void fill_and_call(const part *p, const ct_arguments *s, const ct_arguments *r, MPI_Op op,
                          MPI_Comm comm)
{
    const ct_case *c = p->c;
    MPI_Request request =
        c->persistent ? set_up(c->collective, s, r, op, c->root, comm) : MPI_REQUEST_NULL;
    if (request == MPI_REQUEST_NULL) {
        fill_input(p);
        ct_make_call(c->collective, s, r, op, c->root, comm);
        return;
    }
    run_once(&request);
    fill_input(p);
    run_once(&request);
    MPI_Request_free(&request);
}

bool ct_case_is_right(const ct_case *c, MPI_Comm comm)
{
    part p = {c, .flow = ct_collectives[c->collective].flow};
    MPI_Comm_rank(comm, &p.rank);
    MPI_Comm_size(comm, &p.ranks);
    if (ct_is_barrier(c->collective))
        return barrier_holds(&p, comm);
    p.sends = !(p.flow & CT_ROOT_SENDS) || p.rank == c->root;
    p.receives = !(p.flow & CT_ROOT_RECEIVES) || p.rank == c->root;
    p.send = make_buffer(&p, true);
    p.receive = make_buffer(&p, false);
    ct_arguments s;
    ct_arguments r;
    arrange(&p, &s, &r);
    MPI_Op op = ct_op_make(c->reduction, &p.send.element);
    fill_and_call(&p, &s, &r, op, comm);
    ct_op_free(c->reduction, op);
    bool right = output_is_right(&p) && (p.input == p.output || input_is_intact(&p)) &&
                 ct_buffer_guards_hold(&p.send) && ct_buffer_guards_hold(&p.receive);
    ct_buffer_free(&p.send);
    ct_buffer_free(&p.receive);
    return right;
}
