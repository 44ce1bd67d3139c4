/* What an import passes over, to be named to the user. */
#ifndef CT_OMISSIONS_H
#define CT_OMISSIONS_H

#include "src/core/memory.h"
#include "src/core/status.h"

typedef struct {
    size_t line; /* of the first; 0 if it has none */
    size_t count;
    char *what;
    char *why;
} ct_omission;

typedef struct {
    ct_omission *items;
    size_t count;
    size_t unnamed; /* those that came after the list was full */
} ct_omissions;

/* Omissions of the same thing for the same reason are counted as one. */
void ct_omit(ct_omissions *omissions, size_t line, const char *what, const char *why);
void ct_omissions_free(ct_omissions *omissions);

#endif
