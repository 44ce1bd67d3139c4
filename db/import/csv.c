#include "db/import/csv.h"

#include "src/core/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LINES_ABOVE_HEADER = 100, MAX_SNIFFED_BYTES = 1 << 16 };

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

/* Cuts off one field, undoing its quotes. Returns NULL if they do not close. They may span
 * lines, unless `lines` is NULL. */
static char *next_field(char **rest, char separator, ct_lines *lines)
{
    char *field = *rest + strspn(*rest, " ");
    char *in = field;
    if (*in == '"') {
        char *out = field;
        for (in++; *in != '"' || in[1] == '"'; *out++ = *in++) {
            if (!*in && !(lines && ct_lines_join(lines, in)))
                return NULL;
            in += *in == '"';
        }
        *out = '\0';
        in += 1 + strspn(in + 1, " ");
        if (*in && *in != separator)
            return NULL;
    }
    char *end = strchr(in, separator);
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return ct_trim(field);
}

/* Empty fields at the end, which spreadsheets add freely, are not counted. */
static colltune_status split(ct_csv *csv, char *line, ct_lines *lines, colltune_error *error)
{
    csv->field_count = 0;
    for (int i = 0; line; i++) {
        char *field = next_field(&line, csv->separator, lines);
        if (!field)
            return BAD(error, "a quoted field does not end where it should");
        if (i < CT_CSV_MAX_FIELDS)
            csv->fields[i] = field;
        if (*field)
            csv->field_count = i + 1;
        if (csv->field_count > CT_CSV_MAX_FIELDS)
            return BAD(error, "more than %d columns", CT_CSV_MAX_FIELDS);
    }
    return COLLTUNE_OK;
}

/* "Time (us)" is "time_us". */
static bool same_heading(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " _-()[]#");
        b += strspn(b, " _-()[]#");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static bool is_called(const ct_csv_column *column, const char *heading)
{
    for (const char *const *alias = column->aliases; alias && *alias; alias++)
        if (same_heading(heading, *alias))
            return true;
    return same_heading(heading, column->name);
}

/* The first that no row or header can do without. */
static int key_column(const ct_csv *csv)
{
    int column = 0;
    while (csv->columns[column].optional)
        column++;
    return column;
}

typedef struct {
    int found;
    unsigned present; /* a bit for each column */
    const char *missing;
    const char *repeated;
} match;

static match match_header(ct_csv *csv)
{
    match result = {0};
    for (int column = csv->column_count - 1; column >= 0; column--) {
        csv->positions[column] = -1;
        for (int i = 0; i < csv->field_count; i++) {
            if (!is_called(&csv->columns[column], csv->fields[i]))
                continue;
            if (csv->positions[column] >= 0 && !csv->columns[column].aliases)
                result.repeated = csv->columns[column].name;
            csv->positions[column] = i;
            result.found++;
            result.present |= 1U << column;
        }
        if (csv->positions[column] < 0 && !csv->columns[column].optional)
            result.missing = csv->columns[column].name;
    }
    csv->width = csv->field_count;
    return result;
}

static colltune_status lacks_header(const ct_csv *csv, match best, colltune_error *error)
{
    if (csv->lines.number == 0)
        return BAD(error, "%s: the file is empty", csv->lines.name);
    char *needs = NULL;
    FILE *out = ct_text_stream(&needs);
    for (int i = 0; i < csv->column_count; i++)
        if (!csv->columns[i].optional)
            fprintf(out, "%s%s", i > key_column(csv) ? "," : "", csv->columns[i].name);
    for (int i = 0; i < csv->column_count; i++)
        if (!csv->columns[i].optional && csv->columns[i].cure && !(best.present >> i & 1))
            fprintf(out, ". For %s, give %s", csv->columns[i].name, csv->columns[i].cure);
    fclose(out);
    ct_error_set(error,
                 "%s: no header row with the column \"%s\" in the first %d lines; it needs %s",
                 csv->lines.name, best.missing, MAX_LINES_ABOVE_HEADER, needs);
    free(needs);
    return COLLTUNE_ERR_INPUT;
}

static colltune_status find_header(ct_csv *csv, colltune_error *error)
{
    match best = {.missing = csv->columns[key_column(csv)].name};
    for (char *line;
         csv->lines.number < MAX_LINES_ABOVE_HEADER && (line = ct_lines_next(&csv->lines));) {
        for (const char *separator = ",;\t|"; *separator; separator++) {
            csv->separator = *separator;
            char *copy = ct_format("%s", line);
            match tried = split(csv, copy, NULL, NULL) == COLLTUNE_OK ? match_header(csv) : best;
            free(copy);
            if (csv->field_count > CT_CSV_MAX_FIELDS)
                return BAD(error, "%s:%zu: more than %d columns", csv->lines.name,
                           csv->lines.number, CT_CSV_MAX_FIELDS);
            if (!tried.missing && tried.repeated)
                return BAD(error, "%s:%zu: two columns are called \"%s\"", csv->lines.name,
                           csv->lines.number, tried.repeated);
            if (!tried.missing)
                return COLLTUNE_OK;
            best = tried.found > best.found ? tried : best;
        }
    }
    return lacks_header(csv, best, error);
}

/* Files that were joined each bring a header, and need not agree on its order. */
static colltune_status read_later_header(ct_csv *csv, colltune_error *error)
{
    match header = match_header(csv);
    if (header.missing)
        return BAD(error, "this header has no \"%s\" column", header.missing);
    return header.repeated ? BAD(error, "two columns are called \"%s\"", header.repeated)
                           : COLLTUNE_OK;
}

/* With its columns in another order, a header is known by having all that are needed. */
static bool is_header(const ct_csv *csv)
{
    int key = key_column(csv);
    for (int i = 0; i < csv->field_count; i++) {
        if (!same_heading(csv->fields[i], csv->columns[key].name))
            continue;
        ct_csv trial = *csv;
        return i == csv->positions[key] || !match_header(&trial).missing;
    }
    return false;
}

static colltune_status read_row(ct_csv *csv, char *line, ct_csv_row_reader read, void *context,
                                colltune_error *error)
{
    if (line[strspn(line, " \t")] == '#')
        return COLLTUNE_OK;
    CT_TRY(split(csv, line, &csv->lines, error));
    if (csv->field_count == 0)
        return COLLTUNE_OK;
    if (is_header(csv))
        return read_later_header(csv, error);
    if (!*ct_csv_text(csv, key_column(csv)))
        return BAD(error, "this row has no %s; take out rows of units, totals or notes",
                   csv->columns[key_column(csv)].name);
    if (csv->field_count > csv->width)
        return BAD(error, "%d fields, but the header has %d", csv->field_count, csv->width);
    return read(csv, context, error);
}

static colltune_status begin(const char *name, char *text, const ct_csv_column *columns,
                             int column_count, ct_csv *csv, colltune_error *error)
{
    ct_make_spaces_plain(text);
    *csv = (ct_csv){ct_lines_of(name, text), .columns = columns, .column_count = column_count};
    return find_header(csv, error);
}

bool ct_csv_has_header(const char *text, const ct_csv_column *columns, int column_count)
{
    char *start = ct_format("%.*s", MAX_SNIFFED_BYTES, text);
    ct_csv csv;
    bool found = begin("", start, columns, column_count, &csv, NULL) == COLLTUNE_OK;
    free(start);
    return found;
}

colltune_status ct_csv_read(const char *name, char *text, const ct_csv_column *columns,
                            int column_count, ct_csv_row_reader read, void *context,
                            colltune_error *error)
{
    ct_csv csv;
    CT_TRY(begin(name, text, columns, column_count, &csv, error));
    for (char *line; (line = ct_lines_next(&csv.lines));) {
        ct_lines start = csv.lines;
        CT_TRY(ct_lines_locate(&start, read_row(&csv, line, read, context, error), error));
    }
    return COLLTUNE_OK;
}

bool ct_csv_has(const ct_csv *row, int column)
{
    return row->positions[column] >= 0;
}

const char *ct_csv_text(const ct_csv *row, int column)
{
    int position = row->positions[column];
    if (position < 0 && row->columns[column].fallback)
        return row->columns[column].fallback;
    return position >= 0 && position < row->field_count ? row->fields[position] : "";
}
