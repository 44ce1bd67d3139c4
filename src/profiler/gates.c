/* What is particular to the profiler's front. */
#include "src/guest/front.h"
#include "src/profiler/calls.h"

const char ct_engine_file[] = "colltune/profiler.so";
const char ct_without_engine[] = "no profile is taken";

#define CT_C_NAME(symbol, words, ...) CT_GATE(symbol, words)
#define CT_FORTRAN_NAME CT_C_NAME

CT_PROFILER_ONLY_NAMES
