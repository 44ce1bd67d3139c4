/* What is particular to the profiler's front. */
#include "src/guest/front.h"

const char ct_engine_file[] = "colltune/profiler.so";
const char ct_without_engine[] = "no profile is taken";
