#include "src/runtime/elements.h"

#include "src/runtime/kernels.h"

#include <pthread.h>

/* A communicator of one rank that returns its errors, on which calls can be tried out. */
static MPI_Comm trial_comm;
static pthread_mutex_t trial_lock = PTHREAD_MUTEX_INITIALIZER;

_Thread_local ct_element ct_last_predefined;
ct_sized_type ct_usual_types[CT_USUAL_TYPE_PLACES];

static void size_usual_types(void)
{
    /* Where two share a place, the later stays. */
    const MPI_Datatype types[] = {MPI_C_BOOL,    MPI_SHORT,         MPI_C_DOUBLE_COMPLEX,
                                  MPI_UINT32_T,  MPI_INT32_T,       MPI_UINT64_T,
                                  MPI_INT64_T,   MPI_UNSIGNED_LONG, MPI_UNSIGNED,
                                  MPI_LONG_LONG, MPI_LONG,          MPI_CHAR,
                                  MPI_BYTE,      MPI_FLOAT,         MPI_INT,
                                  MPI_DOUBLE};
    for (size_t i = 0; i < sizeof types / sizeof(MPI_Datatype); i++) {
        ct_sized_type *place = ct_usual_type_place(types[i]);
        place->type = types[i];
        if (types[i] != MPI_DATATYPE_NULL)
            PMPI_Type_size(types[i], &place->size);
    }
}

void ct_elements_start(void)
{
    size_usual_types();
    ct_kernels_start();
    PMPI_Comm_dup(MPI_COMM_SELF, &trial_comm);
    PMPI_Comm_set_errhandler(trial_comm, MPI_ERRORS_RETURN);
}

void ct_elements_stop(void)
{
    PMPI_Comm_free(&trial_comm);
}

/* MPI_UNDEFINED for a type that was made with large counts, on which the older queries fail.
 * Fortran's parameterised types are predefined in all but name. */
static int combiner_of(MPI_Datatype type)
{
    int combiner = MPI_UNDEFINED;
#if MPI_VERSION >= 4
    MPI_Count large_counts = 0;
    PMPI_Type_get_envelope_c(type, &(MPI_Count){0}, &(MPI_Count){0}, &large_counts, &(MPI_Count){0},
                             &combiner);
    combiner = large_counts > 0 ? MPI_UNDEFINED : combiner;
#else
    PMPI_Type_get_envelope(type, &(int){0}, &(int){0}, &(int){0}, &combiner);
#endif
    bool predefined = combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_COMPLEX ||
                      combiner == MPI_COMBINER_F90_INTEGER;
    return predefined ? MPI_COMBINER_NAMED : combiner;
}

bool ct_type_is_predefined(MPI_Datatype type)
{
    return combiner_of(type) == MPI_COMBINER_NAMED;
}

bool ct_can_reduce(MPI_Datatype type, MPI_Op op)
{
    /* MPICH 5 checks nothing in an empty call. Only a predefined type is sure to fit in here. */
    long double in[4] = {0};
    long double out[4] = {0};
    int count = ct_type_is_predefined(type);
    pthread_mutex_lock(&trial_lock);
    int error = PMPI_Allreduce(in, out, count, type, op, trial_comm);
    pthread_mutex_unlock(&trial_lock);
    return error == MPI_SUCCESS;
}

/* A type without gaps may still list its bytes in another order, unless it only repeats a
 * predefined one. */
static bool keeps_order(MPI_Datatype type)
{
    int combiner = combiner_of(type);
    if (combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_DUP)
        return combiner == MPI_COMBINER_NAMED;
    int count = 0;
    MPI_Aint no_address = 0;
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    PMPI_Type_get_contents(type, combiner == MPI_COMBINER_CONTIGUOUS, 0, 1, &count, &no_address,
                           &inner);
    bool keeps = keeps_order(inner);
    if (!ct_type_is_predefined(inner))
        PMPI_Type_free(&inner);
    return keeps;
}

void ct_describe_any_type(MPI_Datatype type, ct_element *element)
{
    int size = 0;
    PMPI_Type_size(type, &size);
    MPI_Aint extent = 0;
    MPI_Aint true_lb = 0;
    MPI_Aint true_extent = 0;
    PMPI_Type_get_extent(type, &(MPI_Aint){0}, &extent);
    PMPI_Type_get_true_extent(type, &true_lb, &true_extent);
    bool dense = extent == size && keeps_order(type);
    *element = (ct_element){CT_WORD_OF(type), 0, size, dense, extent, true_lb, true_extent, NULL};
    if (ct_type_is_predefined(type))
        ct_last_predefined = *element;
}

static void convert(ct_sink *sink, const ct_view *view, bool packs)
{
    ct_element element;
    ct_describe(view->type, &element);
    ct_portion own = {view->buffer, view->count, &element};
    ct_portion bytes = {view->bytes, view->size, &CT_BYTE_ELEMENT};
    sink->steps->convert(sink, packs ? own : bytes, packs ? bytes : own);
}

ct_view ct_view_of_any_type(ct_sink *sink, const void *buffer, int count, MPI_Datatype type,
                            bool filled)
{
    ct_element element;
    ct_describe(type, &element);
    ct_view view = {(char *)buffer, (void *)buffer, count, count * element.size, type};
    if (element.dense)
        return view;
    view.bytes = sink->steps->scratch(sink, (size_t)view.size);
    if (filled)
        convert(sink, &view, true);
    return view;
}

void ct_view_unpack(ct_sink *sink, const ct_view *view)
{
    convert(sink, view, false);
}
