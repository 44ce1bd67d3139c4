#include "src/profiler/datatypes.h"

#include "src/core/tally.h"

#include <stdlib.h>

/* A derived type keeps its digest as an attribute, which goes when the type does. */
static int keyval = MPI_KEYVAL_INVALID;

/* The arguments of the call that made a type. */
typedef struct {
    int combiner;
    MPI_Count integer_count, address_count, large_count, type_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *large;
    MPI_Datatype *types;
} recipe;

/* From MPI 4 on, the older pair of calls fails on a type that was made with large counts. */
#if MPI_VERSION >= 4
static recipe envelope_of(MPI_Datatype type)
{
    recipe r = {0};
    PMPI_Type_get_envelope_c(type, &r.integer_count, &r.address_count, &r.large_count,
                             &r.type_count, &r.combiner);
    return r;
}

static int fill_in(MPI_Datatype type, const recipe *r)
{
    return PMPI_Type_get_contents_c(type, r->integer_count, r->address_count, r->large_count,
                                    r->type_count, r->integers, r->addresses, r->large, r->types);
}
#else
static recipe envelope_of(MPI_Datatype type)
{
    int counts[3] = {0};
    int combiner = MPI_UNDEFINED;
    PMPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
    return (recipe){combiner, counts[0], counts[1], .type_count = counts[2]};
}

static int fill_in(MPI_Datatype type, const recipe *r)
{
    return PMPI_Type_get_contents(type, (int)r->integer_count, (int)r->address_count,
                                  (int)r->type_count, r->integers, r->addresses, r->types);
}
#endif

static bool is_predefined(int combiner)
{
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

static uint64_t digest_of_parts(const recipe *r)
{
    uint64_t digest = ct_stir(1, (uint64_t)r->combiner);
    for (MPI_Count i = 0; i < r->integer_count; i++)
        digest = ct_stir(digest, (uint64_t)r->integers[i]);
    for (MPI_Count i = 0; i < r->address_count; i++)
        digest = ct_stir(digest, (uint64_t)r->addresses[i]);
    for (MPI_Count i = 0; i < r->large_count; i++)
        digest = ct_stir(digest, (uint64_t)r->large[i]);
    bool known = true;
    for (MPI_Count i = 0; i < r->type_count; i++) {
        uint64_t part = ct_type_digest(r->types[i]);
        known &= part != 0;
        digest = r->combiner == MPI_COMBINER_DUP ? part : ct_stir(digest, part);
        if (!is_predefined(envelope_of(r->types[i]).combiner))
            PMPI_Type_free(&r->types[i]);
    }
    return known ? digest : 0;
}

static uint64_t digest_of_recipe(MPI_Datatype type, recipe r)
{
    r.integers = calloc((size_t)r.integer_count + 1, sizeof(int));
    r.addresses = calloc((size_t)r.address_count + 1, sizeof(MPI_Aint));
    r.large = calloc((size_t)r.large_count + 1, sizeof(MPI_Count));
    r.types = calloc((size_t)r.type_count + 1, sizeof(MPI_Datatype));
    bool filled =
        r.integers && r.addresses && r.large && r.types && fill_in(type, &r) == MPI_SUCCESS;
    uint64_t digest = filled ? digest_of_parts(&r) : 0;
    free(r.integers);
    free(r.addresses);
    free(r.large);
    free(r.types);
    return digest;
}

uint64_t ct_type_digest(MPI_Datatype type)
{
    recipe r = envelope_of(type);
    if (r.combiner == MPI_COMBINER_NAMED)
        return ct_stir(0, (uint64_t)PMPI_Type_c2f(type));
    union {
        void *attribute;
        uint64_t digest;
    } kept = {0};
    int found = 0;
    PMPI_Type_get_attr(type, keyval, &kept.attribute, &found);
    if (found)
        return kept.digest;
    kept.digest = digest_of_recipe(type, r);
    if (!is_predefined(r.combiner))
        PMPI_Type_set_attr(type, keyval, kept.attribute);
    return kept.digest;
}

ct_bounds ct_type_bounds(MPI_Datatype type)
{
    ct_bounds bounds = {0};
    PMPI_Type_get_true_extent_x(type, &bounds.first_byte, &(MPI_Count){0});
    PMPI_Type_get_extent_x(type, &(MPI_Count){0}, &bounds.extent);
    return bounds;
}

void ct_datatypes_start(void)
{
    _Static_assert(sizeof(void *) == sizeof(uint64_t), "an attribute holds a digest");
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
}
