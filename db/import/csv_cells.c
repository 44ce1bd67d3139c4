/* The numbers in a table's cells, with either decimal mark and with grouped digits. */
#include "db/import/csv.h"

#include "src/core/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)

/* Takes out the marks between thousands, as in 1 024 or 1,024.5, unless they could be a decimal
 * mark. `decimal_mark` is 0 where it is not to be relied on. Returns the mark that went, or 0. */
static char ungroup(char *text, char decimal_mark)
{
    size_t before = strspn(text, DIGITS);
    char mark = text[before];
    if (before < 1 || before > 3 || *text == '0' || !mark || !strchr(".,' ", mark))
        return 0;
    const char *end = text + before;
    int groups = 0;
    for (; *end == mark && strspn(end + 1, DIGITS) == 3; end += 4)
        groups++;
    bool has_decimals = *end && *end != mark && strchr(".,", *end);
    bool certain = groups > 1 || has_decimals || !strchr(".,", mark) || decimal_mark;
    if (groups == 0 || (*end && !has_decimals) || mark == decimal_mark || !certain)
        return 0;
    for (char *at = text + before; groups-- > 0; at += 3)
        memmove(at, at + 1, strlen(at));
    return mark;
}

colltune_status ct_csv_number(ct_csv *row, int column, double *number, colltune_error *error)
{
    const char *name = row->columns[column].name;
    const char *text = ct_csv_text(row, column);
    *number = 0;
    if (!*text && row->columns[column].optional)
        return COLLTUNE_OK;
    ct_words plain;
    bool fits = snprintf(plain.text, sizeof plain.text, "%s", text) < (int)sizeof plain.text;
    char group_mark = ungroup(plain.text, 0);
    char *mark = strpbrk(plain.text, ".,");
    /* A mark that groups digits shows the decimal mark to be the other. */
    const char *shown = group_mark == ',' ? "." : group_mark == '.' ? "," : mark;
    if (shown) {
        bool unclear =
            mark && *mark == ',' && row->separator == ',' && ct_could_group_thousands(text);
        if (unclear || (row->decimal_mark && row->decimal_mark != *shown))
            return BAD(error, "%s \"%s\" is ambiguous; use one decimal mark and no digit grouping",
                       name, text);
        row->decimal_mark = *shown;
    }
    if (mark)
        *mark = '.';
    if (!fits || !ct_parse_number(plain.text, number))
        return BAD(error, "%s \"%s\" is not a plain number", name, text);
    return COLLTUNE_OK;
}

colltune_status ct_csv_count(const ct_csv *row, int column, uint64_t least, uint64_t most,
                             uint64_t *count, colltune_error *error)
{
    const char *name = row->columns[column].name;
    const char *text = ct_csv_text(row, column);
    *count = 0;
    if (!*text && row->columns[column].optional)
        return COLLTUNE_OK;
    ct_words plain;
    bool fits = snprintf(plain.text, sizeof plain.text, "%s", text) < (int)sizeof plain.text;
    ungroup(plain.text, row->decimal_mark);
    if (ct_could_group_thousands(plain.text))
        return BAD(error, "%s \"%s\" is ambiguous; write it with digits only", name, text);
    char *comma = strchr(plain.text, ',');
    if (comma)
        *comma = '.';
    size_t length = strlen(plain.text);
    if (row->columns[column].suffix && length > 0 && strchr(DIGITS, plain.text[length - 1]))
        snprintf(plain.text + length, sizeof plain.text - length, "%s",
                 row->columns[column].suffix);
    if (!fits || ct_parse_bytes(plain.text, count, NULL) != COLLTUNE_OK || *count < least ||
        *count > most)
        return BAD(error, "%s \"%s\" is not a whole number from %" PRIu64 " to %" PRIu64, name,
                   text, least, most);
    return COLLTUNE_OK;
}

colltune_status ct_csv_place(const ct_csv *row, colltune_layout *layout, uint64_t *bytes,
                             colltune_error *error)
{
    uint64_t nodes = 0;
    uint64_t ppn = 0;
    CT_TRY(ct_csv_count(row, CT_CSV_NODES, 1, CT_MAX_RANKS, &nodes, error));
    CT_TRY(ct_csv_count(row, CT_CSV_PPN, 1, CT_MAX_RANKS, &ppn, error));
    if (nodes * ppn > CT_MAX_RANKS)
        return BAD(error, "nodes x ppn is above the limit of %d ranks", CT_MAX_RANKS);
    *layout = (colltune_layout){(int)nodes, (int)ppn};
    return ct_csv_count(row, CT_CSV_BYTES, 0, CT_MAX_BYTES, bytes, error);
}

colltune_status ct_csv_call(const ct_csv *row, colltune_call *call, colltune_error *error)
{
    CT_TRY(ct_parse_collective(ct_csv_text(row, CT_CSV_COLLECTIVE), &call->collective, error));
    return ct_csv_place(row, &call->layout, &call->bytes, error);
}
