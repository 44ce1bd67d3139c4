/* A stand-in GPU. Its memory faults when the host touches it, and the same bytes lie at a fixed
 * distance for the stand-ins that may. */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#define DEVICE_START ((uintptr_t)0x200000000000)
#define DEVICE_BYTES ((uintptr_t)64 << 20)

/* Other addresses stay as they are. */
static inline void *behind_device(const void *address)
{
    uintptr_t word = (uintptr_t)address;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)(word - DEVICE_START < DEVICE_BYTES ? word + DEVICE_BYTES : word);
}

/* Loads the driver as a CUDA program does at its first call, and gives the device's memory. It is
 * NULL unless GPU_DRIVER names the driver. */
static inline char *open_device(void)
{
    const char *driver = getenv("GPU_DRIVER");
    if (driver && !dlopen(driver, RTLD_NOW | RTLD_LOCAL))
        abort();
    return driver ? (char *)DEVICE_START : NULL; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
