/* Linked into a benchmark's program, this lets CT_margin=0.05 and the like override a constant. */
#include "models/regression/constants.h"

#include <stdlib.h>

static void vary(const char *variable, double *constant)
{
    const char *text = getenv(variable);
    if (text)
        *constant = strtod(text, NULL);
}

__attribute__((constructor)) static void vary_all(void)
{
#define VARY(name, value) vary("CT_" #name, &ct_constants.name);
    CT_CONSTANTS(VARY)
}
