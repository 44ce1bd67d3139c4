#include "tests/unit/suite.h"
#include "tuner/decide/decide.h"
#include "tuner/plan/confirm.h"

#include <string.h>

enum { LARGEST = 65536 };

static double seconds_left;

/* Binomial is the fastest, until it collapses at the largest size. */
static ct_measurement truth(colltune_call call, colltune_choice choice)
{
    double factor = ct_choice_is_default(&choice)               ? 1
                    : strcmp(choice.algorithm, "binomial") != 0 ? 0.7
                    : call.bytes < LARGEST                      ? 0.4
                                                                : 2;
    return (ct_measurement){call, choice, factor * (3e-5 + 3e-9 * (double)call.bytes), 0.01};
}

static double weight(const ct_source *source, const colltune_call *call)
{
    (void)source, (void)call;
    return 2;
}

static bool offers(const ct_source *source, const colltune_call *call,
                   const ct_algorithm *algorithm, const colltune_choice *choice)
{
    (void)source, (void)call, (void)algorithm, (void)choice;
    return true;
}

static double price_s(const ct_source *source, const colltune_call *call, double time_s)
{
    (void)source, (void)call, (void)time_s;
    return 1;
}

static double left_s(const ct_source *source)
{
    (void)source;
    return seconds_left;
}

static colltune_status measure(ct_source *source, const ct_step *step, ct_records *results,
                               colltune_error *error)
{
    (void)source, (void)error;
    seconds_left--;
    CT_APPEND(results->measurements, truth(step->call, step->choices[0]));
    return COLLTUNE_OK;
}

START_TEST(an_untimed_winner_is_timed_if_there_is_time)
{
    static const char *const NAMES[] = {CT_DEFAULT, "binomial", "binary_tree"};
    static ct_source source = {.exact = true,
                               .weight = weight,
                               .offers = offers,
                               .price_s = price_s,
                               .left_s = left_s,
                               .measure = measure};
    static ct_records known;
    colltune_call call = {COLLTUNE_BCAST, {8, 1}, 0};
    CT_APPEND(source.choices[COLLTUNE_BCAST], ct_choice_named("binomial"));
    for (uint64_t bytes = 64; bytes <= LARGEST; bytes *= 4) {
        call.bytes = bytes;
        CT_APPEND(source.scope, call);
        for (size_t i = 0; i < CT_LENGTH(NAMES); i++)
            if (i != 1 || bytes < LARGEST)
                CT_APPEND(known.measurements, truth(call, ct_choice_named(NAMES[i])));
    }
    ct_site site;
    colltune_error error;
    ASSERT_OK(ct_site_open(NULL, CT_SCRATCH, &site, &error), error);
    ASSERT_OK(ct_site_begin_run(&site, &(ct_provenance){.source = "import", .mpi = "openmpi-4.1.4"},
                                &error),
              error);
    ASSERT_OK(ct_site_add(&site, &known, &error), error);
    ct_site_refresh(&site);

    seconds_left = _i ? 10 : 0.5;
    ASSERT_OK(ct_confirm(&site, &source, 0, INFINITY, &error), error);
    ck_assert_uint_eq(site.records.measurements.count, known.measurements.count + _i);
    ct_candidates candidates = ct_candidates_make(&site, COLLTUNE_BCAST, 0, NULL);
    ct_ruleset rules = ct_decide(&candidates, COLLTUNE_TARGET_LIBRARY, 0);
    ck_assert_str_eq(ct_ruleset_lookup(&rules, &call)->choice.algorithm, NAMES[1 + _i]);
    ct_ruleset_clear(&rules);
    ct_candidates_free(&candidates);
    ct_site_close(&site);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_untimed_winner_is_timed_if_there_is_time, 0, 2);
}
