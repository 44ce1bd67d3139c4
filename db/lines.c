#include "db/lines.h"

#include <ctype.h>
#include <string.h>

ct_lines ct_lines_of(const char *name, char *text)
{
    bool marked = strncmp(text, "\xEF\xBB\xBF", 3) == 0;
    return (ct_lines){name, marked ? text + 3 : text, 0};
}

char *ct_lines_next(ct_lines *lines)
{
    char *line = lines->rest;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    *end = '\0';
    lines->number++;
    return line;
}

colltune_status ct_lines_locate(const ct_lines *lines, colltune_status status,
                                colltune_error *error)
{
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s:%zu", lines->name, lines->number);
    return status;
}

char *ct_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = strchr(text, '\0');
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text;
}
