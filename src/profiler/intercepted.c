#include "src/profiler/intercepted.h"

#include "src/guest/fortran.h"
#include "src/profiler/profiler.h"

/* A Fortran binding or a tool may call the same function by another name, and it must count once.
 */
static _Thread_local bool in_fortran;

/* A function takes no notice of words beyond its own. */
static int call_next(const ct_intercepted *call)
{
    void *const *w = call->words;
    return ((int (*)(CT_PARAMETERS(14)))call->next)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7],
                                                    w[8], w[9], w[10], w[11], w[12], w[13]);
}

int ct_intercept(const ct_intercepted *call, ct_handler *handler, int variant)
{
    return ct_profiler.active && !in_fortran ? handler(call, variant) : call_next(call);
}

int ct_pass_on(const ct_intercepted *call)
{
    if (call->language != CT_FORTRAN)
        return call_next(call);
    in_fortran = true;
    call_next(call);
    in_fortran = false;
    const MPI_Fint *error = call->words[call->count];
    return error ? *error : MPI_SUCCESS;
}

int ct_int_at(const ct_intercepted *call, int word)
{
    return call->language == CT_FORTRAN ? *(const MPI_Fint *)call->words[word]
                                        : (int)(intptr_t)call->words[word];
}

int64_t ct_count_at(const ct_intercepted *call, int word)
{
    return call->language == CT_C_LARGE ? (intptr_t)call->words[word] : ct_int_at(call, word);
}

bool ct_in_place_at(const ct_intercepted *call, int word)
{
    void *buffer = call->words[word];
    return (call->language == CT_FORTRAN ? ct_fortran_buffer(buffer) : buffer) == MPI_IN_PLACE;
}

/* A handle is a pointer in some MPIs, and an int in others. */
#define HANDLE_AT(function, Type, from_fortran)                                   \
    Type function(const ct_intercepted *call, int word)                           \
    {                                                                             \
        return call->language == CT_FORTRAN ? from_fortran(ct_int_at(call, word)) \
                                            : (Type)(intptr_t)call->words[word];  \
    }

/* NOLINTBEGIN(performance-no-int-to-ptr) */
HANDLE_AT(ct_type_at, MPI_Datatype, PMPI_Type_f2c)
HANDLE_AT(ct_op_at, MPI_Op, PMPI_Op_f2c)
HANDLE_AT(ct_comm_at, MPI_Comm, PMPI_Comm_f2c)
HANDLE_AT(ct_request_at, MPI_Request, PMPI_Request_f2c)
/* NOLINTEND(performance-no-int-to-ptr) */

MPI_Comm ct_comm_in(const ct_intercepted *call, int word)
{
    return call->language == CT_FORTRAN ? ct_comm_at(call, word)
                                        : *(const MPI_Comm *)call->words[word];
}

MPI_Request ct_request_in(const ct_intercepted *call, int word, int index)
{
    const void *requests = call->words[word];
    if (!requests)
        return MPI_REQUEST_NULL;
    return call->language == CT_FORTRAN ? PMPI_Request_f2c(((const MPI_Fint *)requests)[index])
                                        : ((const MPI_Request *)requests)[index];
}
