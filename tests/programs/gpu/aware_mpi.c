/* Preloaded, it lets the MPI's collectives and messages take the stand-in GPU's buffers. Like such
 * an MPI, it loads the driver in MPI_Init, if MPI_LOADS_DRIVER is set. */
#include "device.h"
#include "src/guest/calls.h"

/* A buffer is among the first five words. */
#define REACHED_1 behind_device(w0)
#define REACHED_2 REACHED_1, behind_device(w1)
#define REACHED_3 REACHED_2, behind_device(w2)
#define REACHED_4 REACHED_3, behind_device(w3)
#define REACHED_5 REACHED_4, behind_device(w4)
#define REACHED_6 REACHED_5, w5
#define REACHED_7 REACHED_6, w6
#define REACHED_8 REACHED_7, w7
#define REACHED_9 REACHED_8, w8

#define AWARE(symbol, words)                                   \
    int aware_##symbol(CT_PARAMETERS(words)) __asm__(#symbol); \
    int aware_##symbol(CT_PARAMETERS(words))                   \
    {                                                          \
        static __typeof__(aware_##symbol) *next;               \
        if (!next)                                             \
            *(void **)&next = dlsym(RTLD_NEXT, #symbol);       \
        return next(REACHED_##words);                          \
    }

#define AWARE_CALL(Name, words) \
    AWARE(MPI_##Name, words) AWARE(PMPI_##Name, words) AWARE(PMPI_##Name##_c, words)
#define AWARE_COLLECTIVE(Name, name, NAME, words, ...) AWARE_CALL(Name, words)

CT_SERVED_CALLS(AWARE_COLLECTIVE)
AWARE_CALL(Isend, 7)
AWARE_CALL(Recv, 7)

int MPI_Init(int *argc, char ***argv)
{
    if (getenv("MPI_LOADS_DRIVER"))
        open_device();
    return PMPI_Init(argc, argv);
}
