/* by_handle LIBRARY FUNCTION...: calls functions by dlsym on a library's own handle, as ctypes and
 * other foreign function interfaces do. It links no MPI, and every argument is NULL. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    for (int i = 2; library && i < argc; i++) {
        int (*function)(void *, void *) = (int (*)(void *, void *))dlsym(library, argv[i]);
        if (!function || function(NULL, NULL) != 0)
            return 1;
    }
    if (!library)
        fprintf(stderr, "%s\n", dlerror());
    return !library;
}
