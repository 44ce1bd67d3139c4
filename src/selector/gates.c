/* What is particular to the selector's front. */
#include "src/guest/front.h"

#include <stdbool.h>

const char ct_engine_file[] = "colltune/selector.so";
const char ct_without_engine[] = "all collectives go to the MPI";

CT_JOINING_CALLS(CT_GATES)

/* The profiler asks, so that it can say what it has timed. */
CT_EXPORT bool colltune_selector_is_active(void)
{
    bool (*ask)(void) = (bool (*)(void))ct_engine_function(__func__);
    return ask && ask();
}
