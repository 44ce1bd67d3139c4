/* A count of words that is too low would drop an argument, so each is held against mpi.h. */
#include "src/profiler/calls.h"

#define w0 0
#define w1 0
#define w2 0
#define w3 0
#define w4 0
#define w5 0
#define w6 0
#define w7 0
#define w8 0
#define w9 0
#define w10 0
#define w11 0
#define w12 0

#define CT_C_NAME(symbol, words, ...) \
    _Static_assert(sizeof symbol(CT_ARGUMENTS(words)), "it compiles only with the right count");
#define CT_FORTRAN_NAME(...)

CT_PROFILER_ONLY_NAMES
