#include "tuner/mpi/mpich/tree.h"

#include "probes/mpich/names.h"
#include "src/algorithms/formulas.h"
#include "src/core/lines.h"
#include "src/core/units.h"
#include "src/table/ruleset.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <string.h>

#define INTRA "comm_type=intra"
#define ANY_RANKS "comm_size=any"

/* MPICH reads a threshold as an int. */
#define MOST_THRESHOLD ((uint64_t)INT32_MAX)

#define ALGORITHM_ROW(collective, name, cost, condition, radix, segment, others)            \
    {COLLTUNE_##collective,                                                                 \
     name,                                                                                  \
     1,                                                                                     \
     cost,                                                                                  \
     (sizeof(radix) > 1 ? CT_USES_RADIX : 0) | (sizeof(segment) > 1 ? CT_USES_SEGMENT : 0), \
     .needs = (condition),                                                                  \
     .fallback = CT_DEFAULT},
static const ct_algorithm ALGORITHMS[] = {CT_MPICH_ALGORITHMS(ALGORITHM_ROW)};

#define PARAMETER_ROW(collective, name, cost, condition, radix, segment, others) others,
static const char *const OTHER_PARAMETERS[] = {CT_MPICH_ALGORITHMS(PARAMETER_ROW)};

static const struct {
    const char *size;    /* the key that gives it; NULL if there is none */
    bool times_ranks;    /* that size is the blocks of all ranks */
    const char *unsplit; /* the device's way to pass a call on whole; NULL if it always does */
} COLLECTIVES[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHER] = {"total_msg_size", .times_ranks = true},
    [COLLTUNE_ALLGATHERV] = {"total_msg_size", .times_ranks = true},
    [COLLTUNE_ALLREDUCE] = {"avg_msg_size", .unsplit = "beta"},
    [COLLTUNE_ALLTOALL] = {.size = "avg_msg_size"},
    [COLLTUNE_BARRIER] = {.unsplit = "beta"},
    [COLLTUNE_BCAST] = {"avg_msg_size", .unsplit = "gamma"},
    [COLLTUNE_REDUCE] = {"avg_msg_size", .unsplit = "gamma"},
    [COLLTUNE_REDUCE_SCATTER] = {.size = "total_msg_size"},
    [COLLTUNE_REDUCE_SCATTER_BLOCK] = {.size = "total_msg_size"},
    [COLLTUNE_SCAN] = {.unsplit = "beta"},
    /* The size of an ireduce_scatter_block is counted in elements. */
    [COLLTUNE_IALLGATHER] = {"total_msg_size", .times_ranks = true},
    [COLLTUNE_IALLGATHERV] = {"total_msg_size", .times_ranks = true},
    [COLLTUNE_IALLREDUCE] = {.size = "avg_msg_size"},
    [COLLTUNE_IALLTOALL] = {.size = "avg_msg_size"},
    [COLLTUNE_IBCAST] = {.size = "avg_msg_size"},
    [COLLTUNE_IREDUCE] = {.size = "avg_msg_size"},
    [COLLTUNE_IREDUCE_SCATTER] = {.size = "total_msg_size"},
};

/* The guards of whole collectives: the calls that they leave to MPICH, and those that rules serve.
 */
static const struct {
    unsigned guard;
    const char *left, *served;
} GUARDS[] = {
    {CT_GUARD_USER_OPS, "is_op_built_in=no", "is_op_built_in=yes"},
    {CT_GUARD_ORDERED_OPS, "is_commutative=no", "is_commutative=yes"},
    {CT_GUARD_IN_PLACE, "is_sendbuf_inplace=yes", "is_sendbuf_inplace=no"},
};

void ct_add_mpich_algorithms(ct_catalog *catalog)
{
    for (size_t i = 0; i < CT_LENGTH(ALGORITHMS); i++) {
        ct_algorithm each = ALGORITHMS[i];
        /* No survey has made huge non-blocking calls, so a threshold keeps them away. */
        if (ct_is_nonblocking(each.collective) && COLLECTIVES[each.collective].size)
            each.hazards = CT_FAILS_HUGE;
        if (!ct_catalog_find(catalog, each.collective, each.name))
            CT_APPEND(*catalog, each);
    }
}

ct_sizing ct_mpich_sizing(colltune_collective collective, unsigned assumptions)
{
    (void)assumptions;
    return (ct_sizing){.times_ranks = COLLECTIVES[collective].times_ranks,
                       .one_rule = !COLLECTIVES[collective].size,
                       .sees_layout = true,
                       .nests = COLLECTIVES[collective].unsplit != NULL};
}

typedef struct {
    ct_mpich_tree which;
    colltune_collective collective;
    const cJSON *base; /* what MPICH does by itself for this collective */
} grafter;

/* Takes over `key`. */
static void add_branch(cJSON *parent, char *key, cJSON *subtree)
{
    cJSON_AddItemToObject(parent, key, subtree);
    free(key);
}

static bool is_about_communicator(const char *key)
{
    return ct_starts_with(key, "comm_") || ct_starts_with(key, "is_node_consecutive") ||
           ct_starts_with(key, "is_multi_threaded");
}

/* Below a condition on the call, MPICH reads comm_size<N as comm_size<=N. The copy will lie below
 * one, so such a key is respelled unless it already does. */
static cJSON *copy_of(const cJSON *tree)
{
    static const char less[] = "comm_size<";
    cJSON *copy = cJSON_CreateObject();
    for (const cJSON *branch = tree->child; branch; branch = branch->next) {
        int bound = 0;
        bool strict = ct_starts_with(branch->string, less) &&
                      !ct_parse_int(branch->string + strlen(less), 1, INT32_MAX, &bound, NULL);
        add_branch(copy,
                   strict ? ct_format("comm_size<=%d", bound - 1) : ct_format("%s", branch->string),
                   is_about_communicator(branch->string) ? copy_of(branch)
                                                         : cJSON_Duplicate(branch, true));
    }
    return copy;
}

static cJSON *fork_of(const char *first_key, cJSON *first, const char *second_key, cJSON *second)
{
    cJSON *fork = cJSON_CreateObject();
    cJSON_AddItemToObject(fork, first_key, first);
    cJSON_AddItemToObject(fork, second_key, second);
    return fork;
}

static const ct_algorithm *algorithm_of(colltune_collective collective, const char *name)
{
    for (size_t i = 0; i < CT_LENGTH(ALGORITHMS); i++)
        if (ALGORITHMS[i].collective == collective && strcmp(ALGORITHMS[i].name, name) == 0)
            return &ALGORITHMS[i];
    return NULL;
}

/* A parameter that a leaf leaves out is not defaulted but uninitialised. */
static cJSON *parameters_of(const ct_algorithm *algorithm, const colltune_choice *choice)
{
    cJSON *parameters = cJSON_CreateObject();
    if (algorithm->parameters & CT_USES_RADIX)
        add_branch(parameters,
                   ct_format("k=%d", choice->radix > 1 ? choice->radix : CT_USUAL_RADIX),
                   cJSON_CreateObject());
    if (algorithm->parameters & CT_USES_SEGMENT)
        add_branch(parameters, ct_format("chunk_size=%d", choice->segment_bytes),
                   cJSON_CreateObject());
    for (const char *rest = OTHER_PARAMETERS[algorithm - ALGORITHMS]; *rest;) {
        int length = (int)strcspn(rest, " ");
        add_branch(parameters, ct_format("%.*s", length, rest), cJSON_CreateObject());
        rest += length + (rest[length] == ' ');
    }
    return parameters;
}

static cJSON *leaf_of(const grafter *g, const ct_algorithm *algorithm,
                      const colltune_choice *choice)
{
    const char *name = ct_collectives[g->collective].name;
    int initial = toupper((unsigned char)*name);
    cJSON *leaf = cJSON_CreateObject();
    if (g->which == CT_DEVICE_TREE)
        add_branch(leaf,
                   ct_format("composition=MPIDI_%c%s_intra_composition_%s", initial, name + 1,
                             COLLECTIVES[g->collective].unsplit),
                   cJSON_CreateObject());
    else
        add_branch(leaf,
                   ct_format("algorithm=MPIR_%c%s_intra_%s", initial, name + 1, algorithm->name),
                   parameters_of(algorithm, choice));
    return leaf;
}

static cJSON *by_precondition(const grafter *g, const colltune_choice *choice)
{
    const ct_algorithm *algorithm = algorithm_of(g->collective, choice->algorithm);
    if (!algorithm)
        return copy_of(g->base);
    cJSON *leaf = leaf_of(g, algorithm, choice);
    if (ct_mpich_guards(g->collective, algorithm->name) & CT_GUARD_UNEVEN)
        return fork_of("is_block_regular=yes", leaf, "is_block_regular=no", copy_of(g->base));
    if (algorithm->needs == ct_needs_power_of_two)
        return fork_of("comm_size=pow2", leaf, ANY_RANKS, copy_of(g->base));
    if (algorithm->needs == ct_needs_element_per_core_rank)
        return fork_of("count<pow2", copy_of(g->base), "count=any", leaf);
    if (algorithm->needs == ct_needs_two_levels)
        return fork_of(
            "comm_size=node_comm_size", copy_of(g->base), ANY_RANKS,
            fork_of("comm_hierarchy=parent", leaf, "comm_hierarchy=any", copy_of(g->base)));
    return leaf;
}

static cJSON *by_size(const grafter *g, const ct_block *block)
{
    const char *size = COLLECTIVES[g->collective].size;
    if (block->rule_count == 1 || !size)
        return by_precondition(g, &block->rules[0].decision.choice);
    cJSON *sizes = cJSON_CreateObject();
    size_t i = 0;
    for (; i + 1 < block->rule_count && block->rules[i].from_bytes <= MOST_THRESHOLD; i++) {
        uint64_t last = block->rules[i + 1].from_bytes - 1;
        add_branch(sizes,
                   ct_format("%s<=%d", size, (int)(last < MOST_THRESHOLD ? last : MOST_THRESHOLD)),
                   by_precondition(g, &block->rules[i].decision.choice));
    }
    add_branch(sizes, ct_format("%s=any", size),
               block->rules[i].from_bytes <= MOST_THRESHOLD
                   ? by_precondition(g, &block->rules[i].decision.choice)
                   : copy_of(g->base));
    return sizes;
}

/* This comes before the size, which an alltoall in place would take from ignored arguments. */
static cJSON *by_kind_of_call(const grafter *g, const ct_block *block)
{
    cJSON *served = by_size(g, block);
    bool has_rule =
        block->rule_count > 1 || !ct_choice_is_default(&block->rules[0].decision.choice);
    for (size_t i = 0; has_rule && i < CT_LENGTH(GUARDS); i++)
        if (ct_mpich_guards(g->collective, CT_DEFAULT) & GUARDS[i].guard)
            served = fork_of(GUARDS[i].left, copy_of(g->base), GUARDS[i].served, served);
    return served;
}

static cJSON *by_layout(const grafter *g, const ct_ruleset *ruleset)
{
    cJSON *bands = cJSON_CreateObject();
    cJSON *counts = cJSON_CreateObject();
    for (size_t i = 0; i < ruleset->block_count; i++) {
        const ct_block *block = &ruleset->blocks[i];
        bool last = i + 1 == ruleset->block_count;
        bool ends_band = last || block[1].from_ppn != block->from_ppn;
        add_branch(counts,
                   ends_band ? ct_format(ANY_RANKS)
                             : ct_format("comm_size<=%d", block[1].from_ranks - 1),
                   by_kind_of_call(g, block));
        if (!ends_band)
            continue;
        add_branch(bands,
                   last ? ct_format(ANY_RANKS)
                        : ct_format("comm_avg_ppn<=%d", block[1].from_ppn - 1),
                   counts);
        counts = cJSON_CreateObject();
    }
    cJSON_Delete(counts);
    return bands;
}

static colltune_status check_rules(const ct_ruleset *ruleset, colltune_collective collective,
                                   const ct_catalog *catalog, colltune_error *error)
{
    for (const ct_block *b = ruleset->blocks; b < ruleset->blocks + ruleset->block_count; b++) {
        for (size_t i = 0; i < b->rule_count; i++) {
            const colltune_choice *choice = &b->rules[i].decision.choice;
            const ct_algorithm *listed = ct_catalog_find(catalog, collective, choice->algorithm);
            if (!ct_choice_is_default(choice) &&
                (!listed || listed->id == 0 || !algorithm_of(collective, choice->algorithm)))
                return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                               "this MPI has no %s algorithm %s, which the table names",
                               ct_collectives[collective].name, choice->algorithm);
        }
    }
    return COLLTUNE_OK;
}

static colltune_status graft(cJSON *tree, grafter g, const ct_ruleset *ruleset,
                             colltune_error *error)
{
    char *key = ct_format("collective=%s", ct_collectives[g.collective].name);
    cJSON *own = cJSON_GetObjectItemCaseSensitive(tree, key);
    const cJSON *intra = cJSON_GetObjectItemCaseSensitive(own, INTRA);
    g.base = intra ? intra : own;
    if (g.base)
        cJSON_ReplaceItemInObjectCaseSensitive(intra ? own : tree, intra ? INTRA : key,
                                               by_layout(&g, ruleset));
    free(key);
    return own ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT, "the MPI's own decision tree has no %s",
                         ct_collectives[g.collective].name);
}

static cJSON *parse_base(const char *base)
{
    char *joined = ct_allocate(strlen(base) + 1, 1);
    for (char *end = joined; *base; base++)
        if (*base != '\n')
            *end++ = *base;
    cJSON *tree = cJSON_Parse(joined);
    free(joined);
    return tree;
}

colltune_status ct_mpich_tree_text(ct_mpich_tree which, const char *base,
                                   const colltune_table *table, const ct_catalog *catalog,
                                   char **text, colltune_error *error)
{
    cJSON *tree = parse_base(base);
    colltune_status status = cJSON_IsObject(tree)
                                 ? COLLTUNE_OK
                                 : CT_FAIL(error, COLLTUNE_ERR_INPUT,
                                           "the MPI's own decision tree came through garbled");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT && !status; each++) {
        const ct_ruleset *ruleset = &table->rulesets[COLLTUNE_TARGET_LIBRARY][each];
        if (ruleset->block_count == 0 || (which == CT_DEVICE_TREE && !COLLECTIVES[each].unsplit))
            continue;
        status = check_rules(ruleset, each, catalog, error);
        if (status == COLLTUNE_OK)
            status = graft(tree, (grafter){which, each, NULL}, ruleset, error);
    }
    if (status == COLLTUNE_OK)
        *text = cJSON_Print(tree);
    cJSON_Delete(tree);
    return status;
}
