#include "probes/conformance/element.h"

/* So far that an algorithm which forgets the offset crashes, and does not quietly spoil the heap.
 */
#define FAR_WORDS ((ptrdiff_t)1 << 38)

static ct_element geometry_of(ct_element_kind kind, int block_words, int buffer_words)
{
    int whole = block_words > 0 ? block_words : 1;
    switch (kind) {
    case CT_WORD:
        return (ct_element){MPI_UINT32_T, 1, 0, 1, 1};
    case CT_LOCATED:
        return (ct_element){MPI_LONG_INT, 3, 0, 1, 4};
    case CT_PAIR:
        return (ct_element){MPI_DATATYPE_NULL, 2, 0, 1, 2};
    case CT_WHOLE:
        return (ct_element){MPI_DATATYPE_NULL, whole, 0, 1, whole};
    case CT_GAPPED:
        return (ct_element){MPI_DATATYPE_NULL, 2, 0, 2, 5};
    case CT_COLUMN:
        return (ct_element){MPI_DATATYPE_NULL, 2, 0, buffer_words / 2 + 1, 1};
    case CT_TALL:
        return (ct_element){MPI_DATATYPE_NULL, whole, 0, buffer_words / whole + 1, 1};
    case CT_BACKWARD:
        return (ct_element){MPI_DATATYPE_NULL, 2, 0, -2, 3};
    case CT_DESCENDING:
        return (ct_element){MPI_DATATYPE_NULL, 2, 0, 1, -2};
    case CT_SHIFTED:
        return (ct_element){MPI_DATATYPE_NULL, 2, 1, 1, 3};
    default:
        return (ct_element){MPI_DATATYPE_NULL, 2, FAR_WORDS, 1, 2};
    }
}

ct_element ct_element_make(ct_element_kind kind, int block_words, int buffer_words)
{
    _Static_assert(sizeof(long) == 2 * sizeof(ct_word), "MPI_LONG_INT has three words");
    ct_element element = geometry_of(kind, block_words, buffer_words);
    if (element.type != MPI_DATATYPE_NULL)
        return element;
    const MPI_Aint word = sizeof(ct_word);
    MPI_Datatype strided = MPI_DATATYPE_NULL;
    MPI_Datatype placed = MPI_DATATYPE_NULL;
    MPI_Aint lower_bound = 0;
    MPI_Type_vector(element.words, 1, (int)element.stride, MPI_UINT32_T, &strided);
    MPI_Type_create_hindexed(1, &(int){1}, &(MPI_Aint){element.first * word}, strided, &placed);
    MPI_Type_get_extent(placed, &lower_bound, &(MPI_Aint){0});
    MPI_Type_create_resized(placed, kind == CT_SHIFTED ? 0 : lower_bound, element.extent * word,
                            &element.type);
    MPI_Type_commit(&element.type);
    MPI_Type_free(&placed);
    MPI_Type_free(&strided);
    return element;
}

void ct_element_free(ct_element *element)
{
    if (element->type != MPI_UINT32_T && element->type != MPI_LONG_INT)
        MPI_Type_free(&element->type);
}
