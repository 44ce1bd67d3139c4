/* Stands in for libcuda. */
#include "device.h"

#include <string.h>
#include <sys/mman.h>

__attribute__((constructor)) static void map_device(void)
{
    char *start = (char *)DEVICE_START; /* NOLINT(performance-no-int-to-ptr) */
    if (mmap(start, 2 * DEVICE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != start ||
        mprotect(behind_device(start), DEVICE_BYTES, PROT_READ | PROT_WRITE) != 0)
        abort();
}

int cuInit(unsigned flags)
{
    return flags != 0;
}

int cuMemcpy(void *to, const void *from, size_t bytes)
{
    memcpy(behind_device(to), behind_device(from), bytes);
    return 0;
}
