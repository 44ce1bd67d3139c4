/* A file system without locks. LOCK_ERRNO is ENOSYS for Lustre mounted noflock, and ENOLCK for NFS
 * without lockd. */
#include "next.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>

static int refuse(void)
{
    const char *number = getenv("LOCK_ERRNO");
    errno = number ? (int)strtol(number, NULL, 10) : ENOSYS;
    return -1;
}

int flock(int fd, int operation)
{
    (void)fd;
    (void)operation;
    return refuse();
}

int fcntl64(int fd, int cmd, ...)
{
    va_list more;
    va_start(more, cmd);
    void *argument = va_arg(more, void *);
    va_end(more);
    bool locks = cmd == F_SETLK || cmd == F_SETLKW || cmd == F_GETLK;
    return locks ? refuse() : NEXT(fcntl64)(fd, cmd, argument);
}

int fcntl(int fd, int cmd, ...) __attribute__((alias("fcntl64")));
