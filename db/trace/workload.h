/* A SimGrid trace as a workload. ct_looks_like_trace tells whether a file is one. */
#ifndef CT_TRACE_WORKLOAD_H
#define CT_TRACE_WORKLOAD_H

#include "db/trace/lines.h"
#include "db/workload/workload.h"

/* Ranks fill one node after the other. If they do not fill the last, all have fewer. */
colltune_layout ct_trace_layout(int ranks, int ppn);

/* Counts the trace's collectives, as run with at most `ppn` ranks on a node. The workload is
 * settled, has no times and meets no assumptions. The caller frees it, also on failure. */
colltune_status ct_trace_read_workload(const char *path, int ppn, ct_workload *workload,
                                       colltune_error *error);

#endif
