#include "db/trace/lookahead.h"

#include <string.h>

/* A request that no wait has taken so far. */
typedef struct {
    ct_request_name name;
    size_t line;
    size_t batch_line; /* where the unbroken run of such actions began */
    int source;        /* CT_ANY_RANK for a persistent receive, until a wait or a test names it */
    bool source_was_named;
    size_t tested_line; /* the last test that names it, or 0 */
    size_t bound_line;  /* the first collective or the end of the first polling after it, or 0 */
    bool was_polled;
} request;

typedef struct {
    ct_lookahead *found;
    CT_LIST(request) open; /* by line */
    size_t polled_line;    /* the last unnamed test, if only work has followed it; otherwise 0 */
    size_t taken_unnamed;  /* since no request was open */
    ct_action_kind last_kind;
    size_t batch_line;
    size_t wait_all_line; /* of the last one */
} scan;

static bool answers_to(const request *r, ct_request_name name)
{
    name.source = r->source == CT_ANY_RANK ? r->name.source : name.source;
    return ct_request_names_match(r->name, name);
}

/* The newest comes first, since older ones of that name may have ended without a line. */
static request *find_named(scan *s, ct_request_name name)
{
    for (size_t i = s->open.count; i-- > 0;) {
        request *r = &s->open.items[i];
        if (!answers_to(r, name))
            continue;
        if (r->source == CT_ANY_RANK) {
            r->source = r->name.source = name.source;
            r->source_was_named = true;
        }
        return r;
    }
    return NULL;
}

/* A `due_line` other than 0 keeps earlier waits off the request. */
static void take(scan *s, request *r, size_t due_line)
{
    if (r->source_was_named || due_line)
        CT_APPEND(s->found->amendments, (ct_amendment){r->line, due_line, .source = r->source});
    s->open.count--;
    memmove(r, r + 1, (size_t)(s->open.items + s->open.count - r) * sizeof *r);
    s->taken_unnamed = s->open.count > 0 ? s->taken_unnamed : 0;
}

static void take_newest(scan *s, size_t count)
{
    for (; count > 0 && s->open.count > 0; count--) {
        s->taken_unnamed++;
        take(s, &s->open.items[s->open.count - 1], 0);
    }
}

static void take_named(scan *s, ct_request_name name, size_t line)
{
    request *r = find_named(s, name);
    if (r) {
        take(s, r, r->line < s->wait_all_line ? line : 0);
    } else if (s->taken_unnamed > 0) {
        /* An unnamed wait seemed to take this request, so it must have taken another. */
        s->taken_unnamed--;
        take(s, &s->open.items[s->open.count - 1], 0);
    }
}

static void bound_open(scan *s, size_t line, bool by_polling)
{
    for (size_t i = s->open.count; i-- > 0 && s->open.items[i].bound_line == 0;) {
        s->open.items[i].bound_line = line;
        s->open.items[i].was_polled = by_polling;
    }
}

static void follow(scan *s, const ct_action *action, int rank)
{
    ct_action_kind kind = action->kind;
    s->batch_line = kind == s->last_kind ? s->batch_line : action->line;
    s->last_kind = kind;
    if (s->polled_line && kind != CT_DOES_WORK && kind != CT_DOES_TEST_UNNAMED) {
        bound_open(s, s->polled_line, true);
        s->polled_line = 0;
    }
    if (kind == CT_DOES_END || (kind == CT_DOES_COLLECTIVE && !action->returns_at_once))
        bound_open(s, action->line, false);
    s->found->sends_to_null |= (kind == CT_DOES_SEND || kind == CT_DOES_EXCHANGE) &&
                               action->destination == CT_UNDEFINED_RANK;
    ct_request_name name = ct_request_name_of(action, rank);
    request *tested = kind == CT_DOES_TEST ? find_named(s, name) : NULL;
    if (action->returns_at_once)
        CT_APPEND(s->open, (request){name, action->line, s->batch_line,
                                     .source = kind == CT_DOES_RECEIVE ? action->source : rank});
    else if (tested)
        tested->tested_line = action->line;
    else if (kind == CT_DOES_TEST_UNNAMED)
        s->polled_line = action->line;
    else if (kind == CT_DOES_WAIT)
        take_named(s, name, action->line);
    else if (kind == CT_DOES_WAIT_LAST || kind == CT_DOES_WAIT_ANY)
        take_newest(s, 1);
    else if (kind == CT_DOES_WAIT_ALL)
        take_newest(s, (size_t)action->request_count);
    s->wait_all_line = kind == CT_DOES_WAIT_ALL ? action->line : s->wait_all_line;
}

static int order_ends(const request *left, const request *right)
{
    int order = CT_COMPARE(left->name.source, right->name.source);
    return order ? order : CT_COMPARE(left->name.destination, right->name.destination);
}

static int by_ends(const void *a, const void *b)
{
    int order = order_ends(a, b);
    return order ? order : CT_COMPARE(((const request *)a)->line, ((const request *)b)->line);
}

static int by_line(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_amendment *)a)->line, ((const ct_amendment *)b)->line);
}

/* A request's last test must be the one that succeeded. With no test at all, the program is taken
 * to wait before its next batch between the same ranks, as it does to use a buffer again. */
static void amend_unwaited(scan *s)
{
    CT_SORT(s->open, by_ends);
    size_t next_batch_line = CT_LAST_LINE;
    for (size_t i = s->open.count; i-- > 0;) {
        const request *r = &s->open.items[i];
        if (i + 1 == s->open.count || order_ends(r, r + 1) != 0)
            next_batch_line = CT_LAST_LINE;
        else if (r[1].batch_line != r->batch_line)
            next_batch_line = r[1].batch_line;
        size_t guess =
            r->was_polled || r->bound_line < next_batch_line ? r->bound_line : next_batch_line;
        CT_APPEND(s->found->amendments,
                  (ct_amendment){r->line, r->tested_line ? r->tested_line : guess, r->source,
                                 !r->tested_line});
    }
}

colltune_status ct_look_ahead(ct_action_reader *reader, int rank, ct_lookahead *found,
                              colltune_error *error)
{
    *found = (ct_lookahead){0};
    scan s = {.found = found};
    ct_action action = {.kind = CT_DOES_NOTHING};
    colltune_status status = COLLTUNE_OK;
    while (action.kind != CT_DOES_END &&
           (status = ct_actions_next(reader, rank, &action, error)) == COLLTUNE_OK)
        follow(&s, &action, rank);
    amend_unwaited(&s);
    CT_SORT(found->amendments, by_line);
    free(s.open.items);
    return status;
}
