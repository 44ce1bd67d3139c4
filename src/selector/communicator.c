#include "src/selector/communicator.h"

#include "src/selector/attachment.h"
#include "src/selector/connection.h"
#include "src/selector/schedules.h"

#include <stdlib.h>

enum { USUAL_BRANCHES = 4 };

_Thread_local ct_recent ct_last_used;
atomic_ulong ct_communicators_freed = 1; /* so that a zeroed ct_recent is stale */

bool ct_plan_from(colltune_collective collective, const ct_rule *rule, ct_plan *plan)
{
    const colltune_choice *choice = &rule->decision.choice;
    int index = ct_own_algorithm_find(collective, choice->algorithm);
    int branches = choice->radix ? choice->radix : choice->fanout ? choice->fanout : USUAL_BRANCHES;
    *plan = (ct_plan){rule->from_bytes, ct_own_algorithm_at(index), index, choice->segment_bytes,
                      branches};
    return ct_choice_is_default(choice) ||
           (index >= 0 && branches >= 2 && branches <= CT_MOST_BRANCHES);
}

static bool set_plans(ct_communicator *state, colltune_collective collective, const ct_block *block)
{
    free(state->plans[collective]);
    state->plans[collective] = NULL;
    if (block->rule_count == 1 && ct_choice_is_default(&block->rules[0].decision.choice))
        return true;
    /* The ranks could not agree on which side of a threshold a call lies. */
    if (block->rule_count > 1 && ct_collectives[collective].sized_at_root)
        return true;
    ct_plan *plans = calloc(block->rule_count + 1, sizeof *plans);
    state->plans[collective] = plans;
    bool sound = plans != NULL;
    for (size_t i = 0; sound && i < block->rule_count; i++)
        sound = ct_plan_from(collective, &block->rules[i], &plans[i]);
    if (sound)
        plans[block->rule_count].from_bytes = UINT64_MAX;
    return sound;
}

static void free_state(ct_communicator *state)
{
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        free(state->plans[each]);
    ct_placement_free(&state->placement);
    ct_wire_close(&state->wire);
    free(state);
}

static void forget(void *attachment)
{
    ct_communicators_expire();
    free_state(attachment);
}

/* Every rank sees the same members, so all agree. */
static bool choose_plans(ct_communicator *state)
{
    int inter = 0;
    PMPI_Comm_test_inter(state->comm, &inter);
    if (inter || state->size < 2 || state->size > CT_MAX_RANKS)
        return true;
    if (!ct_placement_find(state->comm, ct_selector.node_of, &state->placement))
        return false;
    int nodes = state->placement.nodes;
    for (colltune_collective each = 0;
         nodes > 0 && ct_selector.table && each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_ruleset *ruleset = &ct_selector.table->rulesets[COLLTUNE_TARGET_SELECTOR][each];
        colltune_layout layout = ct_placement_layout(&state->placement);
        if (ruleset->block_count > 0 && !set_plans(state, each, ct_ruleset_block(ruleset, layout)))
            return false;
    }
    return true;
}

/* A rank that cannot follow the table must not quietly do something other than the rest. */
static ct_communicator *attach(MPI_Comm comm)
{
    ct_communicator *state = calloc(1, sizeof *state);
    if (state) {
        *state = (ct_communicator){
            .comm = comm, .checked_type = MPI_DATATYPE_NULL, .checked_op = MPI_OP_NULL};
        PMPI_Comm_size(comm, &state->size);
        PMPI_Comm_rank(comm, &state->rank);
        if (choose_plans(state) && ct_attachment_set(comm, state))
            return state;
        free_state(state);
    }
    PMPI_Abort(comm, MPI_ERR_NO_MEM);
    return NULL;
}

ct_communicator *ct_communicator_find(MPI_Comm comm)
{
    unsigned long freed = atomic_load_explicit(&ct_communicators_freed, memory_order_acquire);
    void *state = NULL;
    if (!ct_attachment_find(comm, &state))
        return NULL;
    ct_last_used = (ct_recent){comm, state ? state : attach(comm), freed};
    return ct_last_used.state;
}

bool ct_communicator_connect(ct_communicator *state)
{
    if (!state->must_not_connect)
        state->must_not_connect = !ct_wire_connect(&state->wire, state->comm);
    return !state->must_not_connect;
}

bool ct_selector_force(MPI_Comm comm, colltune_collective collective, const colltune_choice *choice)
{
    ct_communicator *state = ct_communicator_of(comm);
    if (!state || state->placement.nodes == 0)
        return state || ct_choice_is_default(choice);
    bool known = true;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_rule rule = {0, ct_default_decision};
        rule.decision.choice = each == collective ? *choice : rule.decision.choice;
        known &= set_plans(state, each, &(ct_block){.rule_count = 1, .rules = &rule});
    }
    return known;
}

void ct_communicators_start(void)
{
    ct_connections_start();
    ct_attachments_start(forget);
    /* Now, while there is sure to be a slot for it. */
    if (ct_selector.table)
        ct_communicator_connect(ct_communicator_find(MPI_COMM_WORLD));
}

void ct_communicators_stop(void)
{
    ct_attachments_stop();
    ct_connections_stop();
}
