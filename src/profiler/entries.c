/* The engine's entry points. Each hands its words to a handler. */
#include "src/guest/fortran.h"
#include "src/profiler/calls.h"
#include "src/profiler/handlers.h"

#define CT_C_NAME(symbol, words, language, handler, variant)                          \
    CT_EXPORT int entry_##symbol(CT_PARAMETERS(words)) __asm__(#symbol);              \
    int entry_##symbol(CT_PARAMETERS(words))                                          \
    {                                                                                 \
        CT_FIND_NEXT(symbol);                                                         \
        ct_intercepted call = {(void *)next, language, words, {CT_ARGUMENTS(words)}}; \
        return ct_intercept(&call, handler, variant);                                 \
    }

#define CT_FORTRAN_NAME(symbol, words, handler, variant)                                   \
    CT_FORTRAN_ENTRY(                                                                      \
        symbol, words,                                                                     \
        ct_intercept(                                                                      \
            &(ct_intercepted){(void *)next, CT_FORTRAN, (words)-1, {CT_ARGUMENTS(words)}}, \
            handler, variant);)

CT_PROFILER_ONLY_NAMES

/* These have the gates that both fronts share. */
#define BLOCKING(fortran_names, Name, name, NAME, words, fortran_words)   \
    CT_C_NAME(MPI_##Name, words, CT_C, ct_time_blocking, COLLTUNE_##NAME) \
    fortran_names(CT_FORTRAN_NAME, name, NAME, fortran_words, ct_time_blocking, COLLTUNE_##NAME)
#define BARRIER_NAMES(Name, name, NAME, words, fortran_words, ...) \
    BLOCKING(CT_FORTRAN_NAMES, Name, name, NAME, words, fortran_words)
#define SERVED_NAMES(Name, name, NAME, words, fortran_words, ...)                   \
    BLOCKING(CT_FORTRAN_NAMES_WITH_BUFFERS, Name, name, NAME, words, fortran_words) \
    CT_LARGE_COUNT_NAME(Name, words, ct_time_blocking, COLLTUNE_##NAME)

CT_BARRIER_CALL(BARRIER_NAMES)
CT_SERVED_CALLS(SERVED_NAMES)
