/* Plays a trace against the models, with one clock for each rank. */
#ifndef CT_PLAY_H
#define CT_PLAY_H

#include "models/replay/action.h"
#include "models/replay/message_cost.h"

typedef struct {
    double time_s;
    double uncertainty; /* its standard deviation in log time */
    bool tuned;         /* the table leaves the default for this call */
    double set_up_s;    /* that it adds if it is the first call of its communicator */
} ct_call_time;

/* A collective's time from a common start, with or without the table. `actions` has every rank's.
 */
typedef ct_call_time ct_call_predictor(void *context, const ct_action *call,
                                       const ct_action *actions, int ranks, bool with_table);

typedef struct {
    const ct_common *common;
    ct_call_predictor *predict;
    void *context;
    int ppn;
    double flops_per_s;
    double eager_bytes;
    bool with_table;
} ct_replay_setup;

/* Times are those of the average rank, and include waiting for the others. */
typedef struct {
    double calls;
    double time_s;
    double predicted_s;   /* without that waiting */
    double uncertainty_s; /* the sum of each call's */
} ct_account;

/* Requests of which the trace does not say where they end. */
typedef struct {
    double count;
    int first_rank;
    size_t first_line;
} ct_guesses;

typedef struct {
    double end_s; /* of the last rank */
    double lines;
    bool has_tuned_calls;
    ct_account work, messages, collectives[COLLTUNE_COLLECTIVE_COUNT];
    ct_account untunable; /* non-blocking collectives, and fences */
    ct_guesses guesses;
} ct_playback;

/* Starts from the trace's first lines. Fails on a bad line, and on ranks that would wait forever.
 */
colltune_status ct_play(const ct_action_source *source, const ct_replay_setup *setup,
                        ct_playback *playback, colltune_error *error);

#endif
