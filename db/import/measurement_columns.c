#include "db/import/measurement_columns.h"

#include <string.h>
#include <strings.h>

static const ct_csv_column COLUMNS[CT_MEASUREMENT_COLUMN_COUNT] = {
    CT_CSV_CALL_COLUMNS,
    {.name = "mpi"},
    {.name = "algorithm"},
    {.name = "time_us"},
    {"segment", .optional = true},
    {"fanout", .optional = true},
    {"radix", .optional = true},
    {"spread", .optional = true},
    {"timing_method", .optional = true},
    {"size_factors", .optional = true},
    {CT_FAULT_COLUMN, .optional = true},
    {CT_STATISTIC_COLUMN, .optional = true},
    {CT_DATATYPE_COLUMN, .optional = true},
    {"ranks", .optional = true},
};

static const char *const CURES[CT_MEASUREMENT_COLUMN_COUNT] = {
    [CT_CSV_COLLECTIVE] = "--collective NAME, or --columns collective=HEADING",
    [CT_CSV_NODES] = "--nodes N, or --columns nodes=HEADING, or --columns ranks=HEADING with --ppn",
    [CT_CSV_PPN] = "--ppn N, or --columns ppn=HEADING",
    [CT_CSV_BYTES] = "--columns bytes=HEADING, or kib= or mib= for those units",
    [CT_CSV_ALGORITHM] = "--algorithm NAME or default, or --columns algorithm=HEADING",
    [CT_CSV_TIME] = "--columns time_us=HEADING, or time_s=, time_ms= or time_ns= for those units",
};

/* Other names for a column, which say that it is in another unit. */
typedef struct {
    const char *name;
    int column;
    double unit_us;
    const char *suffix;
} unit;

static const unit UNITS[] = {
    {"time_s", CT_CSV_TIME, 1e6, NULL},   {"time_ms", CT_CSV_TIME, 1e3, NULL},
    {"time_ns", CT_CSV_TIME, 1e-3, NULL}, {"kib", CT_CSV_BYTES, 0, "K"},
    {"mib", CT_CSV_BYTES, 0, "M"},
};

/* Its name is NULL if there is no such column. */
static unit find_column(const char *name, size_t length)
{
    for (int i = 0; i < CT_MEASUREMENT_COLUMN_COUNT + (int)CT_LENGTH(UNITS); i++) {
        unit each = i < CT_MEASUREMENT_COLUMN_COUNT ? (unit){COLUMNS[i].name, i, 1, NULL}
                                                    : UNITS[i - CT_MEASUREMENT_COLUMN_COUNT];
        if (strncasecmp(name, each.name, length) == 0 && !each.name[length])
            return each;
    }
    return (unit){0};
}

/* A heading may have commas of its own, so it ends at the last one before the next "=". */
static const char *end_of_heading(const char *heading)
{
    const char *comma = strchr(heading, ',');
    const char *equals = comma ? strchr(comma, '=') : NULL;
    return equals ? memrchr(heading, ',', (size_t)(equals - heading)) : strchr(heading, '\0');
}

colltune_status ct_headings_add(ct_headings *headings, const char *text, colltune_error *error)
{
    do {
        text += strspn(text, ", ");
        size_t length = strcspn(text, "= ");
        const char *column = find_column(text, length).name;
        const char *equals = text + length + strspn(text + length, " ");
        if (!column || *equals != '=')
            return CT_FAIL(
                error, COLLTUNE_ERR_USAGE,
                "\"%.*s\" is not as in bytes=HEADING. Before the = goes one of collective, "
                "algorithm, nodes, ppn, ranks, bytes, kib, mib, time_us, time_s, time_ms, "
                "time_ns, or another column of colltune's CSV",
                (int)strcspn(text, ","), text);
        text = end_of_heading(equals + 1);
        int heading_length = (int)(text - equals - 1);
        if (heading_length == 0 || heading_length >= CT_HEADING_SIZE ||
            headings->count == CT_MAX_HEADINGS)
            return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                           "give up to %d headings, each of 1 to %d letters", CT_MAX_HEADINGS,
                           CT_HEADING_SIZE - 1);
        headings->items[headings->count].column = column;
        snprintf(headings->items[headings->count++].heading, CT_HEADING_SIZE, "%.*s",
                 heading_length, equals + 1);
    } while (*text);
    return COLLTUNE_OK;
}

static void fall_back(ct_csv_column *column, const char *text)
{
    column->fallback = text && *text ? text : NULL;
    column->optional |= column->fallback != NULL;
}

static void take_options(const ct_import_hints *hints, ct_measurement_columns *columns)
{
    const int numbers[CT_MEASUREMENT_COLUMN_COUNT] = {[CT_CSV_NODES] = hints->layout.nodes,
                                                      [CT_CSV_PPN] = hints->layout.ppn,
                                                      [CT_CSV_SEGMENT] =
                                                          hints->choice.segment_bytes,
                                                      [CT_CSV_FANOUT] = hints->choice.fanout,
                                                      [CT_CSV_RADIX] = hints->choice.radix};
    for (int i = 0; i < CT_MEASUREMENT_COLUMN_COUNT; i++) {
        columns->items[i].cure = CURES[i];
        if (numbers[i])
            snprintf(columns->numbers[i].text, sizeof columns->numbers[i].text, "%d", numbers[i]);
        fall_back(&columns->items[i], columns->numbers[i].text);
    }
    fall_back(&columns->items[CT_CSV_COLLECTIVE], hints->collective);
    fall_back(&columns->items[CT_CSV_ALGORITHM], hints->choice.algorithm);
    fall_back(&columns->items[CT_CSV_STATISTIC], hints->statistic);
    columns->items[CT_CSV_MPI].optional = true;
}

/* Returns a bit for each column that has a heading of the user's. */
static unsigned take_headings(const ct_headings *headings, ct_measurement_columns *columns)
{
    unsigned renamed = 0;
    for (int i = 0; headings && i < headings->count; i++) {
        unit given = find_column(headings->items[i].column, strlen(headings->items[i].column));
        columns->items[given.column] =
            (ct_csv_column){headings->items[i].heading, .suffix = given.suffix,
                            .cure = "--columns with a heading that the file has"};
        columns->unit_us = given.column == CT_CSV_TIME ? given.unit_us : columns->unit_us;
        renamed |= 1U << given.column;
    }
    return renamed;
}

void ct_measurement_columns_make(const ct_import_hints *hints, ct_measurement_columns *columns)
{
    static const char *const rank_counts[] = {"processes", "procs",  "nprocs", "np",
                                              "tasks",     "ntasks", NULL};
    *columns = (ct_measurement_columns){.unit_us = 1};
    memcpy(columns->items, COLUMNS, sizeof COLUMNS);
    if (!hints)
        return;
    take_options(hints, columns);
    unsigned renamed = take_headings(hints->headings, columns);
    bool is_laid_out_by_options = hints->layout.nodes || hints->layout.ppn;
    /* Otherwise rows for different numbers of ranks would pass for repeats. */
    if (is_laid_out_by_options && !(renamed & (1U << CT_CSV_NODES | 1U << CT_CSV_RANKS)))
        columns->items[CT_CSV_RANKS].aliases = rank_counts;
    for (int i = CT_CSV_NODES; i <= CT_CSV_PPN; i++)
        if (is_laid_out_by_options || renamed >> CT_CSV_RANKS & 1)
            columns->items[i].optional = !(renamed >> i & 1);
}
