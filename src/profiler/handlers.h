/* What the profiler does around each kind of call. */
#ifndef CT_PROFILER_HANDLERS_H
#define CT_PROFILER_HANDLERS_H

#include "src/core/colltune.h"
#include "src/profiler/intercepted.h"

/* The variant is the blocking collective whose arguments they have, or this. */
enum { CT_UNTUNED = -1 };
ct_handler ct_time_blocking, ct_time_nonblocking, ct_time_persistent;

/* The variant is which of its requests a call is about. With CT_KEPT it only looks at one. */
enum { CT_ONE, CT_ALL, CT_ANY, CT_SOME, CT_KEPT };
ct_handler ct_time_wait, ct_time_test, ct_time_start, ct_forget_request;

/* These have no variants. */
ct_handler ct_time_messages, ct_time_constructor;

#endif
