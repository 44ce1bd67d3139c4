#include "src/guest/fortran.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPELLINGS = 4, MOST_COPIES = 16 };

/* One of Open MPI's common blocks. It is looked up, since an MPI without Fortran lacks it. A module
 * that was opened with RTLD_LOCAL may have a copy of its own. */
typedef struct {
    const char *names[SPELLINGS];
    const void *copies[MOST_COPIES];
    int count;
} common_block;

static common_block in_place = {.names = {"mpi_fortran_in_place_", "mpi_fortran_in_place__",
                                          "mpi_fortran_in_place", "MPI_FORTRAN_IN_PLACE"}};
static common_block bottom = {.names = {"mpi_fortran_bottom_", "mpi_fortran_bottom__",
                                        "mpi_fortran_bottom", "MPI_FORTRAN_BOTTOM"}};

static bool is_at(const common_block *block, const void *address)
{
    for (int i = 0; i < block->count; i++)
        if (block->copies[i] == address)
            return true;
    return false;
}

static void look_in(void *object, common_block *block)
{
    for (int i = 0; i < SPELLINGS && block->count < MOST_COPIES; i++) {
        const void *copy = dlsym(object, block->names[i]);
        if (copy && !is_at(block, copy))
            block->copies[block->count++] = copy;
    }
}

static void find_blocks(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    struct link_map *each = NULL;
    for (dlinfo(program, RTLD_DI_LINKMAP, &each); each; each = each->l_next) {
        void *object = dlopen(each->l_prev ? each->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
        if (object) {
            look_in(object, &in_place);
            look_in(object, &bottom);
            dlclose(object);
        }
    }
    dlclose(program);
    dlerror();
}

void *ct_fortran_buffer(void *address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_blocks);
    return is_at(&in_place, address) ? MPI_IN_PLACE
           : is_at(&bottom, address) ? MPI_BOTTOM
                                     : address;
}

void ct_fortran_is_missing(void)
{
    fputs("colltune: the program calls MPI from Fortran, but links no Fortran bindings\n", stderr);
    abort();
}
