#include "models/replay/waits.h"

static void await(ct_player *who, ct_transfer_state *request)
{
    request->awaited = true;
    who->wait.awaited++;
    who->wait.missing += !isfinite(request->done_s);
}

static void note_due_line(ct_player *who, const ct_transfer_state *request)
{
    if (request->due_line && (!who->due_line || request->due_line < who->due_line))
        who->due_line = request->due_line;
}

void ct_wait_own(ct_player *who, ct_transfer_state *request)
{
    *(who->last_request ? &who->last_request->next_owned : &who->requests) = request;
    who->last_request = request;
    who->request_count++;
    note_due_line(who, request);
    if (!who->action.returns_at_once)
        await(who, request);
}

static void drop(ct_replay *replay, ct_player *who, ct_transfer_state *before,
                 ct_transfer_state *request)
{
    *(before ? &before->next_owned : &who->requests) = request->next_owned;
    who->last_request = who->last_request == request ? before : who->last_request;
    who->request_count--;
    ct_matching_release(replay->matching, request);
}

static void count_guesses(ct_guesses *guesses, int rank, size_t line, int count)
{
    if (guesses->count == 0)
        *guesses = (ct_guesses){0, rank, line};
    guesses->count += count;
}

/* As in SimGrid, a wait for a request that is no longer there does nothing. */
static void await_one(ct_player *who)
{
    bool by_name = who->action.kind == CT_DOES_WAIT;
    ct_request_name name = ct_request_name_of(&who->action, who->rank);
    ct_transfer_state *found = NULL;
    for (ct_transfer_state *each = who->requests; each && !(found && by_name);
         each = each->next_owned)
        if (!each->due_line && (!by_name || ct_request_names_match(each->name, name)))
            found = each;
    if (found)
        await(who, found);
}

void ct_wait_begin(ct_replay *replay, ct_player *who)
{
    const ct_action *action = &who->action;
    ct_wait_state *wait = &who->wait;
    if (action->kind == CT_DOES_WAIT || action->kind == CT_DOES_WAIT_LAST) {
        await_one(who);
        return;
    }
    wait->for_any = action->kind == CT_DOES_WAIT_ANY;
    if (!wait->for_any && action->request_count == 0)
        return;
    for (ct_transfer_state *each = who->requests; each; each = each->next_owned)
        if (!each->due_line)
            await(who, each);
    if (wait->for_any) {
        wait->missing = wait->missing > 0 && wait->missing == wait->awaited;
    } else if (wait->awaited > action->request_count) {
        wait->optional = wait->awaited - action->request_count;
        count_guesses(&replay->playback->guesses, who->rank, action->line, wait->optional);
    }
}

void ct_wait_for_due(ct_replay *replay, ct_player *who)
{
    bool ends = who->action.kind == CT_DOES_END;
    who->due_line = 0;
    for (ct_transfer_state *each = who->requests; each; each = each->next_owned) {
        if (!ends && (!each->due_line || each->due_line > who->action.line)) {
            note_due_line(who, each);
            continue;
        }
        await(who, each);
        who->wait.optional += !ends;
        if (each->due_is_guess)
            count_guesses(&replay->playback->guesses, who->rank, each->line, 1);
    }
}

void ct_wait_notify(ct_replay *replay, const ct_transfer_state *request)
{
    ct_player *owner = &replay->players[request->owner];
    if (request->awaited && owner->wait.missing > 0 && --owner->wait.missing == 0 &&
        owner->doing == CT_WAITING)
        ct_player_wake(replay, owner);
}

/* The awaited request that decides when the wait ends. */
static const ct_transfer_state *deciding_request(const ct_player *who)
{
    const ct_transfer_state *found = NULL;
    int left = who->wait.awaited;
    for (const ct_transfer_state *each = who->requests; each && left > 0; each = each->next_owned) {
        left -= each->awaited;
        if (each->awaited && (!found || (who->wait.for_any ? each->done_s < found->done_s
                                                           : each->done_s > found->done_s)))
            found = each;
    }
    return found;
}

bool ct_wait_finish(ct_replay *replay, ct_player *who)
{
    const ct_transfer_state *deciding = deciding_request(who);
    if (deciding && replay->events.count > 0 &&
        deciding->done_s > replay->events.turns[0].clock_s) {
        ct_event_queue_add(&replay->events, (ct_turn){deciding->done_s, who->rank});
        return false;
    }
    ct_playback *playback = replay->playback;
    if (deciding)
        ct_player_advance(who, deciding->done_s,
                          deciding->is_collective ? &playback->untunable : &playback->messages);
    for (ct_transfer_state *before = NULL, *each = who->requests, *next;
         each && who->wait.awaited > 0; each = next) {
        next = each->next_owned;
        bool ends = each->awaited && (!who->wait.for_any || each == deciding);
        who->wait.awaited -= each->awaited;
        each->awaited = false;
        if (ends)
            drop(replay, who, before, each);
        else
            before = each;
    }
    who->wait = (ct_wait_state){0};
    return true;
}

bool ct_wait_give_way(ct_replay *replay)
{
    ct_player *who = NULL;
    for (ct_player *each = replay->players; each < replay->players + replay->ranks; each++)
        if (each->doing == CT_WAITING && each->wait.missing <= each->wait.optional &&
            (!who || each->clock_s < who->clock_s))
            who = each;
    if (!who)
        return false;
    for (ct_transfer_state *before = NULL, *each = who->requests, *next; each; each = next) {
        next = each->next_owned;
        bool is_missed = each->awaited && !isfinite(each->done_s);
        each->awaited &= !is_missed;
        who->wait.awaited -= is_missed;
        /* No later wait would take it. A collective's meeting still has to set its time. */
        if (is_missed && each->due_line && !each->is_collective) {
            drop(replay, who, before, each);
            continue;
        }
        if (is_missed && each->due_line)
            each->due_line = CT_LAST_LINE;
        before = each;
    }
    who->wait.missing = who->wait.optional = 0;
    ct_player_wake(replay, who);
    return true;
}
