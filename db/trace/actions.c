#include "db/trace/actions.h"

#include "src/core/call.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

/* By SimGrid's id. Those from 28 are addresses, pairs, and Fortran's. */
static const unsigned char TYPE_BYTES[] = {
    8,  4,  1, 2, 8, 4,  1, 8,  1,  1,  2, 4, 8, 8,  16, 4,        1,        1,
    2,  4,  8, 1, 2, 4,  8, 8,  16, 32, 8, 8, 8, 16, 16, 8,        8,        8,
    16, 16, 4, 4, 8, 16, 8, 16, 16, 4,  2, 4, 8, 16, 32, [57] = 1, [59] = 8,
};

enum { DERIVED_TYPE = -1, DOUBLE_BYTES = 8, MOST_PLAIN_DIGITS = 15 };

/* A wait names a one-sided request by this tag or a lower one, and a collective's by the tag in
 * FORMS. An ialltoallw is written as an ialltoallv, but keeps its own tag. */
enum { ACCESS_TAG = -6664, ALLTOALLV_TAG = -1001, ALLTOALLW_TAG = -1021 };

/* One line's numbers. The first fault is kept, so that a reader need not test every field. */
typedef struct {
    const ct_action_reader *reader;
    const double *at;
    size_t count;
    size_t ranks;
    int rank;
    colltune_status status;
    colltune_error *error;
} fields;

static double reject(fields *f, size_t index, const char *what)
{
    if (f->status == COLLTUNE_OK)
        f->status = BAD(f->error, "argument %zu, %.15g, is not %s", index + 1, f->at[index], what);
    return 0;
}

static double amount(fields *f, size_t index)
{
    return f->at[index] >= 0 ? f->at[index] : reject(f, index, "0 or more");
}

static int whole(fields *f, size_t index, double least, double most, const char *what)
{
    double value = f->at[index];
    return (int)(value >= least && value <= most && value == (int)value ? value
                                                                        : reject(f, index, what));
}

static int rank_at(fields *f, size_t index)
{
    return index < f->count ? whole(f, index, 0, (double)f->ranks - 1, "one of the trace's ranks")
                            : 0;
}

static int peer_at(fields *f, size_t index)
{
    double value = f->at[index];
    bool special = value == CT_UNDEFINED_RANK || value == CT_ANY_RANK || value == CT_NULL_RANK;
    return special ? (int)value : rank_at(f, index);
}

static int tag_at(fields *f, size_t index)
{
    return whole(f, index, INT_MIN, INT_MAX, "a tag");
}

/* A type matters only where there are elements of it. */
static double bytes_of(fields *f, double elements, size_t type_index)
{
    if (type_index >= f->count || elements == 0)
        return elements * f->reader->usual_bytes;
    int type = whole(f, type_index, DERIVED_TYPE, (double)sizeof TYPE_BYTES - 1, "a datatype's id");
    int size = type == DERIVED_TYPE ? f->reader->derived_bytes : TYPE_BYTES[type];
    if (size == 0 && type == DERIVED_TYPE && f->status == COLLTUNE_OK)
        f->status = BAD(f->error, "the trace does not hold the size of this derived datatype; "
                                  "replay takes one with --derived-bytes");
    return size ? elements * size : reject(f, type_index, "a datatype's id");
}

/* Of a count for each rank. */
static double total(fields *f, size_t first)
{
    double sum = 0;
    for (size_t i = 0; i < f->ranks; i++)
        sum += amount(f, first + i);
    return sum;
}

static void read_compute(fields *f, ct_action *a)
{
    a->flops = amount(f, 0);
}

static void read_sleep(fields *f, ct_action *a)
{
    a->sleep_s = amount(f, 0);
}

/* The oldest traces have no tags. */
static void read_message(fields *f, ct_action *a)
{
    bool tagged = f->count > 2;
    a->source = a->destination = peer_at(f, 0);
    a->tag = tagged ? tag_at(f, 1) : 0;
    double elements = amount(f, tagged ? 2 : 1);
    a->bytes = a->kind == CT_DOES_SEND && a->destination >= 0 ? bytes_of(f, elements, 3) : 0;
}

/* A persistent request's count is in bytes, and its peer is its destination: for a receive, the
 * rank itself. */
static void read_start(fields *f, ct_action *a)
{
    a->destination = peer_at(f, 0);
    a->source = CT_ANY_RANK;
    a->kind = a->destination == f->rank ? CT_DOES_RECEIVE : CT_DOES_SEND;
    a->tag = tag_at(f, 1);
    a->bytes = amount(f, 2);
}

static void read_access(fields *f, ct_action *a)
{
    a->destination = peer_at(f, 0);
    a->tag = ACCESS_TAG;
    a->bytes = bytes_of(f, amount(f, 2), 3);
}

static void read_request_count(fields *f, ct_action *a)
{
    a->request_count = f->count ? whole(f, 0, 0, INT_MAX, "a number of requests") : INT_MAX;
}

static void read_exchange(fields *f, ct_action *a)
{
    a->bytes = bytes_of(f, amount(f, 0), 4);
    a->destination = peer_at(f, 1);
    amount(f, 2);
    a->source = peer_at(f, 3);
    a->tag = CT_ANY_TAG;
}

/* The oldest traces do not name the request. */
static void read_request(fields *f, ct_action *a)
{
    if (f->count == 3) {
        a->source = peer_at(f, 0);
        a->destination = peer_at(f, 1);
        int tag = tag_at(f, 2);
        a->tag = tag == ALLTOALLW_TAG ? ALLTOALLV_TAG : tag < ACCESS_TAG ? ACCESS_TAG : tag;
    } else if (f->count == 0) {
        a->kind = a->kind == CT_DOES_WAIT ? CT_DOES_WAIT_LAST : CT_DOES_TEST_UNNAMED;
    } else {
        f->status = BAD(f->error, "a request is named by its source, destination and tag");
    }
}

static void read_bcast(fields *f, ct_action *a)
{
    a->bytes = bytes_of(f, amount(f, 0), 2);
    a->root = rank_at(f, 1);
}

static void read_reduction(fields *f, ct_action *a)
{
    bool rooted = a->collective == COLLTUNE_REDUCE;
    a->bytes = bytes_of(f, amount(f, 0), 2 + rooted);
    a->flops = amount(f, 1);
    a->root = rooted ? rank_at(f, 2) : 0;
}

/* SimGrid leaves out a receive count of 0, and a person the last type. Both leave one field less.
 */
static void read_blocks(fields *f, ct_action *a)
{
    size_t rooted = a->collective == COLLTUNE_GATHER || a->collective == COLLTUNE_SCATTER;
    bool one_less = f->count == 3 + rooted;
    bool omitted =
        one_less && (f->at[0] != f->at[1] || f->at[0] == 0 || f->at[f->count - 1] == DERIVED_TYPE);
    size_t after_counts = omitted ? 1 : 2;
    double sent = amount(f, 0);
    double received = omitted ? 0 : amount(f, 1);
    bool by_received =
        received > 0 && (sent == 0 || (a->collective == COLLTUNE_SCATTER && !one_less));
    a->bytes = bytes_of(f, by_received ? received : sent, after_counts + rooted + by_received);
    a->unsure = one_less && !omitted;
    /* Under the other reading this field is a type, and need not be a rank. */
    bool is_type =
        a->unsure && f->at[1] < (double)f->ranks && f->at[after_counts] >= (double)f->ranks;
    a->root = rooted ? rank_at(f, after_counts - is_type) : 0;
}

static void read_gatherv(fields *f, ct_action *a)
{
    double all = total(f, 1);
    if (a->collective == COLLTUNE_ALLGATHERV) {
        bool has_receive_type = f->count > f->ranks + 2;
        a->bytes = bytes_of(f, all, f->ranks + 1 + has_receive_type) / (double)f->ranks;
        return;
    }
    a->bytes = bytes_of(f, amount(f, 0), f->ranks + 2);
    a->root = rank_at(f, f->ranks + 1);
}

static void read_scatterv(fields *f, ct_action *a)
{
    total(f, 0);
    bool has_receive_type = f->count > f->ranks + 3;
    a->bytes = bytes_of(f, amount(f, f->ranks), f->ranks + 2 + has_receive_type);
    a->root = rank_at(f, f->ranks + 1);
}

/* An alltoallw is written with only its first types, but with its totals in bytes. */
static double alltoallv_bytes(fields *f, size_t total_index, size_t type_index)
{
    double elements = total(f, total_index + 1);
    bool has_both_types = f->count == 2 * f->ranks + 4;
    return has_both_types && f->at[total_index] > elements ? f->at[total_index]
                                                           : bytes_of(f, elements, type_index);
}

static void read_alltoallv(fields *f, ct_action *a)
{
    size_t types = 2 * f->ranks + 2;
    double sent = alltoallv_bytes(f, 0, types);
    double received = alltoallv_bytes(f, f->ranks + 1, types + (f->count > types + 1));
    a->bytes = fmax(sent, received) / (double)f->ranks;
}

static void read_reduce_scatter(fields *f, ct_action *a)
{
    a->bytes = bytes_of(f, total(f, 0), f->ranks + 1);
    a->flops = amount(f, f->ranks);
}

typedef struct {
    const char *name;
    ct_action action;
    void (*read)(fields *f, ct_action *a); /* NULL if its arguments play no part */
    size_t least, optional, per_rank;      /* arguments */
    int request_tag; /* of a collective's non-blocking form, whose name starts with a further i */
} form;

#define SENDS(...) {CT_DOES_SEND, __VA_ARGS__}, read_message, .least = 2, .optional = 2
#define RECEIVES(...) {CT_DOES_RECEIVE, __VA_ARGS__}, read_message, .least = 2, .optional = 2
#define ACCESSES(...) {CT_DOES_ACCESS, __VA_ARGS__}, read_access, .least = 3, .optional = 1
#define CALLS(name)                                       \
    {                                                     \
        CT_DOES_COLLECTIVE, .collective = COLLTUNE_##name \
    }
#define FENCE .action = {CT_DOES_COLLECTIVE, .collective = COLLTUNE_BARRIER, .is_fence = true}
#define UNPREDICTABLE(why) .action = {CT_DOES_UNPREDICTABLE, .obstacle = (why)}

static const char NO_REQUESTS[] = "SimGrid does not write which messages MPI_Startall starts; "
                                  "trace the program with MPI_Start for each request";
static const char NO_GROUP[] = "SimGrid does not write which ranks MPI_Win_post and MPI_Win_start "
                               "synchronize with; only fences and locks can be replayed";
static const char NO_STORAGE[] = "MPI-IO cannot be predicted, since no calibration times storage";

/* The commonest come first. */
static const form FORMS[] = {
    {"compute", {.kind = CT_DOES_WORK}, read_compute, .least = 1},
    {"isend", SENDS(.returns_at_once = true)},
    {"irecv", RECEIVES(.returns_at_once = true)},
    {"wait", {.kind = CT_DOES_WAIT}, read_request, .optional = 3},
    {"waitall", {.kind = CT_DOES_WAIT_ALL}, read_request_count, .optional = 1},
    {"send", SENDS(.returns_at_once = false)},
    {"recv", RECEIVES(.returns_at_once = false)},
    {"sendrecv", {.kind = CT_DOES_EXCHANGE}, read_exchange, .least = 4, .optional = 2},
    {"allreduce", CALLS(ALLREDUCE), read_reduction, 2, 1, 0, -4446},
    {"bcast", CALLS(BCAST), read_bcast, 1, 2, 0, -3335},
    {"barrier", CALLS(BARRIER), .request_tag = -779},
    {"reduce", CALLS(REDUCE), read_reduction, 2, 2, 0, -113},
    {"scan", CALLS(SCAN), read_reduction, 2, 1, 0, -889},
    {"exscan", CALLS(EXSCAN), read_reduction, 2, 1, 0, -889},
    {"gather", CALLS(GATHER), read_blocks, 2, 3, 0, -446},
    {"scatter", CALLS(SCATTER), read_blocks, 2, 3, 0, -224},
    {"allgather", CALLS(ALLGATHER), read_blocks, 2, 2, 0, -557},
    {"alltoall", CALLS(ALLTOALL), read_blocks, 2, 2, 0, -1113},
    {"gatherv", CALLS(GATHERV), read_gatherv, 1, 3, 1, -2224},
    {"scatterv", CALLS(SCATTERV), read_scatterv, 1, 3, 1, -335},
    {"allgatherv", CALLS(ALLGATHERV), read_gatherv, 1, 2, 1, -668},
    {"alltoallv", CALLS(ALLTOALLV), read_alltoallv, 2, 2, 2, ALLTOALLV_TAG},
    {"reducescatter", CALLS(REDUCE_SCATTER), read_reduce_scatter, 1, 1, 1, -890},
    {"test", {.kind = CT_DOES_TEST}, read_request, .optional = 3},
    {"testall", .action.kind = CT_DOES_TEST_UNNAMED},
    {"testany", .action.kind = CT_DOES_TEST_UNNAMED},
    {"testsome", .action.kind = CT_DOES_TEST_UNNAMED},
    {"waitany", .action.kind = CT_DOES_WAIT_ANY},
    {"ssend", SENDS(.synchronous = true)},
    {"issend", SENDS(.returns_at_once = true, .synchronous = true)},
    {"bsend", SENDS(.buffered = true)},
    {"ibsend", SENDS(.returns_at_once = true, .buffered = true)},
    {"start", {.returns_at_once = true}, read_start, .least = 3, .optional = 1},
    {"put", ACCESSES(.stores = true)},
    {"get", ACCESSES(.fetches = true)},
    {"accumulate", ACCESSES(.stores = true)},
    {"get_accumulate", ACCESSES(.fetches = true, .stores = true)},
    {"compare_and_swap", ACCESSES(.fetches = true, .stores = true)},
    {"rput", ACCESSES(.returns_at_once = true, .stores = true)},
    {"rget", ACCESSES(.returns_at_once = true, .fetches = true)},
    {"raccumulate", ACCESSES(.returns_at_once = true, .stores = true)},
    {"rget_accumulate", ACCESSES(.returns_at_once = true, .fetches = true, .stores = true)},
    {"win_fence", FENCE},
    {"win_free", FENCE},
    {"win_flush", .action.kind = CT_DOES_FLUSH},
    {"win_flush_all", .action.kind = CT_DOES_FLUSH},
    {"win_flush_local", .action.kind = CT_DOES_FLUSH},
    {"win_flush_local_all", .action.kind = CT_DOES_FLUSH},
    {"win_unlock", .action.kind = CT_DOES_FLUSH},
    {"win_unlock_all", .action.kind = CT_DOES_FLUSH},
    {"win_lock", .action.kind = CT_DOES_NOTHING},
    {"win_lock_all", .action.kind = CT_DOES_NOTHING},
    {"sleep", {.kind = CT_DOES_WORK}, read_sleep, .least = 1},
    {"init", .action.kind = CT_DOES_NOTHING},
    {"finalize", .action.kind = CT_DOES_NOTHING},
    {"comm_size", .action.kind = CT_DOES_NOTHING},
    {"comm_split", .action.kind = CT_DOES_NOTHING},
    {"comm_dup", .action.kind = CT_DOES_NOTHING},
    {"location", .action.kind = CT_DOES_NOTHING},
    {"startall", UNPREDICTABLE(NO_REQUESTS)},
    {"win_post", UNPREDICTABLE(NO_GROUP)},
    {"win_start", UNPREDICTABLE(NO_GROUP)},
    {"win_complete", UNPREDICTABLE(NO_GROUP)},
    {"win_wait", UNPREDICTABLE(NO_GROUP)},
    {"io", UNPREDICTABLE(NO_STORAGE)},
};

static const form *form_named(const char *name)
{
    for (const form *each = FORMS; each < FORMS + CT_LENGTH(FORMS); each++)
        if ((*name | ' ') == *each->name && strcasecmp(name, each->name) == 0)
            return each;
    return NULL;
}

/* Sets what the name alone says about the action. */
static const form *find_form(const char *name, ct_action *action)
{
    const form *found = form_named(name);
    if (found) {
        *action = found->action;
        return found;
    }
    found = (*name | ' ') == 'i' ? form_named(name + 1) : NULL;
    if (!found || !found->request_tag)
        return NULL;
    *action = found->action;
    action->returns_at_once = true;
    action->tag = found->request_tag;
    return found;
}

static char *skip_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* Nearly every field is a few digits, for which strtod is slow. */
static double read_number(char *text, char **end)
{
    double value = 0;
    for (*end = text; **end >= '0' && **end <= '9' && *end - text < MOST_PLAIN_DIGITS; ++*end)
        value = 10 * value + (**end - '0');
    return **end == ' ' || **end == '\0' ? value : strtod(text, end);
}

static colltune_status read_fields(ct_action_reader *reader, char *text, size_t *count,
                                   colltune_error *error)
{
    for (*count = 0; *text && *text != '#'; text = skip_blanks(text)) {
        char *start = text;
        double value = read_number(start, &text);
        if (!isfinite(value) || text == start ||
            (*text && *text != ' ' && *text != '\t' && *text != '#'))
            return BAD(error, "\"%.*s\" is not a number",
                       (int)fmin(40, (double)strcspn(start, " \t")), start);
        if (*count == reader->fields.count)
            CT_APPEND(reader->fields, 0);
        reader->fields.items[(*count)++] = value;
    }
    return COLLTUNE_OK;
}

/* SimGrid writes reduce_scatter_block as a reducescatter with a 0 for each element of a block. */
static bool read_reduce_scatter_block(fields *f, ct_action *a)
{
    size_t zeros = 0;
    while (zeros + 1 < f->count && f->at[zeros] == 0)
        zeros++;
    if (a->collective != COLLTUNE_REDUCE_SCATTER || zeros + 1 != f->count)
        return false;
    a->collective = COLLTUNE_REDUCE_SCATTER_BLOCK;
    a->bytes = bytes_of(f, (double)(zeros * f->ranks), zeros);
    return true;
}

static colltune_status read_action(ct_action_reader *reader, int rank, char *text,
                                   ct_action *action, colltune_error *error)
{
    char *rest = text + strcspn(text, " \t");
    char *arguments = skip_blanks(rest);
    *rest = '\0';
    const form *found = find_form(text, action);
    if (!found)
        return BAD(error, "unknown action \"%.40s\"", text);
    if (action->kind == CT_DOES_NOTHING && strcmp(found->name, "init") == 0)
        reader->usual_bytes = *arguments && *arguments != '#' ? DOUBLE_BYTES : 1;
    if (!found->read)
        return COLLTUNE_OK;
    fields f = {reader, .ranks = (size_t)ct_trace_ranks(reader->trace), .rank = rank,
                .error = error};
    CT_TRY(read_fields(reader, arguments, &f.count, error));
    f.at = reader->fields.items;
    size_t least = found->least + found->per_rank * f.ranks;
    if (read_reduce_scatter_block(&f, action))
        return f.status;
    if (f.count < least || f.count > least + found->optional)
        return BAD(error, "%s on %zu ranks takes from %zu to %zu arguments, not %zu%s", found->name,
                   f.ranks, least, least + found->optional, f.count,
                   found->per_rank && f.count < least ? ". " CT_ONLY_WORLD_COLLECTIVES : "");
    found->read(&f, action);
    if (f.status == COLLTUNE_OK && action->bytes > (double)CT_MAX_BYTES)
        return BAD(error, "a size above the limit of 1 TiB");
    return f.status;
}

colltune_status ct_actions_open(const char *path, int derived_bytes, ct_action_reader *reader,
                                colltune_error *error)
{
    *reader = (ct_action_reader){.derived_bytes = derived_bytes, .usual_bytes = 1};
    return ct_trace_open(path, &reader->trace, error);
}

void ct_actions_close(ct_action_reader *reader)
{
    ct_trace_close(reader->trace);
    free(reader->fields.items);
    *reader = (ct_action_reader){0};
}

colltune_status ct_actions_next(ct_action_reader *reader, int rank, ct_action *action,
                                colltune_error *error)
{
    char *text = NULL;
    size_t line = 0;
    CT_TRY(ct_trace_next_line(reader->trace, rank, &text, &line, error));
    if (!text) {
        *action = (ct_action){CT_DOES_END, .line = CT_LAST_LINE};
        return COLLTUNE_OK;
    }
    colltune_status status = read_action(reader, rank, text, action, error);
    action->line = line;
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s:%zu", ct_trace_file(reader->trace, rank), line);
    return status;
}
