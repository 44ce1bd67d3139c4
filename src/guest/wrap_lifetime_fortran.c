/* The start of MPI and the end of a communicator, as a Fortran program calls them. */
#include "src/guest/fortran.h"
#include "src/guest/lifetime.h"
#include "src/runtime/attachment.h"

#define START(Name, name, NAME, c_words, words, ...)                                 \
    CT_FORTRAN_NAMES(CT_FORTRAN_ENTRY, name, NAME, words, next(CT_ARGUMENTS(words)); \
                     ct_engine_start_once();)

CT_STARTING_CALLS(START)

static void release_by(void (*release)(void *, void *), void *w0, void *error)
{
    ct_departure departure;
    ct_departure_begin(&departure, COMM(0));
    release(w0, error);
    ct_departure_end(&departure, COMM(0));
}

#define RELEASE(Name, name, NAME, c_words, words, ...) \
    CT_FORTRAN_NAMES(CT_FORTRAN_ENTRY, name, NAME, words, release_by(next, w0, w1);)

CT_RELEASING_CALLS(RELEASE)
