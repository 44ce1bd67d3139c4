/* Point-to-point calls, and those on requests, whose time is a collective's if a request is. */
#include "src/profiler/handlers.h"
#include "src/profiler/pending.h"
#include "src/profiler/timeline.h"

/* Words of the calls that take a list of requests. */
enum { COUNT, LIST, OUTCOME, INDICES };

int ct_time_messages(const ct_intercepted *call, int variant)
{
    (void)variant;
    ct_timeline_enter(CT_IN_MESSAGES);
    int error = ct_pass_on(call);
    ct_timeline_leave(CT_IN_MESSAGES);
    return error;
}

static MPI_Request request_of(const ct_intercepted *call, int which, int index)
{
    return which == CT_KEPT ? ct_request_at(call, 0)
                            : ct_request_in(call, which == CT_ONE ? 0 : LIST, index);
}

/* The collectives among the call's requests that are `active`, or that are not, as a list. */
static ct_pending *take_collectives(const ct_intercepted *call, int which, bool active)
{
    ct_pending *taken = NULL;
    int count = which == CT_ONE || which == CT_KEPT ? 1 : ct_int_at(call, COUNT);
    for (int i = 0; i < count && ct_pending_exist(); i++) {
        MPI_Request request = request_of(call, which, i);
        ct_pending *pending = request == MPI_REQUEST_NULL ? NULL : ct_pending_take(request);
        if (pending && pending->active != active) {
            ct_pending_put_back(pending);
        } else if (pending) {
            pending->index = i;
            pending->next = taken;
            taken = pending;
        }
    }
    return taken;
}

static int length_of(const ct_pending *list)
{
    int length = 0;
    for (; list; list = list->next)
        length++;
    return length;
}

/* After a call on any or some of its requests has succeeded: the indices of those that ended. */
static const int *ended_indices(const ct_intercepted *call, int which, int *count)
{
    const int *outcome = call->words[OUTCOME];
    *count = *outcome == MPI_UNDEFINED ? 0 : which == CT_ANY ? 1 : *outcome;
    return which == CT_ANY ? outcome : call->words[INDICES];
}

/* A persistent request keeps its handle, so only a call that has succeeded can tell. */
static bool has_ended(const ct_intercepted *call, int which, bool tests, int error,
                      const ct_pending *pending)
{
    if (which == CT_KEPT)
        return false;
    if (!pending->persistent)
        return request_of(call, which, pending->index) == MPI_REQUEST_NULL;
    if (error != MPI_SUCCESS)
        return true;
    if (which == CT_ONE || which == CT_ALL)
        return !tests || *(const int *)call->words[which == CT_ONE ? 1 : OUTCOME];
    int count = 0;
    const int *indices = ended_indices(call, which, &count);
    for (int i = 0; i < count; i++)
        if (indices[i] == pending->index + (call->language == CT_FORTRAN))
            return true;
    return false;
}

static void settle(ct_pending *pending, double time_s, double end_s)
{
    pending->operation.time_s += time_s;
    if (!pending->active)
        ct_operation_book(&pending->operation, end_s);
    if (pending->active || pending->persistent)
        ct_pending_put_back(pending);
    else
        ct_pending_end(pending);
}

typedef struct {
    int error;
    ct_pending *taken;
    double start_s, end_s;
} passage;

/* Enters the timeline, as a collective if it takes any. */
static passage pass_on(const ct_intercepted *call, int which, bool active)
{
    passage p = {.start_s = ct_timeline_enter(CT_IN_MESSAGES)};
    p.taken = take_collectives(call, which, active);
    if (p.taken)
        ct_timeline_correct(CT_IN_MESSAGES, CT_IN_COLLECTIVE);
    p.error = ct_pass_on(call);
    p.end_s = p.taken ? ct_timeline_now_s() : 0;
    return p;
}

/* The time goes in equal parts to the collectives that ended. If nothing did, it goes to all. */
static int time_completion(const ct_intercepted *call, int which, bool tests)
{
    passage p = pass_on(call, which, true);
    int taken = length_of(p.taken);
    int ended = 0;
    for (ct_pending *each = p.taken; each; each = each->next) {
        each->active = !has_ended(call, which, tests, p.error, each);
        ended += !each->active;
    }
    int messages = 0;
    if (taken && !ended && p.error == MPI_SUCCESS && (which == CT_ANY || which == CT_SOME))
        ended_indices(call, which, &messages);
    if (messages)
        ct_timeline_correct(CT_IN_COLLECTIVE, CT_IN_MESSAGES);
    for (ct_pending *each = p.taken; each; each = p.taken) {
        p.taken = each->next;
        double part = ended ? (double)!each->active / ended : (double)!messages / taken;
        settle(each, part * (p.end_s - p.start_s), p.end_s);
    }
    ct_timeline_leave(taken && !messages ? CT_IN_COLLECTIVE : CT_IN_MESSAGES);
    return p.error;
}

int ct_time_wait(const ct_intercepted *call, int which)
{
    return time_completion(call, which, false);
}

int ct_time_test(const ct_intercepted *call, int which)
{
    return time_completion(call, which, true);
}

int ct_time_start(const ct_intercepted *call, int which)
{
    passage p = pass_on(call, which, false);
    int taken = length_of(p.taken);
    for (ct_pending *each = p.taken; each; each = p.taken) {
        p.taken = each->next;
        ct_operation_repeat(&each->operation);
        each->active = p.error == MPI_SUCCESS;
        settle(each, (p.end_s - p.start_s) / taken, p.end_s);
    }
    ct_timeline_leave(taken ? CT_IN_COLLECTIVE : CT_IN_MESSAGES);
    return p.error;
}

int ct_forget_request(const ct_intercepted *call, int which)
{
    ct_pending *pending = ct_pending_exist() ? ct_pending_take(request_of(call, which, 0)) : NULL;
    if (pending)
        ct_pending_end(pending);
    return ct_pass_on(call);
}
