/* Texts inside MPICH's shared library, which ships its decision trees in no other form. */
#ifndef CT_MPICH_LIBRARY_H
#define CT_MPICH_LIBRARY_H

/* The first C string that begins with `start` and contains `mark`, or NULL. */
const char *ct_find_in_library(const char *start, const char *mark);

#endif
