/* Preloaded into a program on MPICH over UCX. Idle ranks give up their core, without which more
 * ranks than cores crawl. With SHOW_MESSAGES set, rank 0 prints the size of each message it sends.
 * The functions take only integers and pointers, so UCX's header is not needed. */
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real)(void *);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real(worker);
    if (events == 0)
        sched_yield();
    return events;
}

#define SEND(name)                                                              \
    void *name(void *to, void *data, size_t count, long a, long b, long c)      \
    {                                                                           \
        static void *(*real)(void *, void *, size_t, long, long, long);         \
        if (!real)                                                              \
            *(void **)&real = dlsym(RTLD_NEXT, #name);                          \
        const char *rank = getenv("SHOW_MESSAGES") ? getenv("PMI_RANK") : NULL; \
        if (rank && strcmp(rank, "0") == 0)                                     \
            dprintf(1, "sent %zu\n", count);                                    \
        return real(to, data, count, a, b, c);                                  \
    }

SEND(ucp_tag_send_nb)
SEND(ucp_tag_send_nbx)
