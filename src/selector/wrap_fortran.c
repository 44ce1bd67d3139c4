/* The collectives, as a Fortran program calls them. */
#include "src/guest/fortran.h"
#include "src/selector/selector.h"
#include "src/selector/serve.h"

#define SERVE_OR_PASS_ON(name, c_words, words, ...)                             \
    MPI_Fint *error = CT_FORTRAN_ERROR(c_words);                                \
    int code = ct_selector.active ? ct_serve_##name(__VA_ARGS__) : CT_UNSERVED; \
    if (code == CT_UNSERVED)                                                    \
        next(CT_ARGUMENTS(words));                                              \
    else if (error)                                                             \
        *error = code;

#define FORTRAN_BY(names, Name, name, NAME, c_words, words, ...) \
    names(CT_FORTRAN_ENTRY, name, NAME, words, SERVE_OR_PASS_ON(name, c_words, words, __VA_ARGS__))
#define FORTRAN(...) FORTRAN_BY(CT_FORTRAN_NAMES, __VA_ARGS__)
#define FORTRAN_WITH_BUFFERS(...) FORTRAN_BY(CT_FORTRAN_NAMES_WITH_BUFFERS, __VA_ARGS__)

CT_BARRIER_CALL(FORTRAN)
CT_SERVED_CALLS(FORTRAN_WITH_BUFFERS)
