#include "src/core/lines.h"

#include <ctype.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

size_t ct_mark_length(const char *text)
{
    return ct_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

bool ct_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

ct_lines ct_lines_of(const char *name, char *text)
{
    return (ct_lines){name, text + ct_mark_length(text), 0};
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

bool ct_lines_join(ct_lines *lines, char *end)
{
    if (!*lines->rest)
        return false;
    memset(end, ' ', (size_t)(lines->rest - end));
    return ct_lines_next(lines);
}

colltune_status ct_lines_locate(const ct_lines *lines, colltune_status status,
                                colltune_error *error)
{
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s:%zu", lines->name, lines->number);
    return status;
}

static size_t odd_space_length(const char *text)
{
    static const char *const spaces[] = {"\xC2\xA0", "\xE2\x80\xAF", BYTE_ORDER_MARK};
    for (size_t i = 0; i < CT_LENGTH(spaces); i++)
        if (*text == *spaces[i] && strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

void ct_make_spaces_plain(char *text)
{
    char *out = text;
    for (; *text; out++) {
        size_t length = odd_space_length(text);
        *out = (char)(length ? ' ' : *text);
        text += length ? length : 1;
    }
    *out = '\0';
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

void ct_mask_controls(char *text, const char *allowed)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text) && !strchr(allowed, *text))
            *text = '?';
}

/* FNV-1a. */
uint64_t ct_text_digest(uint64_t digest, const char *text, const char *end)
{
    digest = digest ? digest : UINT64_C(14695981039346656037);
    for (; text < end; text++)
        if (*text != '\r')
            digest = (digest ^ (unsigned char)*text) * UINT64_C(1099511628211);
    return digest;
}
