#include "src/guest/fortran.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPELLINGS = 4 };

/* Open MPI's common blocks. They are looked up, since an MPI without Fortran lacks them. */
static const char *const IN_PLACE[SPELLINGS] = {"mpi_fortran_in_place_", "mpi_fortran_in_place__",
                                                "mpi_fortran_in_place", "MPI_FORTRAN_IN_PLACE"};
static const char *const BOTTOM[SPELLINGS] = {"mpi_fortran_bottom_", "mpi_fortran_bottom__",
                                              "mpi_fortran_bottom", "MPI_FORTRAN_BOTTOM"};
static void *_Atomic in_place;
static void *_Atomic bottom;

/* In the order in which the MPI's own bindings find it: the program first, then a module. */
static void find_block(const char *const names[SPELLINGS], void *_Atomic *block)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    void *found = NULL;
    for (int i = 0; i < SPELLINGS && !found; i++) {
        found = dlsym(program, names[i]);
        found = found ? found : ct_next_find(block, names[i], NULL);
    }
    *block = found;
    dlclose(program);
}

static void find_blocks(void)
{
    find_block(IN_PLACE, &in_place);
    find_block(BOTTOM, &bottom);
}

void *ct_fortran_buffer(void *address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_blocks);
    return !address || address == bottom ? MPI_BOTTOM
           : address == in_place         ? MPI_IN_PLACE
                                         : address;
}

void ct_fortran_is_missing(void)
{
    fputs("colltune: the program calls MPI from Fortran, but links no Fortran bindings\n", stderr);
    abort();
}
