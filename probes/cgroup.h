#ifndef CT_CGROUP_H
#define CT_CGROUP_H

/* The least memory limit of this process's control groups and those above them, in version 1 or 2.
 * INFINITY if there is none. */
double ct_cgroup_memory_bytes(void);

#endif
