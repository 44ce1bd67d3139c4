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
        if (getenv("RAW") && m->call.collective == collective && candidate != candidates.list.items) { ct_terms t = ct_terms_of(&site->common, candidate->algorithm, &m->choice, &m->call); double own[CT_TERM_COUNT]={0}; fprintf(stderr, "%s %s %d %d %d %.3f %.3f\n", ct_collectives[collective].name, m->choice.algorithm, m->call.layout.nodes, m->call.layout.ppn, (int)m->call.bytes, log(m->time_s) - ct_rates_apply(&site->common.rates, own, &t), fabs(log(m->time_s/ct_model_formula_s(candidates.model, candidate->algorithm,&m->choice,&m->call)))); }
        if (m->call.collective != collective || !candidate || candidate->timings == 0 ||
            ct_candidates_timings(&candidates, &m->choice, &m->call, NULL) > 0)
            continue;
        ct_estimate time = ct_candidates_predict(&candidates, candidate, &m->call);
        tally *own = &tallies[ct_coverage_extrapolates(&coverage, m->call.layout)];
        own->hits += fabs(log(m->time_s) - time.mean) <= ct_half_interval(time);
        own->cases++;
        if (getenv("DUMP")) fprintf(stderr, "%s %s %d %d %d %.3f %.3f\n", ct_collectives[collective].name, m->choice.algorithm, m->call.layout.nodes, m->call.layout.ppn, (int)m->call.bytes, log(m->time_s) - time.mean, sqrt(time.variance));
    }
    if (getenv("PURE")) { ct_forecast f={0}; for (const ct_measurement *m = truth->items; m < truth->items + truth->count; m++) { if (m->call.collective != collective || !ct_choice_is_default(&m->choice)) continue;
        ct_candidates_forecast(&candidates,&m->call,&f); size_t b=0; double least=0; ct_contrast bc={0};
        for (size_t c=1;c<candidates.list.count;c++) { ct_candidate *k=&candidates.list.items[c]; if (ct_candidates_lacks(&candidates,&k->choice,&m->call)||!ct_candidates_can_run(&candidates,k,&m->call)) continue; ct_contrast x=ct_contrast_of(&f,f.times[c]); if (ct_loss(&x)<least) {least=ct_loss(&x);b=c;bc=x;} }
        fprintf(stderr,"%s %d %d %d %s %.3f %.2f\n",ct_collectives[collective].name,m->call.layout.nodes,m->call.layout.ppn,(int)m->call.bytes,candidates.list.items[b].choice.algorithm,bc.change.mean,bc.chance_of_harm); } }
    ct_coverage_free(&coverage);
    ct_candidates_free(&candidates);
    if (getenv("DUMP") && collective == 0) { for (int k=0;k<2;k++) { for (int s=0;s<CT_SCALE_COUNT;s++) fprintf(stderr, "%s%.3f", s?" ":"# ", s<CT_REACHES?sqrt(site->common.kernels[k].scales[s]):site->common.kernels[k].scales[s]); fputc('\n',stderr);} fprintf(stderr,"#"); for (int s=0;s<CT_FAMILY_COUNT;s++) fprintf(stderr," %.3f",sqrt(site->common.rates.variances[s])); fprintf(stderr," |"); for (int s=0;s<CT_FIRST_STEP;s++) fprintf(stderr," %.2f",site->common.rates.parameters[s]); fputc('\n',stderr); for (int c=0;c<9;c++) { if (c%3==2) continue; fprintf(stderr,"#"); double sum=0; for (int s=(int)site->common.rates.from[c/3];s<site->common.rates.to[c/3];s++) fprintf(stderr," %d:%.2f",s+1,sum+=site->common.rates.parameters[CT_FIRST_STEP+c*CT_STEPS+s]); fputc('\n',stderr);} }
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
