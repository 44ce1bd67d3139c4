#include "db/import/log_prefix.h"

#include "src/core/lines.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

/* A longer number is a time in seconds. */
enum { MOST_RANK_DIGITS = 8 };

void ct_make_line_plain(char *line)
{
    char *out = line;
    for (const char *in = line; *in; in++) {
        const char *end =
            in[0] == '\033' && in[1] == '[' ? in + 2 + strspn(in + 2, DIGITS ";") : in;
        if (end > in && (*end == 'm' || *end == 'K'))
            in = end;
        else
            *out++ = (char)(*in == '\t' ? ' ' : *in);
    }
    *out = '\0';
}

/* The end of a tag such as [0], [1,0], [job@1,0], 0: or node7: that starts here, or NULL. */
static const char *end_of_tag(const char *at, bool starts_word)
{
    bool bracketed = *at == '[';
    if (!bracketed && !starts_word)
        return NULL;
    const char *name = at + bracketed;
    const char *end = name + strcspn(name, " :[]<");
    size_t digits = strspn(name, DIGITS);
    bool is_rank =
        digits > 0 && digits <= MOST_RANK_DIGITS && (name + digits == end || name[digits] == ',');
    bool is_named =
        isalpha((unsigned char)*name) && (!bracketed || memchr(name, '@', (size_t)(end - name)));
    bool is_closed = bracketed ? *end == ']' : *end == ':' && (!end[1] || end[1] == ' ');
    return is_closed && (is_rank || is_named) ? end : NULL;
}

ct_prefix ct_prefix_of(const char *line, const char *end)
{
    ct_prefix prefix = {0};
    line += strspn(line, " ");
    if (line < end && end - line < (long)sizeof prefix.text)
        memcpy(prefix.text, line, (size_t)(end - line));
    for (const char *at = prefix.text; *at; at++) {
        const char *tag_end = end_of_tag(at, at == prefix.text || at[-1] == ' ' ||
                                                 (at[-1] == ':' && isalpha((unsigned char)*at)));
        if (tag_end)
            prefix.writer = ct_text_digest(prefix.writer, at, tag_end);
    }
    return prefix;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]))
        length++;
    return length;
}

/* Any word stands for a word, any number for a number, and spaces do not count. */
char *ct_after_prefix(const ct_prefix *prefix, char *line)
{
    for (const char *pattern = prefix->text; *(pattern += strspn(pattern, " "));) {
        line += strspn(line, " ");
        size_t wanted = word_length(pattern);
        size_t found = word_length(line);
        bool needs_number = strspn(pattern, DIGITS) == wanted;
        if (wanted ? !found || (needs_number && strspn(line, DIGITS) != found) : *line != *pattern)
            return NULL;
        pattern += wanted ? wanted : 1;
        line += wanted ? found : 1;
    }
    return line;
}

static void take_out(char *text, const char *tag, bool with_space)
{
    size_t length = strlen(tag);
    char *out = text;
    for (const char *in = text; *in;) {
        if (*in == *tag && strncmp(in, tag, length) == 0)
            in += length + (with_space && in[length] == ' ');
        else
            *out++ = *in++;
    }
    *out = '\0';
}

char *ct_after_own_prefix(const ct_prefix *prefix, char *line)
{
    char *rest = ct_after_prefix(prefix, line);
    if (!rest || rest == line)
        return rest;
    ct_prefix own = ct_prefix_of(line, rest);
    if (own.writer != prefix->writer)
        return NULL;
    bool with_space = strchr(prefix->text, '\0')[-1] == ' ';
    if (strchr(own.text, '<'))
        take_out(rest, own.text, with_space);
    if (strchr(own.text, '['))
        take_out(rest, strrchr(own.text, '['), with_space);
    return rest;
}
