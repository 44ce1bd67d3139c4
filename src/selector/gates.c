/* What is particular to the selector's front. */
#include "src/guest/front.h"
#include "src/guest/steered.h"

#include <stdbool.h>

const char ct_engine_file[] = "colltune/selector.so";
const char ct_without_engine[] = "all collectives go to the MPI";

CT_JOINING_CALLS(CT_GATES)

#ifdef OPEN_MPI
#define NONBLOCKING_GATES(Name, name, NAME, ...) CT_GATES(I##name, i##name, I##NAME, __VA_ARGS__)
CT_STEERED_BCAST(NONBLOCKING_GATES)
CT_OTHER_STEERED_CALLS(NONBLOCKING_GATES)

#ifdef CT_PERSISTENT
#define EXPANDED_GATE(...) CT_GATE(__VA_ARGS__)
#define PERSISTENT_GATES(Name, name, NAME, words, fortran_words, ...) \
    EXPANDED_GATE(CT_PERSISTENT(Name), CT_AFTER(words))               \
    CT_PERSISTENT_FORTRAN_NAMES(CT_GATE, name, NAME, CT_AFTER(fortran_words))
CT_STEERED_BCAST(PERSISTENT_GATES)
CT_OTHER_STEERED_CALLS(PERSISTENT_GATES)
#endif
#endif

/* The profiler asks, so that it can say what it has timed. */
CT_EXPORT bool colltune_selector_is_active(void)
{
    bool (*ask)(void) = (bool (*)(void))ct_engine_function(__func__);
    return ask && ask();
}
