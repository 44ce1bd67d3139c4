#include "models/replay/play.h"

#include "models/replay/event_queue.h"
#include "models/replay/matching.h"
#include "src/core/status.h"

#include <math.h>

/* A rank that is this many messages ahead of its partners lets them run first, which bounds the
 * memory. Its clock is not affected. */
enum { USUAL_LEAD = 512, MOST_TRANSFERS = 1 << 22, MOST_REQUESTS = 1 << 15 };

typedef enum { READY, WAITING, AHEAD, IN_COLLECTIVE, ENDED } activity;

typedef struct {
    activity doing;
    double clock_s;
    bool has_action; /* it is read, and waits for its turn */
    ct_transfer_state *requests, *last_request;
    int request_count;
    int awaited;
    int missing; /* transfers that must yet be matched before it goes on */
    int lead, most_lead;
} player;

typedef struct {
    const ct_action_source *source;
    const ct_replay_setup *setup;
    ct_playback *playback;
    int ranks;
    player *players;
    ct_action *actions;
    ct_event_queue events;
    ct_matching *matching;
    int arrived; /* at a collective, or at their end */
    bool has_null_peers;
    bool must_restart;
} play;

static void wake(play *p, int rank)
{
    p->players[rank].doing = READY;
    ct_event_queue_add(&p->events, (ct_turn){p->players[rank].clock_s, rank});
}

static void advance(player *who, double until_s, ct_account *account)
{
    account->time_s += fmax(0, until_s - who->clock_s);
    who->clock_s = fmax(who->clock_s, until_s);
}

static void drop_request(play *p, player *who, ct_transfer_state *before,
                         ct_transfer_state *transfer)
{
    *(before ? &before->next_owned : &who->requests) = transfer->next_owned;
    who->last_request = who->last_request == transfer ? before : who->last_request;
    who->request_count--;
    ct_matching_release(p->matching, transfer);
}

/* Ends a wait: for all awaited requests, or for the first of any to be done. */
static void collect(play *p, int rank)
{
    player *who = &p->players[rank];
    if (p->actions[rank].kind == CT_DOES_WAIT_ANY) {
        ct_transfer_state *first = who->requests;
        for (ct_transfer_state *each = who->requests; each; each = each->next_owned) {
            each->awaited = false;
            first = each->done_s < first->done_s ? each : first;
        }
        first->awaited = true;
        who->awaited = 1;
    }
    for (ct_transfer_state *before = NULL, *each = who->requests, *next; each && who->awaited > 0;
         each = next) {
        next = each->next_owned;
        if (each->awaited) {
            who->awaited--;
            advance(who, each->done_s, &p->playback->messages);
            drop_request(p, who, before, each);
        } else {
            before = each;
        }
    }
}

/* Has the rank run again when what it waits for is done, unless that time has come. */
static bool sleeps_on(play *p, int rank)
{
    player *who = &p->players[rank];
    bool for_any = p->actions[rank].kind == CT_DOES_WAIT_ANY;
    double until_s = for_any ? INFINITY : 0;
    int left = who->awaited;
    for (const ct_transfer_state *each = who->requests; each && left > 0; each = each->next_owned) {
        left -= each->awaited;
        if (each->awaited)
            until_s = for_any ? fmin(until_s, each->done_s) : fmax(until_s, each->done_s);
    }
    if (p->events.count == 0 || until_s <= p->events.turns[0].clock_s)
        return false;
    ct_event_queue_add(&p->events, (ct_turn){until_s, rank});
    return true;
}

static void await(player *who, ct_transfer_state *transfer)
{
    transfer->awaited = true;
    who->awaited++;
    who->missing += !isfinite(transfer->done_s);
}

static void tell_partner(play *p, const ct_transfer_state *partner)
{
    player *other = &p->players[partner->owner];
    other->lead--;
    if (other->doing == AHEAD && other->lead <= other->most_lead / 2)
        wake(p, partner->owner);
    if (!partner->eager && partner->awaited && other->missing > 0 && --other->missing == 0 &&
        other->doing == WAITING)
        wake(p, partner->owner);
}

/* A program whose test succeeded does not wait for that request, so it would pile up. */
static void forget_tested(play *p, player *who)
{
    for (ct_transfer_state *before = NULL, *each = who->requests, *next; each; each = next) {
        next = each->next_owned;
        if (each->tested && !each->awaited && isfinite(each->done_s))
            drop_request(p, who, before, each);
        else
            before = each;
    }
}

static void post(play *p, int rank, bool sends)
{
    player *who = &p->players[rank];
    ct_action action = p->actions[rank];
    /* A program that sends to MPI_PROC_NULL is taken to receive from it too. */
    p->must_restart |= sends && action.destination == CT_UNDEFINED_RANK && !p->has_null_peers;
    if (p->has_null_peers && action.source == CT_UNDEFINED_RANK && action.returns_at_once &&
        action.tag != CT_ANY_TAG)
        action.source = CT_NULL_RANK;
    double clock_s = who->clock_s;
    ct_transfer_state *partner = NULL;
    ct_transfer_state *transfer =
        ct_matching_post(p->matching, rank, &action, sends, &clock_s, &partner);
    advance(who, clock_s, &p->playback->messages);
    p->playback->messages.calls += sends && action.destination >= 0;
    who->lead += !transfer->matched;
    if (partner)
        tell_partner(p, partner);
    if (who->request_count >= USUAL_LEAD && ct_is_power_of_two(who->request_count))
        forget_tested(p, who);
    *(who->last_request ? &who->last_request->next_owned : &who->requests) = transfer;
    who->last_request = transfer;
    who->request_count++;
    if (!action.returns_at_once)
        await(who, transfer);
}

static bool is_same_peer(int a, int b)
{
    return a == b || (a < 0 && b < 0);
}

/* One that was tested may have been done with, so another of the same name comes first. */
static ct_transfer_state *named_request(const player *who, const ct_action *action)
{
    ct_transfer_state *tested = NULL;
    for (ct_transfer_state *each = who->requests; each; each = each->next_owned) {
        if (!is_same_peer(each->source, action->source) ||
            !is_same_peer(each->destination, action->destination) || each->tag != action->tag)
            continue;
        if (!each->tested)
            return each;
        tested = each;
    }
    return tested;
}

/* As in SimGrid, a wait for a request that is no longer there does nothing. */
static void communicate(play *p, int rank)
{
    player *who = &p->players[rank];
    const ct_action *action = &p->actions[rank];
    ct_action_kind kind = action->kind;
    if (kind == CT_DOES_RECEIVE || kind == CT_DOES_EXCHANGE)
        post(p, rank, false);
    if (kind == CT_DOES_SEND || kind == CT_DOES_EXCHANGE)
        post(p, rank, true);
    ct_transfer_state *named = kind == CT_DOES_WAIT || kind == CT_DOES_TEST
                                   ? named_request(who, action)
                               : kind == CT_DOES_WAIT_LAST ? who->last_request
                                                           : NULL;
    if (named && kind == CT_DOES_TEST)
        named->tested = true;
    else if (named)
        await(who, named);
    bool for_all = kind == CT_DOES_WAIT_ALL || kind == CT_DOES_WAIT_ANY;
    for (ct_transfer_state *each = who->requests; for_all && each; each = each->next_owned)
        await(who, each);
    if (kind == CT_DOES_WAIT_ANY)
        who->missing = who->missing > 0 && who->missing == who->request_count;
    if (who->missing > 0)
        who->doing = WAITING;
    else if (who->lead > who->most_lead)
        who->doing = AHEAD;
}

/* With short messages, a rank that only gives data need not wait for those that take it. */
static double leaving_s(const play *p, const ct_action *call, int rank, double last_s,
                        double root_s, double time_s)
{
    colltune_collective c = call->collective;
    bool spreads = ct_collectives[c].flow & CT_ROOT_SENDS;
    bool gathers = ct_collectives[c].flow & CT_ROOT_RECEIVES;
    if ((!spreads && !gathers) || call->bytes >= p->setup->eager_bytes ||
        (gathers && rank == call->root))
        return last_s + time_s;
    ct_message_cost cost =
        ct_message_cost_of(p->setup->common, 0, p->setup->ppn < p->ranks, call->bytes);
    double own_s = p->players[rank].clock_s;
    if (cost.whole_s == 0)
        return last_s + time_s;
    if (gathers)
        return own_s + fmin(time_s, cost.send_s);
    if (rank != call->root)
        return fmax(own_s + fmin(time_s, fmax(cost.receive_s, cost.link_s)), root_s + time_s);
    double messages = c == COLLTUNE_BCAST ? log2(p->ranks) : p->ranks - 1;
    return own_s + fmin(time_s, messages * fmax(cost.send_s, cost.link_s));
}

static void work(play *p, int rank)
{
    const ct_action *action = &p->actions[rank];
    player *who = &p->players[rank];
    advance(who, who->clock_s + action->flops / p->setup->flops_per_s + action->sleep_s,
            &p->playback->work);
}

/* Every rank has come to a collective, or to its end. */
static colltune_status meet(play *p, colltune_error *error)
{
    ct_action call;
    CT_TRY(p->source->agree(p->source->trace, p->actions, &call, error));
    if (call.kind == CT_DOES_END)
        return COLLTUNE_OK;
    ct_call_time predicted =
        p->setup->predict(p->setup->context, &call, p->actions, p->ranks, p->setup->with_table);
    ct_account *account = &p->playback->collectives[call.collective];
    account->calls++;
    account->predicted_s += predicted.time_s;
    account->uncertainty_s += predicted.time_s * predicted.uncertainty;
    p->playback->has_tuned_calls |= predicted.tuned;
    double root_s = p->players[call.root].clock_s;
    double last_s = 0;
    for (int rank = 0; rank < p->ranks; rank++)
        last_s = fmax(last_s, p->players[rank].clock_s);
    for (int rank = 0; rank < p->ranks; rank++) {
        advance(&p->players[rank], leaving_s(p, &call, rank, last_s, root_s, predicted.time_s),
                account);
        work(p, rank);
        wake(p, rank);
    }
    p->arrived = 0;
    return COLLTUNE_OK;
}

static colltune_status check_room(const play *p, int rank, colltune_error *error)
{
    const char *file = p->source->file(p->source->trace, rank);
    if (!ct_machine_knows(&p->setup->common->machine, CT_HOCKNEY))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s:%zu: the store has no point-to-point timings to predict this from", file,
                       p->actions[rank].line);
    if (ct_matching_count(p->matching) > MOST_TRANSFERS ||
        p->players[rank].request_count > MOST_REQUESTS)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s:%zu: more than the limit of %d sends and receives, or %d of one rank, "
                       "are unmatched or never waited for",
                       file, p->actions[rank].line, MOST_TRANSFERS, MOST_REQUESTS);
    return COLLTUNE_OK;
}

/* Runs the rank until it must wait, or would post a message before an earlier rank has. */
static colltune_status take_turn(play *p, int rank, colltune_error *error)
{
    player *who = &p->players[rank];
    ct_action *action = &p->actions[rank];
    while (who->doing == READY && !p->must_restart) {
        if (who->awaited > 0) {
            if (sleeps_on(p, rank))
                break;
            collect(p, rank);
        }
        if (!who->has_action) {
            CT_TRY(p->source->next(p->source->trace, rank, action, error));
            p->playback->lines += action->kind != CT_DOES_END;
        }
        bool posts = action->kind >= CT_DOES_SEND && action->kind <= CT_DOES_EXCHANGE;
        who->has_action = posts && p->events.count > 0 && p->events.turns[0].clock_s < who->clock_s;
        if (who->has_action) {
            wake(p, rank);
            break;
        }
        if (action->kind == CT_DOES_END || action->kind == CT_DOES_COLLECTIVE) {
            who->doing = action->kind == CT_DOES_END ? ENDED : IN_COLLECTIVE;
            return ++p->arrived == p->ranks ? meet(p, error) : COLLTUNE_OK;
        }
        if (posts)
            CT_TRY(check_room(p, rank, error));
        if (action->kind == CT_DOES_WORK)
            work(p, rank);
        else if (action->kind != CT_DOES_NOTHING)
            communicate(p, rank);
    }
    return COLLTUNE_OK;
}

/* When nothing else can run, the ranks that are ahead must get further ahead. */
static bool lengthen_leads(play *p)
{
    for (int rank = 0; rank < p->ranks; rank++) {
        if (p->players[rank].doing == AHEAD) {
            p->players[rank].most_lead *= 2;
            wake(p, rank);
        }
    }
    return p->events.count > 0;
}

static colltune_status check_all_matched(const play *p, colltune_error *error)
{
    const ct_transfer_state *receive = ct_matching_oldest(p->matching, false);
    const ct_transfer_state *transfer = receive ? receive : ct_matching_oldest(p->matching, true);
    /* What a rank is stuck on says more than what is merely open. */
    for (int rank = p->ranks; rank-- > 0;)
        for (const ct_transfer_state *each = p->players[rank].requests; each;
             each = each->next_owned)
            if (each->awaited && !isfinite(each->done_s) &&
                (!each->sends || !transfer || !transfer->awaited))
                transfer = each;
    if (!transfer)
        return COLLTUNE_OK;
    int peer = transfer->sends ? transfer->destination : transfer->source;
    char *whom = peer < 0 ? ct_format("any rank") : ct_format("rank %d", peer);
    ct_error_set(error, "%s:%zu: rank %d's %s %s is never matched%s",
                 p->source->file(p->source->trace, transfer->owner), transfer->line,
                 transfer->owner, transfer->sends ? "send to" : "receive from", whom,
                 transfer->sends && transfer->awaited
                     ? "; if the MPI would buffer it, raise --eager-limit"
                     : "");
    free(whom);
    return COLLTUNE_ERR_INPUT;
}

static colltune_status play_through(play *p, colltune_error *error)
{
    for (int rank = 0; rank < p->ranks; rank++) {
        p->players[rank] = (player){.most_lead = USUAL_LEAD};
        wake(p, rank);
    }
    while (!p->must_restart && (p->events.count > 0 || lengthen_leads(p)))
        CT_TRY(take_turn(p, ct_event_queue_take(&p->events).rank, error));
    if (p->must_restart)
        return COLLTUNE_OK;
    ct_playback *playback = p->playback;
    for (int rank = 0; rank < p->ranks; rank++)
        playback->end_s = fmax(playback->end_s, p->players[rank].clock_s);
    playback->work.time_s /= p->ranks;
    playback->messages.time_s /= p->ranks;
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        playback->collectives[each].time_s /= p->ranks;
    return check_all_matched(p, error);
}

colltune_status ct_play(const ct_action_source *source, const ct_replay_setup *setup,
                        ct_playback *playback, colltune_error *error)
{
    int ranks = source->ranks;
    play p = {source,
              setup,
              playback,
              ranks,
              ct_allocate((size_t)ranks, sizeof(player)),
              ct_allocate((size_t)ranks, sizeof(ct_action)),
              .events.turns = ct_allocate((size_t)ranks, sizeof(ct_turn))};
    colltune_status status = COLLTUNE_OK;
    do {
        p.has_null_peers = p.must_restart;
        p.must_restart = false;
        p.arrived = 0;
        p.events.count = 0;
        *playback = (ct_playback){0};
        source->rewind(source->trace);
        p.matching = ct_matching_make(setup->common, ranks, setup->ppn, setup->eager_bytes);
        status = play_through(&p, error);
        ct_matching_free(p.matching);
    } while (status == COLLTUNE_OK && p.must_restart);
    free(p.players);
    free(p.actions);
    free(p.events.turns);
    return status;
}
