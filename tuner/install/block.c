#include "tuner/install/block.h"

#include "src/core/lines.h"
#include "src/core/memory.h"

#include <inttypes.h>
#include <string.h>

#define BEGIN "# colltune begin"
#define END "# colltune end"
#define HEADER BEGIN ": format %d, sum %16" PRIx64 ", made %d file, %d directories, %d line end"

enum { FORMAT = 1, MOST_DIRECTORIES = 64 };

static const char *after_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* An editor may have put a byte-order mark before the first line. */
static const char *find_line(const char *text, const char *start)
{
    text += ct_mark_length(text);
    for (; *text; text = after_line(text))
        if (ct_starts_with(text, start))
            return text;
    return NULL;
}

colltune_status ct_block_split(const char *text, ct_split_text *split, colltune_error *error)
{
    *split = (ct_split_text){0};
    const char *begin = find_line(text, BEGIN);
    const char *end = find_line(text, END);
    if (!begin && !end) {
        split->rest = ct_format("%s", text);
        return COLLTUNE_OK;
    }
    int format = 0;
    int made_file = 0;
    int made_line_end = 0;
    uint64_t sum = 0;
    int fields = begin ? sscanf(begin, HEADER, &format, &sum, &made_file, &split->made.directories,
                                &made_line_end)
                       : 0;
    if (format > FORMAT)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "its tuning was installed by a newer colltune");
    if (fields != 5 || !end || end < begin || find_line(after_line(begin), BEGIN) ||
        find_line(after_line(end), END) || split->made.directories < 0 ||
        split->made.directories > MOST_DIRECTORIES)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the lines \"" BEGIN "\" and \"" END "\" were changed, repeated or lost; "
                       "take colltune's lines out by hand");
    const char *after = after_line(end);
    split->made.file = made_file;
    split->edited = sum != ct_text_digest(0, after_line(begin), end);
    split->block = ct_format("%.*s", (int)(after - begin), begin);
    /* Lines that were added after the block still need that line end. */
    bool drops_line_end = made_line_end && !*after && begin > text && begin[-1] == '\n';
    int kept = (int)(begin - text) - drops_line_end;
    /* An editor may since have changed every line end to CRLF. */
    kept -= drops_line_end && kept > 0 && text[kept - 1] == '\r' && end[-2] == '\r';
    split->rest = ct_format("%.*s%s", kept, text, after);
    return COLLTUNE_OK;
}

void ct_split_text_free(ct_split_text *split)
{
    free(split->rest);
    free(split->block);
    *split = (ct_split_text){0};
}

char *ct_block_append(const char *rest, const char *body, ct_made made)
{
    bool lacks_line_end = *rest && strchr(rest, '\0')[-1] != '\n';
    return ct_format("%s%s" HEADER "\n%s" END "\n", rest, lacks_line_end ? "\n" : "", FORMAT,
                     ct_text_digest(0, body, strchr(body, '\0')), made.file, made.directories,
                     lacks_line_end, body);
}
