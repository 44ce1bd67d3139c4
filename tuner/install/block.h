/* colltune's lines in a file that is somebody else's. They stand between two marker comments, the
 * first of which says all that is needed to take them out again. */
#ifndef CT_BLOCK_H
#define CT_BLOCK_H

#include "src/core/status.h"

/* What had to be made before the block could be added. */
typedef struct {
    bool file;
    int directories;
} ct_made;

typedef struct {
    char *rest;  /* the text as it would be had the block never been added */
    char *block; /* with its markers; NULL if there is none */
    bool edited; /* its lines are no longer those that were written */
    ct_made made;
} ct_split_text;

/* Fails if the markers are damaged. The caller frees *split, also on failure. */
colltune_status ct_block_split(const char *text, ct_split_text *split, colltune_error *error);
void ct_split_text_free(ct_split_text *split);

/* `rest` with a block of `body`, whole lines, at its end, where it wins. The caller frees it. */
char *ct_block_append(const char *rest, const char *body, ct_made made);

#endif
