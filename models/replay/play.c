#include "models/replay/play.h"

#include "models/replay/event_queue.h"
#include "models/replay/matching.h"
#include "src/core/status.h"

#include <math.h>

/* A rank that is this many messages ahead of its partners lets them run first, which bounds the
 * memory. Its clock is not affected. */
enum { USUAL_LEAD = 512, MOST_LETTERS = 1 << 22, MOST_REQUESTS = 1 << 15 };

typedef enum { READY, WAITING, AHEAD, IN_COLLECTIVE, ENDED } activity;

typedef struct {
    activity doing;
    double clock_s;
    bool has_action; /* it is read, and waits for its turn */
    ct_letter *requests, *last_request;
    int request_count;
    int awaited;
    int missing; /* letters that must yet be matched before it goes on */
    int lead, most_lead;
} player;

typedef struct {
    const ct_action_source *source;
    const ct_replay_setup *setup;
    ct_playback *playback;
    int ranks;
    player *players;
    ct_action *actions;
    ct_agenda agenda;
    ct_mail *mail;
    int arrived; /* at a collective, or at their end */
    bool has_null_peers;
    bool must_restart;
} play;

static void wake(play *p, int rank)
{
    p->players[rank].doing = READY;
    ct_agenda_add(&p->agenda, (ct_turn){p->players[rank].clock_s, rank});
}

static void advance(player *who, double until_s, ct_account *account)
{
    account->time_s += fmax(0, until_s - who->clock_s);
    who->clock_s = fmax(who->clock_s, until_s);
}

static void drop_request(play *p, player *who, ct_letter *before, ct_letter *letter)
{
    *(before ? &before->next_owned : &who->requests) = letter->next_owned;
    who->last_request = who->last_request == letter ? before : who->last_request;
    who->request_count--;
    ct_mail_release(p->mail, letter);
}

/* Ends a wait: for all awaited requests, or for the first of any to be done. */
static void collect(play *p, int rank)
{
    player *who = &p->players[rank];
    if (p->actions[rank].deed == CT_DOES_WAIT_ANY) {
        ct_letter *first = who->requests;
        for (ct_letter *each = who->requests; each; each = each->next_owned) {
            each->awaited = false;
            first = each->done_s < first->done_s ? each : first;
        }
        first->awaited = true;
        who->awaited = 1;
    }
    for (ct_letter *before = NULL, *each = who->requests, *next; each && who->awaited > 0;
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
    bool for_any = p->actions[rank].deed == CT_DOES_WAIT_ANY;
    double until_s = for_any ? INFINITY : 0;
    int left = who->awaited;
    for (const ct_letter *each = who->requests; each && left > 0; each = each->next_owned) {
        left -= each->awaited;
        if (each->awaited)
            until_s = for_any ? fmin(until_s, each->done_s) : fmax(until_s, each->done_s);
    }
    if (p->agenda.count == 0 || until_s <= p->agenda.turns[0].clock_s)
        return false;
    ct_agenda_add(&p->agenda, (ct_turn){until_s, rank});
    return true;
}

static void await(player *who, ct_letter *letter)
{
    letter->awaited = true;
    who->awaited++;
    who->missing += !isfinite(letter->done_s);
}

static void tell_partner(play *p, const ct_letter *partner)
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
    for (ct_letter *before = NULL, *each = who->requests, *next; each; each = next) {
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
    ct_letter *partner = NULL;
    ct_letter *letter = ct_mail_post(p->mail, rank, &action, sends, &clock_s, &partner);
    advance(who, clock_s, &p->playback->messages);
    p->playback->messages.calls += sends && action.destination >= 0;
    who->lead += !letter->matched;
    if (partner)
        tell_partner(p, partner);
    if (who->request_count >= USUAL_LEAD && ct_is_power_of_two(who->request_count))
        forget_tested(p, who);
    *(who->last_request ? &who->last_request->next_owned : &who->requests) = letter;
    who->last_request = letter;
    who->request_count++;
    if (!action.returns_at_once)
        await(who, letter);
}

static bool is_same_peer(int a, int b)
{
    return a == b || (a < 0 && b < 0);
}

/* One that was tested may have been done with, so another of the same name comes first. */
static ct_letter *named_request(const player *who, const ct_action *action)
{
    ct_letter *tested = NULL;
    for (ct_letter *each = who->requests; each; each = each->next_owned) {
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
    ct_deed deed = action->deed;
    if (deed == CT_DOES_RECEIVE || deed == CT_DOES_EXCHANGE)
        post(p, rank, false);
    if (deed == CT_DOES_SEND || deed == CT_DOES_EXCHANGE)
        post(p, rank, true);
    ct_letter *named = deed == CT_DOES_WAIT || deed == CT_DOES_TEST ? named_request(who, action)
                       : deed == CT_DOES_WAIT_LAST                  ? who->last_request
                                                                    : NULL;
    if (named && deed == CT_DOES_TEST)
        named->tested = true;
    else if (named)
        await(who, named);
    bool for_all = deed == CT_DOES_WAIT_ALL || deed == CT_DOES_WAIT_ANY;
    for (ct_letter *each = who->requests; for_all && each; each = each->next_owned)
        await(who, each);
    if (deed == CT_DOES_WAIT_ANY)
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
    ct_fare fare = ct_message_fare(p->setup->common, 0, p->setup->ppn < p->ranks, call->bytes);
    double own_s = p->players[rank].clock_s;
    if (fare.whole_s == 0)
        return last_s + time_s;
    if (gathers)
        return own_s + fmin(time_s, fare.send_s);
    if (rank != call->root)
        return fmax(own_s + fmin(time_s, fmax(fare.receive_s, fare.link_s)), root_s + time_s);
    double messages = c == COLLTUNE_BCAST ? log2(p->ranks) : p->ranks - 1;
    return own_s + fmin(time_s, messages * fmax(fare.send_s, fare.link_s));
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
    if (call.deed == CT_DOES_END)
        return COLLTUNE_OK;
    ct_quote quote =
        p->setup->predict(p->setup->context, &call, p->actions, p->ranks, p->setup->with_table);
    ct_account *account = &p->playback->collectives[call.collective];
    account->calls++;
    account->quoted_s += quote.time_s;
    account->doubt_s += quote.time_s * quote.doubt;
    p->playback->has_tuned_calls |= quote.tuned;
    double root_s = p->players[call.root].clock_s;
    double last_s = 0;
    for (int rank = 0; rank < p->ranks; rank++)
        last_s = fmax(last_s, p->players[rank].clock_s);
    for (int rank = 0; rank < p->ranks; rank++) {
        advance(&p->players[rank], leaving_s(p, &call, rank, last_s, root_s, quote.time_s),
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
    if (ct_mail_count(p->mail) > MOST_LETTERS || p->players[rank].request_count > MOST_REQUESTS)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s:%zu: more than the limit of %d sends and receives, or %d of one rank, "
                       "are unmatched or never waited for",
                       file, p->actions[rank].line, MOST_LETTERS, MOST_REQUESTS);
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
            p->playback->lines += action->deed != CT_DOES_END;
        }
        bool posts = action->deed >= CT_DOES_SEND && action->deed <= CT_DOES_EXCHANGE;
        who->has_action = posts && p->agenda.count > 0 && p->agenda.turns[0].clock_s < who->clock_s;
        if (who->has_action) {
            wake(p, rank);
            break;
        }
        if (action->deed == CT_DOES_END || action->deed == CT_DOES_COLLECTIVE) {
            who->doing = action->deed == CT_DOES_END ? ENDED : IN_COLLECTIVE;
            return ++p->arrived == p->ranks ? meet(p, error) : COLLTUNE_OK;
        }
        if (posts)
            CT_TRY(check_room(p, rank, error));
        if (action->deed == CT_DOES_WORK)
            work(p, rank);
        else if (action->deed != CT_DOES_NOTHING)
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
    return p->agenda.count > 0;
}

static colltune_status check_all_matched(const play *p, colltune_error *error)
{
    const ct_letter *receive = ct_mail_oldest(p->mail, false);
    const ct_letter *letter = receive ? receive : ct_mail_oldest(p->mail, true);
    /* What a rank is stuck on says more than what is merely open. */
    for (int rank = p->ranks; rank-- > 0;)
        for (const ct_letter *each = p->players[rank].requests; each; each = each->next_owned)
            if (each->awaited && !isfinite(each->done_s) &&
                (!each->sends || !letter || !letter->awaited))
                letter = each;
    if (!letter)
        return COLLTUNE_OK;
    int peer = letter->sends ? letter->destination : letter->source;
    char *whom = peer < 0 ? ct_format("any rank") : ct_format("rank %d", peer);
    ct_error_set(error, "%s:%zu: rank %d's %s %s is never matched%s",
                 p->source->file(p->source->trace, letter->owner), letter->line, letter->owner,
                 letter->sends ? "send to" : "receive from", whom,
                 letter->sends && letter->awaited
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
    while (!p->must_restart && (p->agenda.count > 0 || lengthen_leads(p)))
        CT_TRY(take_turn(p, ct_agenda_take(&p->agenda).rank, error));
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
              .agenda.turns = ct_allocate((size_t)ranks, sizeof(ct_turn))};
    colltune_status status = COLLTUNE_OK;
    do {
        p.has_null_peers = p.must_restart;
        p.must_restart = false;
        p.arrived = 0;
        p.agenda.count = 0;
        *playback = (ct_playback){0};
        source->rewind(source->trace);
        p.mail = ct_mail_make(setup->common, ranks, setup->ppn, setup->eager_bytes);
        status = play_through(&p, error);
        ct_mail_free(p.mail);
    } while (status == COLLTUNE_OK && p.must_restart);
    free(p.players);
    free(p.actions);
    free(p.agenda.turns);
    return status;
}
