/* The collectives, as the program calls them from C and from Fortran. */
#include "src/guest/fortran.h"
#include "src/profiler/profiler.h"
#include "src/profiler/recording.h"

/* A tool's Fortran wrapper may call the C function, and the call must count once. */
static _Thread_local bool in_fortran;

#define UNPACK(...) __VA_ARGS__

/* What follows the arguments goes into a ct_arguments. */
#define WRAP(...) WRAP_EXPANDED(__VA_ARGS__)
#define WRAP_EXPANDED(function, which, parameters, arguments, ...)                      \
    static void record_##function(int error, double time_s, UNPACK parameters)          \
    {                                                                                   \
        (void)sizeof function arguments; /* some are not recorded */                    \
        ct_record(&(ct_arguments){COLLTUNE_##which, comm, __VA_ARGS__}, error, time_s); \
    }                                                                                   \
                                                                                        \
    CT_EXPORT int function parameters                                                   \
    {                                                                                   \
        CT_FIND_NEXT(function);                                                         \
        double start_s = ct_profiler_clock_s();                                         \
        int error = next arguments;                                                     \
        double time_s = ct_profiler_clock_s() - start_s;                                \
        if (ct_profiler.active && !in_fortran)                                          \
            record_##function(error, time_s, UNPACK arguments);                         \
        return error;                                                                   \
    }

WRAP(MPI_Barrier, BARRIER, (MPI_Comm comm), (comm), .root = 0)

#define NAME(name) MPI_##name
#define COUNT int
#define OFFSET int
#include "src/profiler/wrappers.h"

#if MPI_VERSION >= 4
#define NAME(name) MPI_##name##_c
#define COUNT MPI_Count
#define OFFSET MPI_Aint
#include "src/profiler/wrappers.h"
#endif

#define TIME_FORTRAN(Name, c_words, words, ...)        \
    const MPI_Fint *error = CT_FORTRAN_ERROR(c_words); \
    bool nested = in_fortran;                          \
    in_fortran = true;                                 \
    double start_s = ct_profiler_clock_s();            \
    next(CT_ARGUMENTS(words));                         \
    double time_s = ct_profiler_clock_s() - start_s;   \
    in_fortran = nested;                               \
    if (ct_profiler.active && !nested)                 \
        record_MPI_##Name(error ? *error : MPI_SUCCESS, time_s, __VA_ARGS__);

#define FORTRAN_BY(names, Name, lower, upper, c_words, words, ...) \
    names(CT_FORTRAN_ENTRY, lower, upper, words, TIME_FORTRAN(Name, c_words, words, __VA_ARGS__))
#define FORTRAN(...) FORTRAN_BY(CT_FORTRAN_NAMES, __VA_ARGS__)
#define FORTRAN_WITH_BUFFERS(...) FORTRAN_BY(CT_FORTRAN_NAMES_WITH_BUFFERS, __VA_ARGS__)

CT_BARRIER_CALL(FORTRAN)
CT_SERVED_CALLS(FORTRAN_WITH_BUFFERS)
