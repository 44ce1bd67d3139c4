/* The calls after which a communicator may have ranks of another job. */
#include "src/guest/fortran.h"
#include "src/runtime/members.h"

#define JOIN(Name, name, NAME, c_words, words, ...)                                       \
    CT_EXPORT int join_##name(CT_PARAMETERS(c_words)) __asm__("MPI_" #Name);              \
    int join_##name(CT_PARAMETERS(c_words))                                               \
    {                                                                                     \
        static void *_Atomic cache;                                                       \
        void *next = ct_next(&cache, "MPI_" #Name, (void *)PMPI_##Name);                  \
        ct_members_expect_other_jobs();                                                   \
        return ((__typeof__(join_##name) *)next)(CT_ARGUMENTS(c_words));                  \
    }                                                                                     \
    CT_FORTRAN_NAMES(CT_FORTRAN_ENTRY, name, NAME, words, ct_members_expect_other_jobs(); \
                     next(CT_ARGUMENTS(words));)

CT_JOINING_CALLS(JOIN)
