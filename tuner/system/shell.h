/* The words of a command. */
#ifndef CT_SHELL_H
#define CT_SHELL_H

#include "src/core/memory.h"

typedef CT_LIST(char *) ct_strings;

void ct_strings_free(ct_strings *strings);

/* The text as one word of a shell command. The caller frees it. */
char *ct_shell_word(const char *text);

#endif
