/* Files in the working directory stand in for those that describe a process's control groups. */
#include "next.h"

#include <stdio.h>
#include <string.h>

FILE *fopen(const char *filename, const char *modes)
{
    if (!strcmp(filename, "/proc/self/cgroup") || !strcmp(filename, "/proc/self/mountinfo"))
        filename = basename(filename);
    return NEXT(fopen)(filename, modes);
}
