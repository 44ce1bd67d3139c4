/* Each of colltune's preloaded libraries comes in two halves. The front is what a process loads.
 * It links no MPI, so it cannot disturb a program of another MPI or of none, and it consists of
 * gates: functions with MPI's names that only jump on. They lead to the engine, which is loaded at
 * the first call if the program's MPI is the one that it links, and else to the next definition. */
#ifndef CT_GUEST_FRONT_H
#define CT_GUEST_FRONT_H

#include "src/guest/calls.h"
#include "src/guest/export.h"

#include <stdatomic.h>

/* Each library defines these. */
extern const char ct_engine_file[];    /* from the front's folder */
extern const char ct_without_engine[]; /* begins the line that says why there is none */

/* NULL if there is no engine. */
void *ct_engine_function(const char *name);

/* Where the gate of that name leads. */
void *ct_gate_target(const char *name);

/* The label keeps the gate's words from clashing with the declaration in mpi.h. */
#define CT_GATE(symbol, words)                                                                    \
    static int open_##symbol(CT_PARAMETERS(words));                                               \
    static __typeof__(open_##symbol) *_Atomic target_##symbol = open_##symbol;                    \
    CT_EXPORT int gate_##symbol(CT_PARAMETERS(words)) __asm__(#symbol);                           \
    int gate_##symbol(CT_PARAMETERS(words))                                                       \
    {                                                                                             \
        return atomic_load_explicit(&target_##symbol, memory_order_acquire)(CT_ARGUMENTS(words)); \
    }                                                                                             \
    static int open_##symbol(CT_PARAMETERS(words))                                                \
    {                                                                                             \
        target_##symbol = (__typeof__(open_##symbol) *)ct_gate_target(#symbol);                   \
        return gate_##symbol(CT_ARGUMENTS(words));                                                \
    }

#if MPI_VERSION >= 4
#define CT_LARGE_COUNT_GATE(Name, words) CT_GATE(MPI_##Name##_c, words)
#else
#define CT_LARGE_COUNT_GATE(Name, words)
#endif

/* For the lists in calls.h. */
#define CT_GATES(Name, name, NAME, words, fortran_words, ...) \
    CT_GATE(MPI_##Name, words)                                \
    CT_FORTRAN_NAMES(CT_GATE, name, NAME, fortran_words)

#define CT_GATES_WITH_BUFFERS(Name, name, NAME, words, fortran_words, ...) \
    CT_GATE(MPI_##Name, words)                                             \
    CT_LARGE_COUNT_GATE(Name, words)                                       \
    CT_FORTRAN_NAMES_WITH_BUFFERS(CT_GATE, name, NAME, fortran_words)

#endif
