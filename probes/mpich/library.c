#include "probes/mpich/library.h"

#include <link.h>
#include <string.h>

typedef struct {
    const char *start;
    const char *mark;
    const char *found;
} quest;

static void search_segment(quest *q, const char *at, const char *end)
{
    while (!q->found && (at = memmem(at, (size_t)(end - at), q->start, strlen(q->start)))) {
        const char *terminator = memchr(at, '\0', (size_t)(end - at));
        if (!terminator)
            return;
        q->found = strstr(at, q->mark) ? at : NULL;
        at = terminator;
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    quest *q = context;
    for (int i = 0; strstr(object->dlpi_name, "/libmpi") && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers. */
        const char *at = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R)
            search_segment(q, at, at + segment->p_filesz);
    }
    return q->found != NULL;
}

const char *ct_find_in_library(const char *start, const char *mark)
{
    quest q = {start, mark, NULL};
    dl_iterate_phdr(search_object, &q);
    return q.found;
}
