#include "probes/conformance/operands.h"

#include <stdbool.h>

enum { MOST_WORDS = 3 };

/* The words that an operation takes at once. */
typedef struct {
    ct_word words[MOST_WORDS];
} operand;

static const int WORDS[] = {[CT_SUM] = 1, [CT_MAXLOC] = 3, [CT_USER_SUM] = 2, [CT_COMPOSITION] = 2};

static ct_word scrambled(int from, int to, int index)
{
    ct_word word = (ct_word)from * 0x9E3779B1U + (ct_word)to * 0x85EBCA77U + (ct_word)index + 1;
    word *= 0xC2B2AE3DU;
    return word ^ word >> 15;
}

ct_word ct_operand(ct_reduction reduction, int from, int to, int index)
{
    /* A long has equal halves, so that byte order plays no part, and few values, for ties. */
    if (reduction == CT_MAXLOC)
        return index % 3 == 2 ? (ct_word)from : scrambled(from, to, index / 3) % 4;
    /* An even factor would shift the earlier operands out of a composition. */
    return scrambled(from, to, index) | (reduction == CT_COMPOSITION && index % 2 == 0);
}

static operand combine(ct_reduction reduction, operand earlier, operand later)
{
    const ct_word *a = earlier.words;
    const ct_word *b = later.words;
    if (reduction == CT_MAXLOC)
        return b[0] > a[0] ? later : earlier;
    if (reduction == CT_COMPOSITION)
        return (operand){{a[0] * b[0], a[1] * b[0] + b[1]}};
    return (operand){{a[0] + b[0], a[1] + b[1]}};
}

ct_word ct_reduced(ct_reduction reduction, ct_ranks ranks, int to, int index)
{
    int within = index % WORDS[reduction];
    operand result = {0};
    for (int rank = ranks.first; rank < ranks.end; rank++) {
        operand next = {0};
        for (int i = 0; i < WORDS[reduction]; i++)
            next.words[i] = ct_operand(reduction, rank, to, index - within + i);
        result = rank == ranks.first ? next : combine(reduction, result, next);
    }
    return result.words[within];
}

/* MPI passes a user function no context. */
static struct {
    ct_reduction reduction;
    const ct_element *element;
} current;

static ct_word *word_at(void *elements, int index)
{
    uintptr_t distance = (uintptr_t)ct_element_offset(current.element, index) * sizeof(ct_word);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie far outside its buffer. */
    return (ct_word *)((uintptr_t)elements + distance);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature. */
static void reduce_pairs(void *earlier, void *later, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count * current.element->words; i += 2) {
        operand result =
            combine(current.reduction, (operand){{*word_at(earlier, i), *word_at(earlier, i + 1)}},
                    (operand){{*word_at(later, i), *word_at(later, i + 1)}});
        *word_at(later, i) = result.words[0];
        *word_at(later, i + 1) = result.words[1];
    }
}

static bool is_user_defined(ct_reduction reduction)
{
    return reduction >= CT_USER_SUM;
}

MPI_Op ct_op_make(ct_reduction reduction, const ct_element *element)
{
    MPI_Op op = reduction == CT_MAXLOC ? MPI_MAXLOC : MPI_SUM;
    current.reduction = reduction;
    current.element = element;
    if (is_user_defined(reduction))
        MPI_Op_create(reduce_pairs, reduction == CT_USER_SUM, &op);
    return op;
}

void ct_op_free(ct_reduction reduction, MPI_Op op)
{
    if (is_user_defined(reduction))
        MPI_Op_free(&op);
}
