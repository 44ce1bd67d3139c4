/* intervals DIRECTORY RECORDING: how many of the recording's times lie in the 90% intervals of the
 * directory's models. Only calls that a choice was not timed for count. It prints the hits and the
 * cases inside the measured layouts, and then beyond them. */
#include "db/import/exchange.h"
#include "src/core/file.h"
#include "src/core/lines.h"
#include "tuner/decide/coverage.h"

typedef struct {
    size_t hits, cases;
} tally;

static void count(const ct_site *site, colltune_collective collective, const ct_measurements *truth,
                  tally tallies[2])
{
    ct_candidates candidates = ct_candidates_make(site, collective, 0, NULL);
    ct_coverage coverage = ct_coverage_of(&candidates);
    for (const ct_measurement *m = truth->items; m < truth->items + truth->count; m++) {
        const ct_candidate *candidate = ct_candidates_find(&candidates, &m->choice);
        if (m->call.collective != collective || !candidate || candidate->timings == 0 ||
            ct_candidates_timings(&candidates, &m->choice, &m->call, NULL) > 0)
            continue;
        ct_estimate time = ct_candidates_predict(&candidates, candidate, &m->call);
        tally *own = &tallies[ct_coverage_extrapolates(&coverage, m->call.layout)];
        own->hits += fabs(log(m->time_s) - time.mean) <= ct_half_interval(time);
        own->cases++;
    }
    ct_coverage_free(&coverage);
    ct_candidates_free(&candidates);
}

static colltune_status run(char **paths, ct_site *site, ct_records *truth, colltune_error *error)
{
    CT_TRY(ct_site_open(paths[0], CT_READ, site, error));
    char *text = NULL;
    CT_TRY(ct_input_read(paths[1], CT_MAX_INPUT_BYTES, &text, error));
    colltune_status status = ct_read_measurement_csv(paths[1], text, truth, error);
    free(text);
    CT_TRY(status);
    tally tallies[2] = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        count(site, each, &truth->measurements, tallies);
    printf("%zu %zu %zu %zu\n", tallies[0].hits, tallies[0].cases, tallies[1].hits,
           tallies[1].cases);
    return COLLTUNE_OK;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: intervals DIRECTORY RECORDING\n", stderr);
        return 2;
    }
    ct_site site = {0};
    ct_records truth = {0};
    colltune_error error = {0};
    colltune_status status = run(argv + 1, &site, &truth, &error);
    if (status != COLLTUNE_OK)
        fprintf(stderr, "%s\n", error.message);
    ct_records_free(&truth);
    ct_site_close(&site);
    return status != COLLTUNE_OK;
}
