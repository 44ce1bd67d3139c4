#ifndef NEXT_H
#define NEXT_H

#include <dlfcn.h>

/* The definition of a function that the preloaded library's own hides. */
#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

#endif
