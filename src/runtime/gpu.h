/* GPUs and their runtimes, as far as host code must beware of them. No runtime is ever loaded or
 * started from here. */
#ifndef CT_GPU_H
#define CT_GPU_H

#include <stdbool.h>
#include <stddef.h>

bool ct_node_has_gpu(void);

/* The name of a runtime that the program had loaded before it called MPI, or NULL. One that the MPI
 * brings along does not count. */
const char *ct_programs_gpu_runtime(void);

/* Only between these two is ct_gpu_runtime_is_loaded ever true. */
void ct_gpu_watch_start(void);
void ct_gpu_watch_stop(void);

/* Points at NULL for as long as there is sure to be no runtime. */
extern void *const *ct_gpu_alarm;
bool ct_look_for_gpu_runtime(void);

static inline bool ct_gpu_runtime_is_loaded(void)
{
    return __atomic_load_n(ct_gpu_alarm, __ATOMIC_RELAXED) && ct_look_for_gpu_runtime();
}

/* During the watch. False also where the system does not tell. */
bool ct_host_can_read(const void *address);

/* A loaded runtime's way to copy in either direction. */
typedef struct {
    int (*copy)(void *to, const void *from, size_t bytes, int direction); /* NULL for none */
    int (*wait)(void *stream);
} ct_gpu_copier;

ct_gpu_copier ct_gpu_find_copier(void);

/* False if it cannot, as in a thread that has no context on the device. */
bool ct_gpu_copy(ct_gpu_copier copier, void *to, const void *from, size_t bytes);

#endif
