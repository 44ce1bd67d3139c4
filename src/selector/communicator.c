#include "src/selector/communicator.h"

#include "src/selector/schedules.h"

#include <stdlib.h>

enum { USUAL_BRANCHES = 4 };

/* An MPI has room for only so many communicators, MPICH for about 2,000. */
enum { MOST_CONNECTED = 100 };
static atomic_int connected;

_Thread_local ct_recent ct_last_used;
atomic_ulong ct_communicators_freed = 1; /* so that a zeroed ct_recent is stale */

static int keyval = MPI_KEYVAL_INVALID;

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
    ct_arena_free(&state->wire.arena);
    free(state);
}

/* MPI calls this when the program frees a communicator. */
static int forget(MPI_Comm comm, int key, void *attribute, void *unused)
{
    (void)comm;
    (void)key;
    (void)unused;
    ct_communicator *state = attribute;
    atomic_fetch_add_explicit(&ct_communicators_freed, 1, memory_order_release);
    if (state->wire.comm != MPI_COMM_NULL) {
        PMPI_Comm_free(&state->wire.comm);
        connected--;
    }
    free_state(state);
    return MPI_SUCCESS;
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
        *state = (ct_communicator){.comm = comm,
                                   .wire.comm = MPI_COMM_NULL,
                                   .checked_type = MPI_DATATYPE_NULL,
                                   .checked_op = MPI_OP_NULL};
        PMPI_Comm_size(comm, &state->size);
        PMPI_Comm_rank(comm, &state->rank);
        if (choose_plans(state) && PMPI_Comm_set_attr(comm, keyval, state) == MPI_SUCCESS)
            return state;
        free_state(state);
    }
    PMPI_Abort(comm, MPI_ERR_NO_MEM);
    return NULL;
}

ct_communicator *ct_communicator_find(MPI_Comm comm)
{
    unsigned long freed = atomic_load_explicit(&ct_communicators_freed, memory_order_acquire);
    ct_communicator *state = NULL;
    int found = 0;
    if (comm == MPI_COMM_NULL || !comm ||
        PMPI_Comm_get_attr(comm, keyval, &state, &found) != MPI_SUCCESS)
        return NULL;
    ct_last_used = (ct_recent){comm, found ? state : attach(comm), freed};
    return ct_last_used.state;
}

/* MPI_Comm_dup would run the copy callbacks of the program's own attributes. */
bool ct_communicator_connect(ct_communicator *state)
{
    if (state->must_not_connect)
        return false;
    int crowded = connected >= MOST_CONNECTED;
    PMPI_Allreduce(MPI_IN_PLACE, &crowded, 1, MPI_INT, MPI_MAX, state->comm);
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_group(state->comm, &group);
    state->must_not_connect =
        crowded || PMPI_Comm_create(state->comm, group, &state->wire.comm) != MPI_SUCCESS;
    PMPI_Group_free(&group);
    if (state->must_not_connect) {
        state->wire.comm = MPI_COMM_NULL;
        return false;
    }
    connected++;
    state->wire.rank = state->rank;
    PMPI_Comm_set_errhandler(state->wire.comm, MPI_ERRORS_RETURN);
    return true;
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
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &keyval, NULL);
    /* Now, before the program can do anything that would rule it out. */
    if (ct_selector.table)
        ct_communicator_connect(ct_communicator_find(MPI_COMM_WORLD));
}

void ct_communicators_stop(void)
{
    void *state = NULL;
    int found = 0;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &state, &found);
    if (found)
        PMPI_Comm_delete_attr(MPI_COMM_WORLD, keyval);
    PMPI_Comm_free_keyval(&keyval);
}
