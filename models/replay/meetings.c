#include "models/replay/meetings.h"

#include "models/replay/waits.h"
#include "src/core/status.h"

#include <string.h>

typedef struct {
    double clock_s;
    ct_transfer_state *request; /* NULL if the rank blocks */
} arrival;

struct ct_meeting {
    int joined;
    double last_s;
    ct_action *actions; /* by rank */
    arrival *arrivals;
};

static ct_meeting *make_meeting(int ranks)
{
    ct_meeting *m = ct_allocate(1, sizeof *m);
    m->actions = ct_allocate((size_t)ranks, sizeof *m->actions);
    m->arrivals = ct_allocate((size_t)ranks, sizeof *m->arrivals);
    return m;
}

static void free_meeting(ct_meeting *m)
{
    free(m->actions);
    free(m->arrivals);
    free(m);
}

void ct_meetings_free(ct_replay *replay)
{
    for (size_t i = 0; i < replay->meetings.count; i++)
        free_meeting(replay->meetings.items[i]);
    free(replay->meetings.items);
}

/* With short messages, a rank that only gives data need not wait for those that take it. */
static double leaving_s(const ct_replay *replay, const ct_meeting *m, const ct_action *call,
                        int rank, double time_s)
{
    const ct_replay_setup *setup = replay->setup;
    colltune_collective c = call->collective;
    bool spreads = ct_collectives[c].flow & CT_ROOT_SENDS;
    bool gathers = ct_collectives[c].flow & CT_ROOT_RECEIVES;
    if ((!spreads && !gathers) || call->bytes >= setup->eager_bytes ||
        (gathers && rank == call->root))
        return m->last_s + time_s;
    ct_message_cost cost =
        ct_message_cost_of(setup->common, 0, setup->ppn < replay->ranks, call->bytes);
    double own_s = m->arrivals[rank].clock_s;
    if (cost.whole_s == 0)
        return m->last_s + time_s;
    if (gathers)
        return own_s + fmin(time_s, cost.send_s);
    if (rank != call->root)
        return fmax(own_s + fmin(time_s, fmax(cost.receive_s, cost.link_s)),
                    m->arrivals[call->root].clock_s + time_s);
    double messages = c == COLLTUNE_BCAST ? log2(replay->ranks) : replay->ranks - 1;
    return own_s + fmin(time_s, messages * fmax(cost.send_s, cost.link_s));
}

/* Non-blocking collectives all need the same links, so they run one after the other. */
static void complete_requests(ct_replay *replay, const ct_meeting *m, const ct_action *call,
                              double time_s)
{
    double queued_s = fmax(0, replay->overlapped_until_s - m->last_s);
    replay->overlapped_until_s = m->last_s + queued_s + time_s;
    for (int rank = 0; rank < replay->ranks; rank++) {
        ct_transfer_state *request = m->arrivals[rank].request;
        request->done_s = leaving_s(replay, m, call, rank, queued_s + time_s) +
                          m->actions[rank].flops / replay->setup->flops_per_s;
        ct_wait_notify(replay, request);
    }
}

/* The collectives of a communicator share one set-up, in which all ranks take part. */
static void pay_set_up(ct_replay *replay, ct_meeting *m, double set_up_s)
{
    if (set_up_s <= replay->set_up_s)
        return;
    m->last_s += set_up_s - replay->set_up_s;
    replay->set_up_s = set_up_s;
    for (int rank = 0; rank < replay->ranks; rank++)
        m->arrivals[rank].clock_s = m->last_s;
}

static colltune_status hold(ct_replay *replay, ct_meeting *m, colltune_error *error)
{
    const ct_replay_setup *setup = replay->setup;
    ct_playback *playback = replay->playback;
    ct_action call;
    CT_TRY(replay->source->agree(replay->source->trace, m->actions, &call, error));
    if (call.kind == CT_DOES_END)
        return COLLTUNE_OK;
    bool tunable = ct_action_is_tunable(&call);
    ct_call_time predicted = setup->predict(setup->context, &call, m->actions, replay->ranks,
                                            tunable && setup->with_table);
    ct_account *account = tunable ? &playback->collectives[call.collective] : &playback->untunable;
    account->calls++;
    account->predicted_s += predicted.time_s;
    account->uncertainty_s += predicted.time_s * predicted.uncertainty;
    playback->has_tuned_calls |= tunable && predicted.tuned;
    if (call.returns_at_once) {
        complete_requests(replay, m, &call, predicted.time_s);
        return COLLTUNE_OK;
    }
    pay_set_up(replay, m, predicted.set_up_s);
    for (ct_player *who = replay->players; who < replay->players + replay->ranks; who++) {
        ct_player_advance(who, leaving_s(replay, m, &call, who->rank, predicted.time_s), account);
        ct_player_work(replay, who);
        ct_player_wake(replay, who);
    }
    return COLLTUNE_OK;
}

colltune_status ct_meeting_join(ct_replay *replay, ct_player *who, colltune_error *error)
{
    size_t index = who->collectives_joined++ - replay->collectives_held;
    if (index == replay->meetings.count)
        CT_APPEND(replay->meetings, make_meeting(replay->ranks));
    ct_meeting *m = replay->meetings.items[index];
    ct_transfer_state *request = NULL;
    if (who->action.returns_at_once) {
        request = ct_matching_make_request(replay->matching, who->rank, &who->action);
        ct_wait_own(who, request);
    } else {
        who->doing = who->action.kind == CT_DOES_END ? CT_ENDED_TRACE : CT_IN_COLLECTIVE;
    }
    m->actions[who->rank] = who->action;
    m->arrivals[who->rank] = (arrival){who->clock_s, request};
    m->last_s = fmax(m->last_s, who->clock_s);
    if (++m->joined < replay->ranks)
        return COLLTUNE_OK;
    replay->collectives_held++;
    memmove(replay->meetings.items, replay->meetings.items + 1,
            --replay->meetings.count * CT_ITEM_SIZE(replay->meetings.items));
    colltune_status status = hold(replay, m, error);
    free_meeting(m);
    return status;
}
