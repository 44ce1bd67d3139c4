/* The C functions, as the program calls them. */
#include "src/profiler/profiler.h"
#include "src/profiler/recording.h"
#include "src/selector/attachment.h"
#include "src/selector/export.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* Declares `next`: the function of that name in the libraries after this one. */
#define FIND_NEXT(function)                                               \
    static void *_Atomic found;                                           \
    __typeof__(function) *next = NULL;                                    \
    *(void **)&next = atomic_load_explicit(&found, memory_order_relaxed); \
    if (!next)                                                            \
    found = *(void **)&next = dlsym(RTLD_NEXT, #function)

static int start_if_sound(int error)
{
    if (error == MPI_SUCCESS)
        ct_profiler_start();
    return error;
}

CT_EXPORT int MPI_Init(int *argc, char ***argv)
{
    FIND_NEXT(MPI_Init);
    return start_if_sound(next(argc, argv));
}

CT_EXPORT int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    FIND_NEXT(MPI_Init_thread);
    return start_if_sound(next(argc, argv, required, provided));
}

CT_EXPORT int MPI_Comm_free(MPI_Comm *comm)
{
    FIND_NEXT(MPI_Comm_free);
    return ct_attachment_outlast(next, comm);
}

CT_EXPORT int MPI_Comm_disconnect(MPI_Comm *comm)
{
    FIND_NEXT(MPI_Comm_disconnect);
    return ct_attachment_outlast(next, comm);
}

/* What follows the arguments goes into a ct_arguments. */
#define WRAP(function, which, parameters, arguments, ...)                                   \
    CT_EXPORT int function parameters                                                       \
    {                                                                                       \
        FIND_NEXT(function);                                                                \
        double start_s = ct_profiler_clock_s();                                             \
        int error = next arguments;                                                         \
        double time_s = ct_profiler_clock_s() - start_s;                                    \
        if (ct_profiler.active)                                                             \
            ct_record(&(ct_arguments){COLLTUNE_##which, comm, __VA_ARGS__}, error, time_s); \
        return error;                                                                       \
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
