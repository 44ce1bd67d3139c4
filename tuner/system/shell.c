#include "tuner/system/shell.h"

#include <string.h>

void ct_strings_free(ct_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (ct_strings){0};
}

char *ct_shell_word(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,/:=@";
    if (*text && !text[strspn(text, plain)])
        return ct_format("%s", text);
    char *word = ct_allocate(4 * strlen(text) + 3, 1);
    char *end = stpcpy(word, "'");
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return word;
}
