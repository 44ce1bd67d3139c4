/* A system that refuses one rank what shared memory needs. REFUSED is "pool", "copies", or
 * "later-copies", which lets the trial pass. */
#include "next.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

/* The MPI's own uses are left alone. */
static bool is_refused(const char *what, void *caller)
{
    const char *rank =
        getenv("OMPI_COMM_WORLD_RANK") ? getenv("OMPI_COMM_WORLD_RANK") : getenv("PMI_RANK");
    const char *refused = getenv("REFUSED");
    Dl_info from = {0};
    dladdr(caller, &from);
    return refused && !strcmp(refused, what) && rank && !strcmp(rank, "1") && from.dli_fname &&
           strstr(from.dli_fname, "selector.so");
}

int posix_fallocate(int fd, off_t offset, off_t len)
{
    return is_refused("pool", __builtin_return_address(0)) ? ENOSPC
                                                           : NEXT(posix_fallocate)(fd, offset, len);
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *lvec, unsigned long liovcnt,
                         const struct iovec *rvec, unsigned long riovcnt, unsigned long flags)
{
    bool is_trial = lvec->iov_len == 8;
    void *caller = __builtin_return_address(0);
    if (is_refused("copies", caller) || (!is_trial && is_refused("later-copies", caller))) {
        fputs("refused a copy\n", stderr);
        errno = EPERM;
        return -1;
    }
    return NEXT(process_vm_readv)(pid, lvec, liovcnt, rvec, riovcnt, flags);
}
