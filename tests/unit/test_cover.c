#include "probes/intelmpi/names.h"
#include "src/table/ruleset.h"
#include "tests/unit/suite.h"
#include "tuner/decide/cover.h"
#include "tuner/mpi/intelmpi/adjust.h"

#include <math.h>

enum { PRESETS = 3, RANK_COUNTS = 3, SIZES = 4 };

/* How many times as fast as the default each preset is. */
static double speeds[PRESETS][RANK_COUNTS][SIZES];
static ct_site site;
static ct_ruleset rules;

static colltune_call call_at(int ranks, int size)
{
    return (colltune_call){COLLTUNE_BCAST, {1, 2 + ranks}, UINT64_C(64) << 2 * size};
}

static colltune_choice preset(int index)
{
    colltune_choice choice = {0};
    snprintf(choice.algorithm, sizeof choice.algorithm, CT_INTELMPI_PRESET "%d", index + 1);
    return choice;
}

static void set_speeds(double (*speed_of)(int index, int ranks, int size))
{
    for (int i = 0; i < PRESETS * RANK_COUNTS * SIZES; i++) {
        int index = i / SIZES / RANK_COUNTS;
        int ranks = i / SIZES % RANK_COUNTS;
        speeds[index][ranks][i % SIZES] = speed_of(index, ranks, i % SIZES);
    }
}

static ct_records races_of(int count)
{
    ct_records records = {0};
    ct_facts_add(&records.facts, CT_FACT_PRESETS, "at launch");
    for (int i = 0; i < RANK_COUNTS * SIZES; i++) {
        colltune_call call = call_at(i / SIZES, i % SIZES);
        double time_s = 1e-5 + 1e-9 * (double)call.bytes;
        CT_APPEND(records.measurements,
                  (ct_measurement){call, ct_choice_named(CT_DEFAULT), time_s, 0.01});
        for (int index = 0; index < PRESETS; index++) {
            double tuned_s = time_s / speeds[index][i / SIZES][i % SIZES];
            CT_APPEND(records.measurements, (ct_measurement){call, preset(index), tuned_s, 0.01});
            for (int race = 0; race < count; race++)
                CT_APPEND(records.pairs,
                          (ct_pair){call, preset(index), 1, time_s, .tuned_s = tuned_s});
        }
    }
    return records;
}

/* Gives the variable's line, or "". The caller frees it. */
static char *proved_by(int races)
{
    colltune_error error;
    ct_records records = races_of(races);
    ASSERT_OK(ct_site_open(NULL, CT_SCRATCH, &site, &error), error);
    ASSERT_OK(ct_records_name_mpi(&site.records, "intelmpi-2021.17", &error), error);
    ct_records_append(&site.records, &records);
    ct_site_refresh(&site);
    ct_candidates candidates = ct_candidates_make(&site, COLLTUNE_BCAST, CT_ALL_ASSUMPTIONS, NULL);
    ct_cover cover = ct_cover_of(&candidates);
    ct_ruleset_clear(&rules);
    rules = ct_cover_rules(&cover, CT_COVER_PROVED);
    char *line = NULL;
    FILE *out = ct_text_stream(&line);
    if (rules.block_count > 0)
        ASSERT_OK(ct_write_adjust(out, COLLTUNE_BCAST, &rules, &site.catalog, &error), error);
    fclose(out);
    ct_cover_free(&cover);
    ct_candidates_free(&candidates);
    ct_records_free(&records);
    ct_site_close(&site);
    return line;
}

static void expect(double (*speed_of)(int index, int ranks, int size), int races, const char *line)
{
    set_speeds(speed_of);
    char *written = proved_by(races);
    ck_assert_str_eq(written, line);
    free(written);
}

static double by_size(int index, int ranks, int size)
{
    (void)ranks;
    return index == 0 && size < 2 ? 1 : index == 2 && size >= 2 ? 2 : 0.5;
}

static double by_ranks(int index, int ranks, int size)
{
    (void)size;
    return index == (ranks > 0) ? 2 : 0.5;
}

static double with_one_loss(int index, int ranks, int size)
{
    (void)index;
    return ranks == 1 && size == 1 ? 0.8 : 3;
}

START_TEST(ranges_leave_no_gap_and_go_along_one_axis)
{
    expect(by_size, CT_MOST_RACES, "I_MPI_ADJUST_BCAST=1:0-512;3:513-2147483647;0\n");
    expect(by_ranks, CT_MOST_RACES,
           "I_MPI_ADJUST_BCAST=1:0-2147483647@1-2;2:0-2147483647@3-16777216\n");
}
END_TEST

START_TEST(one_harmed_call_or_too_few_races_leave_the_collective_alone)
{
    expect(with_one_loss, CT_MOST_RACES, "");
    expect(by_ranks, CT_LEAST_RACES - 1, "");
}
END_TEST

static double at_random(int index, int ranks, int size)
{
    (void)index;
    (void)ranks;
    (void)size;
    return ct_random(0, 7) ? 1 + ct_random_share() : 0.9;
}

START_TEST(no_call_is_left_out_or_harmed)
{
    int covered = 0;
    for (int seed = 0; seed < 10; seed++) {
        ct_seed(seed);
        set_speeds(at_random);
        free(proved_by(CT_MOST_RACES));
        covered += rules.block_count > 0;
        for (int i = 0; rules.block_count > 0 && i < RANK_COUNTS * SIZES; i++) {
            colltune_call call = call_at(i / SIZES, i % SIZES);
            const colltune_choice *choice = &ct_ruleset_lookup(&rules, &call)->choice;
            ck_assert(!ct_choice_is_default(choice));
            int index = choice->algorithm[strlen(CT_INTELMPI_PRESET)] - '1';
            ck_assert_double_ge(speeds[index][i / SIZES][i % SIZES], 1);
        }
    }
    ck_assert_int_ge(covered, 5);
}
END_TEST

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, ranges_leave_no_gap_and_go_along_one_axis);
    tcase_add_test(tests, one_harmed_call_or_too_few_races_leave_the_collective_alone);
    tcase_add_test(tests, no_call_is_left_out_or_harmed);
}
