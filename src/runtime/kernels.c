#include "src/runtime/kernels.h"

#include "src/core/status.h"

#include <string.h>

enum { BLOCK_BYTES = 128 };

/* Fortran's operands need not be aligned. A block is read whole before it is written: the result
 * may be an operand, and a load stalls behind a store to the same place of another page. */
#define KERNEL(name, type, expression)                                                             \
    static inline type one_##name(const char *left, const char *right)                             \
    {                                                                                              \
        type a;                                                                                    \
        type b;                                                                                    \
        memcpy(&a, left, sizeof a);                                                                \
        memcpy(&b, right, sizeof b);                                                               \
        return expression;                                                                         \
    }                                                                                              \
                                                                                                   \
    CT_FOR_EACH_PROCESSOR static void name(const char *left, const char *right, char *result,      \
                                           int count)                                              \
    {                                                                                              \
        typedef __typeof__(type) __attribute__((aligned(1), may_alias)) number;                    \
        enum { LENGTH = BLOCK_BYTES / sizeof(type) };                                              \
        size_t i = 0;                                                                              \
        for (; i + LENGTH <= (size_t)count; i += LENGTH) {                                         \
            type block[LENGTH];                                                                    \
            _Pragma("GCC unroll 32") for (size_t k = 0; k < LENGTH; k++) block[k] =                \
                one_##name(left + (i + k) * sizeof(type), right + (i + k) * sizeof(type));         \
            _Pragma("GCC unroll 32") for (size_t k = 0; k < LENGTH;                                \
                                          k++)((number *)result)[i + k] = block[k];                \
        }                                                                                          \
        for (; i < (size_t)count; i++)                                                             \
            ((number *)result)[i] = one_##name(left + i * sizeof(type), right + i * sizeof(type)); \
    }

#define ARITHMETIC(name, type)      \
    KERNEL(sum_##name, type, a + b) \
    KERNEL(product_##name, type, (a) * (b))
#define EXTREMES(name, type)                \
    KERNEL(min_##name, type, a < b ? a : b) \
    KERNEL(max_##name, type, a > b ? a : b)

/* Signed sums wrap round, as unsigned ones do. */
#define INTEGERS(bits)                            \
    ARITHMETIC(u##bits, uint##bits##_t)           \
    EXTREMES(u##bits, uint##bits##_t)             \
    EXTREMES(i##bits, int##bits##_t)              \
    KERNEL(and_##bits, uint##bits##_t, (a) & (b)) \
    KERNEL(or_##bits, uint##bits##_t, a | b)      \
    KERNEL(xor_##bits, uint##bits##_t, a ^ b)

INTEGERS(32)
INTEGERS(64)
ARITHMETIC(f32, float)
EXTREMES(f32, float)
ARITHMETIC(f64, double)
EXTREMES(f64, double)

/* A call has under 2 GiB, so twice its count fits in an int. */
static void sum_c64(const char *left, const char *right, char *result, int count)
{
    sum_f32(left, right, result, 2 * count);
}

static void sum_c128(const char *left, const char *right, char *result, int count)
{
    sum_f64(left, right, result, 2 * count);
}

typedef enum { SIGNED, UNSIGNED, REAL, COMPLEX } kind;
enum { OPS = 7 };

static const struct {
    kind kind;
    int size;
    ct_operator *kernels[OPS];
} ROWS[] = {
    {SIGNED, 4, {sum_u32, max_i32, min_i32, product_u32, and_32, or_32, xor_32}},
    {SIGNED, 8, {sum_u64, max_i64, min_i64, product_u64, and_64, or_64, xor_64}},
    {UNSIGNED, 4, {sum_u32, max_u32, min_u32, product_u32, and_32, or_32, xor_32}},
    {UNSIGNED, 8, {sum_u64, max_u64, min_u64, product_u64, and_64, or_64, xor_64}},
    {REAL, 4, {sum_f32, max_f32, min_f32, product_f32}},
    {REAL, 8, {sum_f64, max_f64, min_f64, product_f64}},
    {COMPLEX, 8, {sum_c64}},
    {COMPLEX, 16, {sum_c128}},
};

typedef struct {
    MPI_Datatype type;
    kind kind;
    ct_operator *const *kernels;
} known_type;

static known_type known[24];
static size_t known_count;

/* The sizes of Fortran's types are the MPI's to say, and it may have none. */
void ct_kernels_start(void)
{
    const known_type types[] = {{MPI_DOUBLE, REAL, NULL},
                                {MPI_INT, SIGNED, NULL},
                                {MPI_DOUBLE_PRECISION, REAL, NULL},
                                {MPI_INTEGER, SIGNED, NULL},
                                {MPI_FLOAT, REAL, NULL},
                                {MPI_LONG, SIGNED, NULL},
                                {MPI_LONG_LONG, SIGNED, NULL},
                                {MPI_UNSIGNED, UNSIGNED, NULL},
                                {MPI_UNSIGNED_LONG, UNSIGNED, NULL},
                                {MPI_UNSIGNED_LONG_LONG, UNSIGNED, NULL},
                                {MPI_INT32_T, SIGNED, NULL},
                                {MPI_INT64_T, SIGNED, NULL},
                                {MPI_UINT32_T, UNSIGNED, NULL},
                                {MPI_UINT64_T, UNSIGNED, NULL},
                                {MPI_REAL, REAL, NULL},
#ifdef MPI_REAL8
                                {MPI_REAL8, REAL, NULL},
                                {MPI_INTEGER8, SIGNED, NULL},
#endif
                                {MPI_C_FLOAT_COMPLEX, COMPLEX, NULL},
                                {MPI_C_DOUBLE_COMPLEX, COMPLEX, NULL},
                                {MPI_COMPLEX, COMPLEX, NULL},
                                {MPI_DOUBLE_COMPLEX, COMPLEX, NULL}};
    _Static_assert(sizeof types <= sizeof known, "each may have kernels");
    known_count = 0;
    for (const known_type *t = types; t < types + CT_LENGTH(types); t++) {
        int size = 0;
        if (t->type != MPI_DATATYPE_NULL)
            PMPI_Type_size(t->type, &size);
        for (size_t i = 0; i < CT_LENGTH(ROWS); i++)
            if (ROWS[i].kind == t->kind && ROWS[i].size == size)
                known[known_count++] = (known_type){t->type, t->kind, ROWS[i].kernels};
    }
}

/* Its column among the kernels, OPS or more if it has none, or -1 if it is the program's own. */
static int number_of(MPI_Op op)
{
    const MPI_Op ops[] = {MPI_SUM,  MPI_MAX, MPI_MIN,  MPI_PROD, MPI_BAND,   MPI_BOR,
                          MPI_BXOR, MPI_LOR, MPI_LAND, MPI_LXOR, MPI_MAXLOC, MPI_MINLOC};
    int number = 0;
    while (number < (int)(sizeof ops / sizeof(MPI_Op)) && ops[number] != op)
        number++;
    return number < (int)(sizeof ops / sizeof(MPI_Op)) ? number : -1;
}

bool ct_op_is_predefined(MPI_Op op)
{
    return number_of(op) >= 0;
}

ct_operator *ct_kernel_for(MPI_Datatype type, MPI_Op op)
{
    int number = number_of(op);
    for (size_t i = 0; number >= 0 && number < OPS && i < known_count; i++)
        if (known[i].type == type)
            return known[i].kernels[number];
    return NULL;
}
