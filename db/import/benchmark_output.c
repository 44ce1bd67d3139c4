#include "db/import/benchmark_output.h"

#include "db/import/log_prefix.h"
#include "db/import/log_table.h"
#include "src/core/lines.h"

#include <string.h>

enum { MOST_WRITERS = 64 };

/* A process that prints tables, and its latest. Tags tell apart several that run at once. */
typedef struct {
    ct_prefix prefix;
    ct_log_table table;
    bool has_only_title;
} writer;

typedef struct {
    const ct_import_hints *hints;
    ct_import_file *file;
    ct_log_settings settings;
    ct_imb_run imb_run;
    ct_prefix usual; /* of the latest title, or at first of the one to come */
    int count;
    writer writers[MOST_WRITERS]; /* by the line of their title */
} reader;

static colltune_status finish(reader *r, ct_log_table *table, colltune_error *error)
{
    colltune_status status = ct_log_table_finish(table, r->hints, r->file, error);
    ct_log_table_free(table);
    return status;
}

static colltune_status retire(reader *r, int index, colltune_error *error)
{
    colltune_status status = finish(r, &r->writers[index].table, error);
    r->count--;
    memmove(&r->writers[index], &r->writers[index + 1],
            (size_t)(r->count - index) * sizeof(writer));
    return status;
}

static colltune_status read_title(reader *r, const char *line, const char *title, size_t number,
                                  colltune_error *error)
{
    r->usual = ct_prefix_of(line, title);
    uint64_t rival_bytes = 0;
    for (int i = r->count; i-- > 0;) {
        writer *earlier = &r->writers[i];
        if (earlier->prefix.writer == r->usual.writer) {
            rival_bytes = ct_log_rows_next_bytes(&earlier->table.body);
            CT_TRY(retire(r, i, error));
        } else if (!earlier->prefix.writer) {
            ct_log_rows_interrupt(&earlier->table.body, CT_TABLE_ENDED);
        }
    }
    if (r->count == MOST_WRITERS)
        CT_TRY(retire(r, 0, error));
    writer *next = &r->writers[r->count++];
    *next = (writer){r->usual, ct_log_table_begin(title, number, &r->imb_run, &r->settings), true};
    next->table.body.rival_bytes = rival_bytes;
    return COLLTUNE_OK;
}

/* Sets *rest to what follows the prefix, unless the line is of no writer. */
static writer *writer_of(reader *r, char *line, char **rest)
{
    for (int i = r->count; i-- > 0;) {
        writer *w = &r->writers[i];
        /* What stood before the title was then no prefix, but the end of an unfinished line. */
        if (w->has_only_title && i == r->count - 1 && *line == '#')
            r->usual = w->prefix = (ct_prefix){0};
        char *own = ct_after_own_prefix(&w->prefix, line);
        if (own) {
            w->has_only_title = false;
            *rest = own;
            return w;
        }
    }
    return NULL;
}

/* Any rank may report it, and IMB's row may still show no defect. */
static bool reports_wrong_data(const char *line)
{
    return strstr(line, "DATA VALIDATION ERROR") || strstr(line, "Got invalid buffer");
}

static colltune_status read_line(reader *r, char *text, ct_log_line line, colltune_error *error)
{
    ct_make_line_plain(text);
    const char *title = ct_find_title(text);
    if (title)
        return read_title(r, text, title, line.number, error);
    if (r->count > 0 && reports_wrong_data(text))
        r->writers[r->count - 1].table.body.failed = true;
    char *rest = NULL;
    writer *w = writer_of(r, text, &rest);
    rest = w ? rest : ct_after_prefix(&r->usual, text);
    line.text = ct_trim(rest ? rest : text);
    line.width = (size_t)(line.text - text) + strlen(line.text);
    if (w && ct_log_table_is_followed(&w->table, &line)) {
        ct_log_table done = w->table;
        w->table = ct_log_table_after(&done, line.number);
        CT_TRY(finish(r, &done, error));
    }
    if (w && ct_log_table_read(&w->table, &line))
        return COLLTUNE_OK;
    if (strchr(line.text, '#'))
        ct_imb_run_read(&r->imb_run, strchr(line.text, '#'));
    ct_log_settings_read(&r->settings, line.text, line.number);
    return COLLTUNE_OK;
}

static ct_prefix prefix_of_first_title(const char *text)
{
    const char *title = ct_find_title(text);
    const char *start = title;
    while (start > text && !strchr("\r\n", start[-1]))
        start--;
    char *plain = ct_format("%.*s", (int)(title - start), start);
    ct_make_line_plain(plain);
    ct_prefix prefix = ct_prefix_of(plain, strchr(plain, '\0'));
    free(plain);
    return prefix;
}

bool ct_has_benchmark_output(const char *text)
{
    return ct_find_title(text);
}

colltune_status ct_read_benchmark_output(char *text, const ct_import_hints *hints,
                                         ct_import_file *file, colltune_error *error)
{
    reader *r = ct_allocate(1, sizeof *r);
    r->hints = r->settings.hints = hints;
    r->file = file;
    r->usual = prefix_of_first_title(text);
    ct_lines lines = ct_lines_of(file->name, text);
    colltune_status status = COLLTUNE_OK;
    for (char *line; status == COLLTUNE_OK && (line = ct_lines_next(&lines));) {
        bool is_unfinished = strchr(line, '\0') == lines.rest;
        status = read_line(
            r, line, (ct_log_line){.number = lines.number, .is_unfinished = is_unfinished}, error);
    }
    while (status == COLLTUNE_OK && r->count > 0)
        status = retire(r, 0, error);
    for (int i = 0; i < r->count; i++)
        ct_log_table_free(&r->writers[i].table);
    free(r);
    return status;
}
