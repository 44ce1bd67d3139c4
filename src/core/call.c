#include "src/core/call.h"

#include <stdio.h>
#include <string.h>

const char *const ct_assumption_names[] = {"commutative-ops", "matching-types", "same-types",
                                           "full-arguments"};

enum {
    GATHERS = CT_ROOT_RECEIVES | CT_BLOCK_FROM_EACH,
    SCATTERS = CT_ROOT_SENDS | CT_BLOCK_TO_EACH,
    EXCHANGES = CT_BLOCK_TO_EACH | CT_BLOCK_FROM_EACH,
};

#define BOTH_FORMS(NAME, name, ...) \
    [COLLTUNE_##NAME] = {name, __VA_ARGS__}, [COLLTUNE_I##NAME] = {"i" name, __VA_ARGS__}

const ct_collective ct_collectives[COLLTUNE_COLLECTIVE_COUNT] = {
    BOTH_FORMS(ALLGATHER, "allgather", CT_BLOCK_FROM_EACH, .sized_by_block = true),
    BOTH_FORMS(ALLGATHERV, "allgatherv", CT_BLOCK_FROM_EACH, .sized_by_block = true,
               .uneven = true),
    BOTH_FORMS(ALLREDUCE, "allreduce", .reduces = true),
    BOTH_FORMS(ALLTOALL, "alltoall", EXCHANGES, .sized_by_block = true),
    BOTH_FORMS(ALLTOALLV, "alltoallv", EXCHANGES, .sized_by_block = true, .uneven = true),
    BOTH_FORMS(BARRIER, "barrier", .flow = 0),
    BOTH_FORMS(BCAST, "bcast", .flow = CT_ROOT_SENDS),
    BOTH_FORMS(EXSCAN, "exscan", .reduces = true),
    BOTH_FORMS(GATHER, "gather", GATHERS, .sized_by_block = true),
    BOTH_FORMS(REDUCE, "reduce", CT_ROOT_RECEIVES, .reduces = true),
    BOTH_FORMS(REDUCE_SCATTER, "reduce_scatter", CT_BLOCK_TO_EACH, .reduces = true),
    BOTH_FORMS(REDUCE_SCATTER_BLOCK, "reduce_scatter_block", CT_BLOCK_TO_EACH, .reduces = true),
    BOTH_FORMS(SCAN, "scan", .reduces = true),
    BOTH_FORMS(SCATTER, "scatter", SCATTERS, .sized_by_block = true),
    BOTH_FORMS(GATHERV, "gatherv", GATHERS, .sized_by_block = true, .uneven = true,
               .sized_at_root = true),
    BOTH_FORMS(SCATTERV, "scatterv", SCATTERS, .sized_by_block = true, .uneven = true,
               .sized_at_root = true),
};

ct_ranks ct_sources_of(colltune_collective collective, int rank, int ranks, int root, int block)
{
    collective = ct_blocking_form(collective);
    const ct_collective *c = &ct_collectives[collective];
    if (rank == root ? collective == COLLTUNE_BCAST : c->flow & CT_ROOT_RECEIVES)
        return (ct_ranks){0, 0};
    if (c->reduces)
        return (ct_ranks){0, collective == COLLTUNE_SCAN     ? rank + 1
                             : collective == COLLTUNE_EXSCAN ? rank
                                                             : ranks};
    int from = c->flow & CT_BLOCK_FROM_EACH ? block : root;
    return (ct_ranks){from, from + (collective != COLLTUNE_BARRIER)};
}

const char *colltune_collective_name(colltune_collective collective)
{
    return (unsigned)collective < COLLTUNE_COLLECTIVE_COUNT ? ct_collectives[collective].name
                                                            : NULL;
}

/* Unlike strcasecmp, this is the same in a Turkish locale. Returns what follows, or NULL. */
static const char *after(const char *text, const char *lower_case)
{
    for (; *lower_case; text++, lower_case++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower_case)
            return NULL;
    return text;
}

bool colltune_collective_find(const char *name, colltune_collective *collective)
{
    name = after(name, "mpi_") ? name + 4 : name;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const char *rest = after(name, ct_collectives[each].name);
        if (rest && !*rest) {
            *collective = each;
            return true;
        }
    }
    return false;
}

int ct_layout_compare(colltune_layout a, colltune_layout b)
{
    int order = CT_COMPARE(ct_layout_ranks(a), ct_layout_ranks(b));
    return order ? order : CT_COMPARE(a.nodes, b.nodes);
}

int ct_call_compare(const colltune_call *a, const colltune_call *b)
{
    int order = CT_COMPARE(a->collective, b->collective);
    order = order ? order : ct_layout_compare(a->layout, b->layout);
    return order ? order : CT_COMPARE(a->bytes, b->bytes);
}

int ct_choice_compare(const colltune_choice *a, const colltune_choice *b)
{
    int order = strcmp(a->algorithm, b->algorithm);
    order = order ? order : CT_COMPARE(a->segment_bytes, b->segment_bytes);
    order = order ? order : CT_COMPARE(a->fanout, b->fanout);
    return order ? order : CT_COMPARE(a->radix, b->radix);
}

colltune_choice ct_choice_named(const char *algorithm)
{
    colltune_choice choice = {0};
    snprintf(choice.algorithm, sizeof choice.algorithm, "%s", algorithm);
    return choice;
}

bool ct_choice_is_default(const colltune_choice *choice)
{
    return strcmp(choice->algorithm, CT_DEFAULT) == 0;
}

bool ct_name_is_plain(const char *name)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "0123456789_-.+";
    size_t length = strlen(name);
    return length > 0 && length < COLLTUNE_NAME_SIZE && strspn(name, alphabet) == length &&
           !strchr("-.+", name[0]);
}
