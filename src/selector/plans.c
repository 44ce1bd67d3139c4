#include "src/selector/plans.h"

#include "src/algorithms/libnbc.h"
#include "src/core/mpi_name.h"
#include "src/core/status.h"
#include "src/core/tally.h"
#include "src/table/load.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const ct_plan LAST = {.from_bytes = CT_PLANS_END, .index = -1};

typedef struct {
    ct_ruleset layouts; /* its blocks have no rules, but count their plans */
    ct_plan **lists;    /* one for each block */
    ct_plan any_layout[4];
} collective_plans;

struct ct_plans {
    int job_ranks;
    uint64_t digest;
    bool looks_inside_nodes;
    collective_plans of[COLLTUNE_COLLECTIVE_COUNT];
};

int ct_plan_algorithm_count(void)
{
    return ct_own_algorithm_count + ct_libnbc_algorithm_count;
}

const ct_algorithm *ct_plan_algorithm(int index)
{
    return index < ct_own_algorithm_count ? ct_own_algorithms[index]
                                          : &ct_libnbc_algorithms[index - ct_own_algorithm_count];
}

static int index_of(colltune_collective collective, const char *name)
{
    int in_libnbc = ct_libnbc_algorithm_find(collective, name);
    return in_libnbc < 0 ? ct_own_algorithm_find(collective, name)
                         : ct_own_algorithm_count + in_libnbc;
}

bool ct_plan_from(colltune_collective collective, const colltune_choice *choice, ct_plan *plan)
{
    *plan = (ct_plan){.index = -1};
    if (ct_choice_is_default(choice))
        return true;
    int index = index_of(collective, choice->algorithm);
    int branches = choice->radix    ? choice->radix
                   : choice->fanout ? choice->fanout
                                    : CT_USUAL_FANOUT;
    *plan = (ct_plan){index < 0 ? NULL : ct_plan_algorithm(index), 0, choice->segment_bytes, index,
                      branches};
    return index >= 0 && branches >= 2 && branches <= CT_MOST_BRANCHES;
}

static bool add_block(collective_plans *own, const ct_block *block)
{
    size_t count = own->layouts.block_count;
    if (ct_is_power_of_two((int)count + 1)) {
        ct_block *blocks = reallocarray(own->layouts.blocks, 2 * count + 1, sizeof *blocks);
        own->layouts.blocks = blocks ? blocks : own->layouts.blocks;
        ct_plan **lists = reallocarray(own->lists, 2 * count + 1, sizeof(ct_plan *));
        own->lists = lists ? lists : own->lists;
        if (!blocks || !lists)
            return false;
    }
    own->layouts.blocks[count] = (ct_block){block->from_ppn, block->from_ranks, 0, NULL};
    own->lists[own->layouts.block_count++] = NULL;
    return true;
}

/* To the last block. Its list begins with the first own algorithm. */
static bool add_plan(collective_plans *own, ct_plan plan)
{
    size_t *count = &own->layouts.blocks[own->layouts.block_count - 1].rule_count;
    ct_plan **list = &own->lists[own->layouts.block_count - 1];
    ct_plan before = *list ? (*list)[*count - 1] : (ct_plan){.index = -1};
    if (plan.index == before.index && plan.segment_bytes == before.segment_bytes &&
        plan.branches == before.branches)
        return true;
    bool needs_start = !*list && plan.from_bytes > 0;
    ct_plan *longer = reallocarray(*list, *count + needs_start + 2, sizeof *longer);
    if (!longer)
        return false;
    if (needs_start)
        longer[(*count)++] = before;
    longer[(*count)++] = plan;
    longer[*count] = LAST;
    *list = longer;
    return true;
}

static colltune_status cannot_run(colltune_collective collective, const char *what,
                                  colltune_error *error)
{
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "this library cannot run the table's %s algorithm %s",
                   ct_collectives[collective].name, what);
}

static colltune_status take_rule(void *context, colltune_collective collective,
                                 const ct_block *block, const ct_rule *rule, colltune_error *error)
{
    ct_plans *plans = context;
    ct_plan plan;
    if (!ct_plan_from(collective, &rule->decision.choice, &plan))
        return cannot_run(collective, rule->decision.choice.algorithm, error);
    plans->looks_inside_nodes |=
        plan.algorithm && (plan.algorithm->across || plan.algorithm->shares);
    const int64_t facts[] = {
        collective, block->from_ppn,    block->from_ranks, (int64_t)rule->from_bytes,
        plan.index, plan.segment_bytes, plan.branches};
    for (size_t i = 0; i < CT_LENGTH(facts); i++)
        plans->digest = ct_stir(plans->digest, (uint64_t)facts[i]);
    /* An uneven layout is rounded, and so may count more ranks than it has. */
    if (block->from_ppn > plans->job_ranks || block->from_ranks / 2 > plans->job_ranks ||
        rule->from_bytes > INT_MAX)
        return COLLTUNE_OK;
    plan.from_bytes = (uint32_t)rule->from_bytes;
    /* The ranks could not agree on which side of a threshold such a call lies. */
    bool usable = block->rule_count == 1 || ct_ranks_agree_on_size(collective);
    collective_plans *own = &plans->of[collective];
    if ((rule->from_bytes == 0 && !add_block(own, block)) || (usable && !add_plan(own, plan)))
        return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    return COLLTUNE_OK;
}

static void cover_all_layouts(collective_plans *own)
{
    ct_plan least = LAST;
    uint32_t end = 0;
    for (size_t b = 0; b < own->layouts.block_count; b++) {
        for (const ct_plan *p = own->lists[b]; p && p->from_bytes != CT_PLANS_END; p++) {
            if (p->algorithm && p->from_bytes < least.from_bytes)
                least = *p;
            if (p->algorithm && p[1].from_bytes > end)
                end = p[1].from_bytes;
        }
    }
    own->any_layout[1] = least;
    own->any_layout[2].from_bytes = end;
    own->any_layout[3] = LAST;
}

colltune_status ct_plans_load(const char *path, const char *mpi, int job_ranks, ct_plans **plans,
                              colltune_error *error)
{
    *plans = calloc(1, sizeof **plans);
    if (!*plans)
        return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    (*plans)->job_ranks = job_ranks;
    colltune_table head = {0};
    CT_TRY(ct_table_visit_selector(path, take_rule, *plans, &head, error));
    if (!ct_mpi_is_recorded_as(mpi, head.mpi))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s is for %s, but this is %s", path, head.mpi,
                       mpi);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (head.rulesets[COLLTUNE_TARGET_SELECTOR][each].times_ranks)
            return cannot_run(each, "by bytes times ranks", error);
        cover_all_layouts(&(*plans)->of[each]);
    }
    return COLLTUNE_OK;
}

void ct_plans_free(ct_plans *plans)
{
    for (int each = 0; plans && each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        collective_plans *own = &plans->of[each];
        for (size_t b = 0; b < own->layouts.block_count; b++)
            free(own->lists[b]);
        free(own->lists);
        free(own->layouts.blocks);
    }
    free(plans);
}

uint64_t ct_plans_digest(const ct_plans *plans)
{
    return plans->digest;
}

bool ct_plans_look_inside_nodes(const ct_plans *plans)
{
    return plans->looks_inside_nodes;
}

const ct_plan *ct_plans_for(const ct_plans *plans, colltune_collective collective,
                            colltune_layout layout)
{
    const collective_plans *own = &plans->of[collective];
    return own->layouts.block_count > 0
               ? own->lists[ct_ruleset_block(&own->layouts, layout) - own->layouts.blocks]
               : NULL;
}

const ct_plan *ct_plans_for_any_layout(const ct_plans *plans, colltune_collective collective)
{
    const ct_plan *list = plans->of[collective].any_layout;
    return list[1].algorithm ? list : NULL;
}
