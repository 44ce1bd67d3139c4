#include "tuner/mpi/openmpi/outcome.h"

#include "tuner/mpi/openmpi/adapter.h"

static uint64_t key_of(const colltune_call *call, int element_bytes)
{
    uint64_t ranks = (uint64_t)ct_layout_ranks(call->layout);
    ct_sizing sizing = ct_openmpi_adapter.sizing(call->collective, CT_ALL_ASSUMPTIONS);
    if (call->collective == COLLTUNE_SCAN || call->collective == COLLTUNE_EXSCAN)
        return (uint64_t)element_bytes * ranks;
    if (sizing.one_rule)
        return 0;
    uint64_t factor = sizing.times_ranks ? ranks : 1;
    return call->bytes > INT64_MAX / factor ? INT64_MAX : call->bytes * factor;
}

static bool han_comes_first(const ct_release *release, const colltune_call *call)
{
    unsigned served = 1U << COLLTUNE_ALLGATHER | 1U << COLLTUNE_ALLREDUCE | 1U << COLLTUNE_BARRIER |
                      1U << COLLTUNE_BCAST | 1U << COLLTUNE_GATHER | 1U << COLLTUNE_REDUCE |
                      1U << COLLTUNE_SCATTER;
    if (release->major >= 6)
        served |= 1U << COLLTUNE_ALLTOALL | 1U << COLLTUNE_ALLTOALLV;
    return release->major >= 5 && call->layout.nodes > 1 && call->layout.ppn > 1 &&
           (served >> call->collective & 1);
}

/* The catalog's conditions count elements of one size, so the call is scaled to those. */
static const ct_algorithm *after_fallbacks(const ct_release *release, const ct_outcome *outcome,
                                           colltune_call call, int element_bytes)
{
    int64_t segment = (int64_t)outcome->rule->segment_bytes * CT_ELEMENT_BYTES / element_bytes;
    colltune_choice choice = {.segment_bytes = segment > INT32_MAX ? INT32_MAX : (int)segment};
    call.bytes = call.bytes / (uint64_t)element_bytes * CT_ELEMENT_BYTES;
    /* This condition multiplies in an int. Such a segment is too large for it to hold. */
    if (outcome->named->needs == ct_needs_segment_per_rank &&
        (double)choice.segment_bytes * ct_layout_ranks(call.layout) > INT32_MAX)
        choice.segment_bytes = 0;
    return ct_algorithm_resolve(&release->catalog, outcome->named, &choice, &call);
}

ct_outcome ct_rules_outcome(const ct_reading *reading, const colltune_call *call, int element_bytes)
{
    ct_outcome outcome = {key_of(call, element_bytes), .choice = ct_choice_named(CT_DEFAULT),
                          .han_comes_first = han_comes_first(reading->release, call)};
    int id = ct_openmpi_id_of(ct_collectives[call->collective].name);
    colltune_collective tuned = 0;
    if (id < 0 || !ct_openmpi_collective_of(id, &tuned))
        return outcome;
    ct_spread spread = call->layout.nodes == 1 ? CT_SINGLE_NODE
                       : call->layout.ppn == 1 ? CT_ONE_PER_NODE
                                               : CT_ANY_SPREAD;
    const ct_read_block *block =
        ct_section_block(&reading->sections[id], ct_layout_ranks(call->layout), spread);
    outcome.rule = block ? ct_read_block_rule(block, (int64_t)outcome.key) : NULL;
    if (!outcome.rule || outcome.rule->id == 0)
        return outcome;
    outcome.named = ct_release_algorithm(reading->release, call->collective, outcome.rule->id);
    outcome.running =
        outcome.named ? after_fallbacks(reading->release, &outcome, *call, element_bytes) : NULL;
    outcome.aborts = !outcome.running;
    if (outcome.running) {
        unsigned parameters = outcome.running->parameters;
        outcome.choice = ct_choice_named(outcome.running->name);
        outcome.choice.segment_bytes =
            parameters & CT_USES_SEGMENT ? outcome.rule->segment_bytes : 0;
        outcome.choice.fanout = parameters & CT_USES_FANOUT ? outcome.rule->fanout : 0;
    }
    return outcome;
}
