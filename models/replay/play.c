#include "models/replay/play.h"

#include "models/replay/meetings.h"
#include "models/replay/waits.h"
#include "src/core/status.h"

/* A rank that is this many messages ahead of its partners lets them run first, which bounds the
 * memory. Its clock is not affected. */
enum { USUAL_LEAD = 512, MOST_TRANSFERS = 1 << 22, MOST_REQUESTS = 1 << 15 };

static void tell_partner(ct_replay *replay, const ct_transfer_state *partner)
{
    ct_player *other = &replay->players[partner->owner];
    other->lead--;
    if (other->doing == CT_AHEAD && other->lead <= other->most_lead / 2)
        ct_player_wake(replay, other);
    if (!partner->eager)
        ct_wait_notify(replay, partner);
}

static void post(ct_replay *replay, ct_player *who, bool sends)
{
    double clock_s = who->clock_s;
    ct_transfer_state *partner = NULL;
    ct_transfer_state *transfer =
        ct_matching_post(replay->matching, who->rank, &who->action, sends, &clock_s, &partner);
    ct_player_advance(who, clock_s, &replay->playback->messages);
    replay->playback->messages.calls += sends && who->action.destination >= 0;
    who->lead += !transfer->matched;
    if (partner)
        tell_partner(replay, partner);
    ct_wait_own(who, transfer);
}

static void start_access(ct_replay *replay, ct_player *who)
{
    double clock_s = who->clock_s;
    double done_s = ct_matching_access(replay->matching, who->rank, &who->action, &clock_s);
    ct_player_advance(who, clock_s, &replay->playback->messages);
    replay->playback->messages.calls += who->action.destination >= 0;
    who->accesses_done_s = fmax(who->accesses_done_s, done_s);
    if (who->action.returns_at_once) {
        ct_transfer_state *request =
            ct_matching_make_request(replay->matching, who->rank, &who->action);
        request->done_s = done_s;
        ct_wait_own(who, request);
    }
}

static bool uses_links(const ct_action *action)
{
    return action->kind >= CT_DOES_SEND && action->kind <= CT_DOES_ACCESS;
}

static colltune_status refuse(const ct_replay *replay, const ct_player *who, const char *why,
                              colltune_error *error)
{
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s:%zu: %s",
                   replay->source->file(replay->source->trace, who->rank), who->action.line, why);
}

static colltune_status check_playable(const ct_replay *replay, const ct_player *who,
                                      colltune_error *error)
{
    if (who->action.kind == CT_DOES_UNPREDICTABLE)
        return refuse(replay, who, who->action.obstacle, error);
    if (!uses_links(&who->action) && !who->action.returns_at_once)
        return COLLTUNE_OK;
    if (uses_links(&who->action) && !ct_machine_knows(&replay->setup->common->machine, CT_HOCKNEY))
        return refuse(replay, who, "the store has no point-to-point timings to predict this from",
                      error);
    size_t open =
        ct_matching_count(replay->matching) + replay->meetings.count * (size_t)replay->ranks;
    if (open > MOST_TRANSFERS || who->request_count > MOST_REQUESTS)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s:%zu: more than the limit of %d requests, or %d of one rank, are open",
                       replay->source->file(replay->source->trace, who->rank), who->action.line,
                       MOST_TRANSFERS, MOST_REQUESTS);
    return COLLTUNE_OK;
}

/* A test costs nothing. One that ends a request is that request's due line. */
static colltune_status act(ct_replay *replay, ct_player *who, colltune_error *error)
{
    CT_TRY(check_playable(replay, who, error));
    ct_action_kind kind = who->action.kind;
    if (kind == CT_DOES_FLUSH || kind == CT_DOES_END || who->action.is_fence)
        ct_player_advance(who, who->accesses_done_s, &replay->playback->messages);
    if (kind == CT_DOES_COLLECTIVE || kind == CT_DOES_END)
        return ct_meeting_join(replay, who, error);
    if (kind == CT_DOES_WORK)
        ct_player_work(replay, who);
    if (kind == CT_DOES_RECEIVE || kind == CT_DOES_EXCHANGE)
        post(replay, who, false);
    if (kind == CT_DOES_SEND || kind == CT_DOES_EXCHANGE)
        post(replay, who, true);
    if (kind == CT_DOES_ACCESS)
        start_access(replay, who);
    if (kind >= CT_DOES_WAIT && kind <= CT_DOES_WAIT_ALL)
        ct_wait_begin(replay, who);
    if (who->wait.missing == 0 && who->lead > who->most_lead)
        who->doing = CT_AHEAD;
    return COLLTUNE_OK;
}

static bool has_due_requests(const ct_player *who)
{
    return who->action.kind == CT_DOES_END ? who->request_count > 0
                                           : who->due_line && who->due_line <= who->action.line;
}

/* Runs the rank until it must wait, or would use a link before an earlier rank has. */
static colltune_status take_turn(ct_replay *replay, ct_player *who, colltune_error *error)
{
    const ct_action *action = &who->action;
    while (who->doing == CT_READY) {
        if (who->wait.missing > 0) {
            who->doing = CT_WAITING;
            break;
        }
        if (who->wait.awaited > 0 && !ct_wait_finish(replay, who))
            break;
        who->wait = (ct_wait_state){0};
        if (!who->has_action) {
            CT_TRY(replay->source->next(replay->source->trace, who->rank, &who->action, error));
            replay->playback->lines += action->kind != CT_DOES_END;
            who->has_action = true;
        }
        if (has_due_requests(who)) {
            ct_wait_for_due(replay, who);
            continue;
        }
        if (uses_links(action) && replay->events.count > 0 &&
            replay->events.turns[0].clock_s < who->clock_s) {
            ct_player_wake(replay, who);
            break;
        }
        who->has_action = false;
        CT_TRY(act(replay, who, error));
        /* The last rank to join a blocking collective is queued again, like the others. */
        if (action->kind == CT_DOES_COLLECTIVE && !action->returns_at_once)
            break;
    }
    return COLLTUNE_OK;
}

/* When nothing else can run, the ranks that are ahead must get further ahead. */
static bool lengthen_leads(ct_replay *replay)
{
    for (ct_player *who = replay->players; who < replay->players + replay->ranks; who++) {
        if (who->doing == CT_AHEAD) {
            who->most_lead *= 2;
            ct_player_wake(replay, who);
        }
    }
    return replay->events.count > 0;
}

static colltune_status check_all_matched(const ct_replay *replay, colltune_error *error)
{
    const ct_transfer_state *receive = ct_matching_oldest(replay->matching, false);
    const ct_transfer_state *transfer =
        receive ? receive : ct_matching_oldest(replay->matching, true);
    /* What a rank is stuck on says more than what is merely open. */
    for (int rank = replay->ranks; rank-- > 0;)
        for (const ct_transfer_state *each = replay->players[rank].requests; each;
             each = each->next_owned)
            if (each->awaited && !each->matched &&
                (!each->sends || !transfer || !transfer->awaited))
                transfer = each;
    if (!transfer)
        return COLLTUNE_OK;
    int peer = transfer->sends ? transfer->destination : transfer->source;
    char *whom = peer < 0 ? ct_format("any rank") : ct_format("rank %d", peer);
    ct_error_set(error,
                 "%s:%zu: rank %d's %s %s is never matched%s. SimGrid writes no line for "
                 "MPI_Cancel, nor for an MPI_Sendrecv with MPI_PROC_NULL",
                 replay->source->file(replay->source->trace, transfer->owner), transfer->line,
                 transfer->owner, transfer->sends ? "send to" : "receive from", whom,
                 transfer->sends && transfer->awaited
                     ? "; if the MPI would buffer it, raise --eager-limit"
                     : "");
    free(whom);
    return COLLTUNE_ERR_INPUT;
}

static colltune_status play_through(ct_replay *replay, colltune_error *error)
{
    for (int rank = 0; rank < replay->ranks; rank++) {
        replay->players[rank] = (ct_player){rank, .most_lead = USUAL_LEAD};
        ct_player_wake(replay, &replay->players[rank]);
    }
    while (replay->events.count > 0 || lengthen_leads(replay) || ct_wait_give_way(replay)) {
        ct_player *earliest = &replay->players[ct_event_queue_take(&replay->events).rank];
        CT_TRY(take_turn(replay, earliest, error));
    }
    ct_playback *playback = replay->playback;
    playback->end_s = ct_matching_quiet_s(replay->matching);
    for (int rank = 0; rank < replay->ranks; rank++)
        playback->end_s = fmax(playback->end_s, replay->players[rank].clock_s);
    playback->work.time_s /= replay->ranks;
    playback->messages.time_s /= replay->ranks;
    playback->untunable.time_s /= replay->ranks;
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        playback->collectives[each].time_s /= replay->ranks;
    return check_all_matched(replay, error);
}

colltune_status ct_play(const ct_action_source *source, const ct_replay_setup *setup,
                        ct_playback *playback, colltune_error *error)
{
    int ranks = source->ranks;
    ct_replay replay = {
        source,
        setup,
        playback,
        ranks,
        ct_allocate((size_t)ranks, sizeof(ct_player)),
        .events.turns = ct_allocate((size_t)ranks, sizeof(ct_turn)),
        .matching = ct_matching_make(setup->common, ranks, setup->ppn, setup->eager_bytes),
    };
    *playback = (ct_playback){0};
    source->rewind(source->trace);
    colltune_status status = play_through(&replay, error);
    ct_meetings_free(&replay);
    ct_matching_free(replay.matching);
    free(replay.players);
    free(replay.events.turns);
    return status;
}
