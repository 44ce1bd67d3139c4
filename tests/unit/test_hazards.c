#include "src/table/ruleset.h"
#include "tests/unit/suite.h"
#include "tuner/decide/admission.h"

static ct_catalog catalog_for(const char *mpi)
{
    ct_records records = {0};
    snprintf(records.mpi, sizeof records.mpi, "%s", mpi);
    return ct_catalog_of(ct_adapter_for_mpi(mpi), &records);
}

static bool fails(const char *mpi, colltune_collective collective, const char *name, unsigned trial)
{
    ct_catalog catalog = catalog_for(mpi);
    bool failed = ct_catalog_find(&catalog, collective, name)->hazards & trial;
    free(catalog.items);
    return failed;
}

START_TEST(a_release_has_the_hazards_of_the_surveys_on_either_side)
{
    const struct {
        const char *mpi;
        bool bruck, sparbit;
    } releases[] = {{"openmpi-4.1.1", true, false},  {"openmpi-4.1.4", true, false},
                    {"openmpi-4.1.10", true, true},  {"openmpi-5.0.9", true, true},
                    {"openmpi-5.0.11", false, true}, {"openmpi-6.0.0", false, true}};
    for (size_t i = 0; i < CT_LENGTH(releases); i++) {
        const char *mpi = releases[i].mpi;
        ck_assert_int_eq(fails(mpi, COLLTUNE_ALLTOALL, "modified_bruck", CT_FAILS_SIDES_DIFFER),
                         releases[i].bruck);
        ck_assert_int_eq(fails(mpi, COLLTUNE_ALLGATHER, "sparbit", CT_FAILS_SIDES_DIFFER),
                         releases[i].sparbit);
    }
    ck_assert(fails("mpich-4.3.0", COLLTUNE_ALLGATHER, "k_brucks", CT_FAILS_COLUMNS));
    ck_assert(!fails("mpich-5.0.2", COLLTUNE_ALLGATHER, "ring", CT_FAILS_COLUMNS));
}

START_TEST(what_is_lacking_suffices_and_more_assumptions_never_hurt)
{
    ct_seed(_i);
    colltune_collective collective = ct_random(0, COLLTUNE_COLLECTIVE_COUNT - 1);
    unsigned failed = (unsigned)ct_random(0, CT_BATTERY) & ct_trials_of(collective);
    failed &= _i % 2 ? ~0U : ~0U << CT_TRIAL_NEGATIVE_EXTENT;
    unsigned given = (unsigned)ct_random(0, CT_ALL_ASSUMPTIONS);
    unsigned lacking = ct_assumptions_lacking(collective, failed, given);
    bool hopeless = ct_assumptions_lacking(collective, failed, CT_ALL_ASSUMPTIONS) != 0;
    ck_assert_uint_eq(lacking & given, 0);
    ck_assert_int_eq(lacking == CT_NO_EXCUSE, hopeless);
    ck_assert(hopeless || ct_assumptions_lacking(collective, failed, given | lacking) == 0);
    ck_assert(given || (lacking != 0) == (failed != 0));
}

START_TEST(only_huge_calls_lose_an_algorithm_that_overflows)
{
    ct_seed(_i);
    ct_catalog catalog = catalog_for("openmpi-4.1.4");
    const colltune_decision decisions[] = {ct_default_decision,
                                           {.choice = ct_choice_named("binomial")},
                                           {.choice = ct_choice_named("linear_nb")}};
    ct_ruleset before = {.times_ranks = true};
    ct_ruleset after = before;
    ct_block *blocks[] = {ct_ruleset_add_block(&before, 1, 1), ct_ruleset_add_block(&after, 1, 1)};
    for (int power = 0; power < 36; power += ct_random(1, 8)) {
        const colltune_decision *decision = &decisions[ct_random(0, 2)];
        ct_block_add_rule(blocks[0], UINT64_C(1) << power, decision);
        ct_block_add_rule(blocks[1], UINT64_C(1) << power, decision);
    }
    ct_keep_from_huge_calls(&catalog, COLLTUNE_SCATTER, &after);
    for (int step = 0; step < 72; step++) {
        colltune_call call = {COLLTUNE_SCATTER, {4, 1}, (UINT64_C(1) << step / 2) - step % 2};
        const char *wanted = ct_ruleset_lookup(&before, &call)->choice.algorithm;
        if (4 * call.bytes > INT32_MAX && strcmp(wanted, "binomial") == 0)
            wanted = CT_DEFAULT;
        ck_assert_str_eq(ct_ruleset_lookup(&after, &call)->choice.algorithm, wanted);
    }
    ct_ruleset_clear(&before);
    ct_ruleset_clear(&after);
    free(catalog.items);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_release_has_the_hazards_of_the_surveys_on_either_side);
    tcase_add_loop_test(tests, what_is_lacking_suffices_and_more_assumptions_never_hurt, 0, 200);
    tcase_add_loop_test(tests, only_huge_calls_lose_an_algorithm_that_overflows, 0, 30);
}
