/* Plays a trace against the models, with one clock for each rank. */
#ifndef CT_PLAY_H
#define CT_PLAY_H

#include "tuner/replay/tariff.h"

typedef struct {
    const ct_common *common;
    ct_tariff *tariff;
    int ppn;
    double flops_per_s;
    double eager_bytes;
    bool with_table;
} ct_stage;

/* Times are those of the average rank, and include waiting for the others. */
typedef struct {
    double calls;
    double time_s;
    double quoted_s; /* without that waiting */
    double doubt_s;  /* the sum of each call's */
} ct_account;

typedef struct {
    double end_s; /* of the last rank */
    double lines;
    bool has_tuned_calls;
    ct_account work, messages, collectives[CT_TRACED_COUNT];
} ct_playback;

/* Starts from the trace's first lines. Fails on a bad line, and on ranks that would wait forever.
 */
colltune_status ct_play(ct_action_reader *reader, const ct_stage *stage, ct_playback *playback,
                        colltune_error *error);

#endif
