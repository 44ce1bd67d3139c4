#include "src/table/ruleset.h"
#include "tests/unit/suite.h"
#include "tuner/mpi/ucc/site_rule.h"
#include "tuner/mpi/ucc/tune.h"

#include <string.h>

enum { BCAST = 6, REDUCE = 11, HOST = 0, CUDA = 1 }; /* in UCC's lists of names */

static const char *const CHOICES[] = {CT_DEFAULT, "ucc_off", "ucc_dbt", "ucc_knomial"};
static const char *const ACTIONS[] = {"", ":0", ":inf:@dbt", ":inf:@knomial"};

static bool has(const ct_ucc_ranges *ranges, double value)
{
    for (size_t i = 0; i < ranges->count; i++)
        if ((double)ranges->items[i].from <= value && value <= (double)ranges->items[i].to)
            return true;
    return false;
}

typedef struct {
    int collective, memory, ranks;
    double bytes; /* between two whole numbers, where ranges that only share an end do not meet */
} point;

typedef CT_LIST(ct_ucc_site_rule) rules;

static rules rules_of(const char *text)
{
    rules all = {0};
    char *copy = ct_format("%s", text);
    colltune_error error;
    for (char *rest = copy, *each; (each = strsep(&rest, "#"));) {
        if (!*each)
            continue;
        CT_APPEND(all, (ct_ucc_site_rule){0});
        ASSERT_OK(ct_ucc_site_rule_read(each, &all.items[all.count - 1], &error), error);
    }
    free(copy);
    return all;
}

static void free_rules(rules *all)
{
    for (size_t i = 0; i < all->count; i++)
        ct_ucc_site_rule_free(&all->items[i]);
    free(all->items);
}

static const char *action_at(const rules *all, point p)
{
    const char *action = "";
    for (const ct_ucc_site_rule *r = all->items; r < all->items + all->count; r++) {
        if (r->collectives >> p.collective & 1 && r->memories >> p.memory & 1 &&
            has(&r->ranks, p.ranks) && has(&r->sizes, p.bytes)) {
            if (*action)
                ck_abort_msg("two rules overlap at %g bytes on %d ranks", p.bytes, p.ranks);
            action = r->action;
        }
    }
    return action;
}

/* Thresholds are multiples of 8, and neighbours may be alike. */
static void draw_rules(ct_ruleset *ruleset)
{
    for (int ranks = 1; ranks < 10; ranks += ct_random(1, 5)) {
        ct_block *block = ct_ruleset_add_block(ruleset, 1, ranks);
        for (int bytes = 0; bytes < 64; bytes += 8 * ct_random(1, 3))
            ct_block_add_rule(
                block, (uint64_t)bytes,
                &(colltune_decision){.choice = ct_choice_named(CHOICES[ct_random(0, 3)])});
    }
}

static const char *table_action(const ct_ruleset *ruleset, point p)
{
    colltune_call call = {COLLTUNE_BCAST, {p.ranks, 1}, (uint64_t)p.bytes};
    int i = 0;
    while (strcmp(CHOICES[i], ct_ruleset_lookup(ruleset, &call)->choice.algorithm) != 0)
        i++;
    return p.collective == BCAST && p.memory == HOST ? ACTIONS[i] : "";
}

START_TEST(the_table_wins_where_it_has_a_rule_and_the_site_elsewhere)
{
    static const char *const sites[] = {"", "25", "BCAST,reduce:@1",
                                        "reduce:cuda:0#bcast:0-16,40-inf:Host,cuda:[2,4-7]:inf:@1#",
                                        "@0:[3-inf]:0-1k:bcast#bcast:[2]:7"};
    ct_seed(_i);
    const char *site_text = sites[_i % CT_LENGTH(sites)];
    colltune_table table = {0};
    ct_ruleset *ruleset = &table.rulesets[COLLTUNE_TARGET_LIBRARY][COLLTUNE_BCAST];
    draw_rules(ruleset);
    char *text = NULL;
    colltune_error error;
    ASSERT_OK(ct_ucc_tune_text(&table, site_text, &text, &error), error);
    rules site = rules_of(site_text);
    rules both = rules_of(text);
    for (int i = 0; i < 4 * 10 * 72; i++) {
        int bytes = i / 40;
        point p = {i & 1 ? BCAST : REDUCE, i & 2 ? HOST : CUDA, 2 + i / 4 % 10, bytes + 0.5};
        const char *found = action_at(&both, p);
        const char *wanted =
            *table_action(ruleset, p) ? table_action(ruleset, p) : action_at(&site, p);
        /* Just below a threshold there is no call, and ranges end there in either way. */
        if (bytes % 8 != 7 && strcmp(found, wanted) != 0)
            ck_abort_msg("%s has \"%s\" at %g bytes on %d ranks", text, found, p.bytes, p.ranks);
    }
    free_rules(&both);
    free_rules(&site);
    free(text);
    ct_ruleset_clear(ruleset);
}

START_TEST(a_rule_that_cannot_be_kept_is_named)
{
    static const char *const wrong[] = {"broadcast:0", "bcast:4k:0",      "bcast:8-4:0",
                                        "bcast:[2-:0", "bcast:@dbt;A=b",  "bcast:0-1 k:0",
                                        "bcast:[]:0",  "bcast:0-4:8-16:0"};
    char *text = NULL;
    colltune_error error;
    ck_assert_int_eq(ct_ucc_tune_text(&(colltune_table){0}, wrong[_i], &text, &error),
                     COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, wrong[_i]);
    ck_assert_ptr_null(text);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_table_wins_where_it_has_a_rule_and_the_site_elsewhere, 0, 60);
    tcase_add_loop_test(tests, a_rule_that_cannot_be_kept_is_named, 0, 8);
}
