/* What both fronts export. */
#include "src/guest/front.h"

CT_STARTING_CALLS(CT_GATES)
CT_RELEASING_CALLS(CT_GATES)
CT_BARRIER_CALL(CT_GATES)
CT_SERVED_CALLS(CT_GATES_WITH_BUFFERS)

/* AddressSanitizer refuses to start after another library, in case that replaces malloc. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer fixes this name. */
CT_EXPORT __attribute__((no_sanitize("address"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
