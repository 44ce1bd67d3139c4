/* virtual-truth DIRECTORY MAX_BYTES SETTING...: holds a tuning against the machine's true times.
 *
 * For each target it prints JSON with sums over every size of the lattice: on the whole allocation,
 * on the other layouts of the grid, on layouts off it, and on more nodes than the allocation has.
 * Gains are sums of logarithms: what ships, the best there is, and on the whole allocation the best
 * that harms no other layout which the same rule would serve. */
#include "src/table/ruleset.h"
#include "src/table/write.h"
#include "tests/virtual/machine.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/placements.h"
#include "tuner/measure/grid.h"
#include "tuner/measure/live.h"

#include <math.h>

#define HARMFUL (-log(1.1))

enum { WHOLE, GRID, OFF_GRID, MORE_NODES, KINDS };

typedef struct {
    int calls, tuned, harmed;
    double shipped, best, safe_best;
} sums;

typedef struct {
    virtual_machine machine;
    const colltune_table *table;
    const ct_source *source;
    const ct_cluster *cluster;
    sums of[COLLTUNE_TARGET_COUNT][KINDS];
} scorer;

static double gain_of(const scorer *s, const colltune_call *call, const colltune_choice *choice)
{
    return log(virtual_time_s(&s->machine, call, &ct_default_decision.choice) /
               virtual_time_s(&s->machine, call, choice));
}

/* A rules file sees only the rank count, so its rule also serves jobs on more nodes. */
static bool harms_other_layouts(const scorer *s, colltune_call call, const colltune_choice *choice)
{
    int ranks = ct_layout_ranks(call.layout);
    for (int ppn = 1; ppn <= s->cluster->layout.ppn; ppn++) {
        call.layout = (colltune_layout){ranks / ppn, ppn};
        if (ranks % ppn == 0 && ranks / ppn <= CT_LARGEST_CLUSTER &&
            gain_of(s, &call, choice) < HARMFUL)
            return true;
    }
    return false;
}

/* The best of each call, and each candidate's sum over the calls if it harms none. */
typedef struct {
    double best_of_each;
    double *totals;
} oracle;

static void consult(oracle *o, const scorer *s, const ct_candidates *candidates,
                    colltune_target target, const colltune_call *call, bool safe)
{
    double best = 0;
    for (size_t i = 1; i < candidates->list.count; i++) {
        const ct_candidate *c = &candidates->list.items[i];
        if (!c->admitted || c->algorithm->target != target ||
            (target == COLLTUNE_TARGET_SELECTOR &&
             !ct_algorithm_applies(c->algorithm, &c->choice, call)))
            continue;
        double gain = gain_of(s, call, &c->choice);
        if (gain < HARMFUL || (safe && !candidates->sizings[target].sees_layout &&
                               harms_other_layouts(s, *call, &c->choice)))
            gain = -INFINITY;
        o->totals[i] += gain;
        best = fmax(best, gain);
    }
    o->best_of_each += best;
}

/* Where one rule must serve all sizes, the best is the best single choice. Frees the totals. */
static double best_of(oracle *o, const ct_candidates *candidates, colltune_target target)
{
    double best_single = 0;
    for (size_t i = 0; i < candidates->list.count; i++)
        best_single = fmax(best_single, o->totals[i]);
    free(o->totals);
    return candidates->sizings[target].one_rule ? best_single : o->best_of_each;
}

static void score(scorer *s, const ct_candidates *candidates, colltune_target target,
                  colltune_layout layout, sums *sum)
{
    oracle any = {.totals = ct_allocate(candidates->list.count, sizeof(double))};
    oracle safe = {.totals = ct_allocate(candidates->list.count, sizeof(double))};
    for (uint64_t bytes = 8, last = 1; bytes <= s->cluster->options->max_bytes;
         bytes = ct_size_after(bytes)) {
        colltune_call call = ct_call_snapped(candidates->collective, layout, bytes);
        if (call.bytes == last || !ct_call_fits(&call, s->cluster->memory_bytes) ||
            isinf(virtual_time_s(&s->machine, &call, &ct_default_decision.choice)))
            continue;
        last = call.bytes;
        const colltune_choice *chosen = &colltune_table_lookup(s->table, target, &call)->choice;
        double shipped = gain_of(s, &call, chosen);
        sum->calls++;
        sum->tuned += !ct_choice_is_default(chosen);
        sum->harmed += shipped < HARMFUL;
        sum->shipped += shipped;
        consult(&any, s, candidates, target, &call, false);
        if (sum == &s->of[target][WHOLE])
            consult(&safe, s, candidates, target, &call, true);
    }
    sum->best += best_of(&any, candidates, target);
    sum->safe_best += best_of(&safe, candidates, target);
}

static void score_collective(scorer *s, const ct_site *site, colltune_collective collective)
{
    colltune_layout all = s->cluster->layout;
    ct_candidates candidates = ct_candidates_make(site, collective, s->table->assumptions,
                                                  &s->source->choices[collective]);
    ct_layouts grid = ct_grid_layouts(all);
    for (size_t i = 0; ct_largest_campaign(&site->records, collective) && i < grid.count; i++) {
        colltune_layout on = grid.items[i];
        colltune_layout off =
            on.nodes > 1 ? (colltune_layout){on.nodes * 5 / 6, on.ppn * (i % 2 ? 3 : 4) / 4}
                         : (colltune_layout){1, on.ppn * 5 / 6};
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
            score(s, &candidates, target, on,
                  &s->of[target][ct_layout_compare(on, all) ? GRID : WHOLE]);
            if (ct_layout_ranks(off) > 1)
                score(s, &candidates, target, off, &s->of[target][OFF_GRID]);
            if (2 * on.nodes > all.nodes && on.ppn > 1)
                score(s, &candidates, target, (colltune_layout){2 * on.nodes, on.ppn / 2},
                      &s->of[target][MORE_NODES]);
        }
    }
    free(grid.items);
    ct_candidates_free(&candidates);
}

static void print(const scorer *s)
{
    static const char *const names[] = {"whole", "grid", "off_grid", "more_nodes"};
    for (int i = 0; i < COLLTUNE_TARGET_COUNT * KINDS; i++) {
        const sums *sum = &s->of[i / KINDS][i % KINDS];
        printf(
            "{\"target\": \"%s\", \"layouts\": \"%s\", \"calls\": %d, \"tuned\": %d, \"harmed\": %d, \"shipped\": %g, \"best\": %g, \"safe_best\": %g}\n",
            ct_target_names[i / KINDS], names[i % KINDS], sum->calls, sum->tuned, sum->harmed,
            sum->shipped, sum->best, sum->safe_best);
    }
}

int main(int argc, char **argv)
{
    colltune_error error = {"usage: virtual-truth DIRECTORY MAX_BYTES SETTING..."};
    ct_site site = {0};
    ct_options options = {0};
    colltune_table *table = NULL;
    if (argc < 3 ||
        ct_options_parse(3, (char *[]){"calibrate", "--max-bytes", argv[2], NULL}, CT_TAKES_SEARCH,
                         NULL, &options, &error) ||
        ct_site_open(argv[1], CT_READ, &site, &error) ||
        ct_table_load_from(argv[1], &table, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    static scorer s;
    s = (scorer){virtual_machine_of(argv), .table = table};
    static ct_cluster cluster;
    cluster = (ct_cluster){&options,
                           {.adapter = site.adapter},
                           .layout = {(int)s.machine.nodes, (int)s.machine.ppn},
                           .memory_bytes = VIRTUAL_MEMORY_BYTES};
    ct_source *source = ct_live_open(&cluster, NULL, &site);
    s.cluster = &cluster;
    s.source = source;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        score_collective(&s, &site, each);
    print(&s);
    ct_source_close(source);
    ct_site_close(&site);
    return 0;
}
