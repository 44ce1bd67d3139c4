#include "db/import/measurement_csv.h"

#include "db/import/datatypes.h"
#include "db/import/log_layout.h"
#include "db/import/measurement_columns.h"

#include <strings.h>

static const double MOST_SPREAD = 100;

typedef struct {
    ct_measurement_columns columns;
    ct_records *records;
} reader;

/* A column of ranks stands in for that of the nodes, or of the ranks per node. */
static colltune_status read_place(const ct_csv *row, colltune_layout *layout, uint64_t *bytes,
                                  colltune_error *error)
{
    CT_TRY(ct_csv_place(row, layout, bytes, error));
    bool has_nodes = ct_csv_has(row, CT_CSV_NODES);
    uint64_t ranks = 0;
    if (!has_nodes || !ct_csv_has(row, CT_CSV_PPN))
        CT_TRY(ct_csv_count(row, CT_CSV_RANKS, 1, CT_MAX_RANKS, &ranks, error));
    if (ranks > 0)
        return ct_layout_of_ranks((int)ranks,
                                  (colltune_layout){layout->nodes, has_nodes ? 0 : layout->ppn},
                                  layout, error);
    if (!layout->nodes || !layout->ppn)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "this row does not say its %s; give --%s, or name the column with --columns",
                       layout->nodes ? "ranks per node" : "nodes", layout->nodes ? "ppn" : "nodes");
    return COLLTUNE_OK;
}

static colltune_status read_call(const ct_csv *row, colltune_call *call, colltune_error *error)
{
    CT_TRY(ct_parse_collective(ct_csv_text(row, CT_CSV_COLLECTIVE), &call->collective, error));
    return read_place(row, &call->layout, &call->bytes, error);
}

static colltune_status read_quantity(const ct_csv *row, ct_excluded_timing *timing,
                                     colltune_error *error)
{
    ct_quantity quantity = 0;
    if (!ct_quantity_find(ct_csv_text(row, CT_CSV_ALGORITHM), &quantity))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is no point-to-point quantity such as %s",
                       ct_csv_text(row, CT_CSV_ALGORITHM), ct_quantity_names[CT_HALF_ROUND_TRIP]);
    snprintf(timing->probe, sizeof timing->probe, "%s", ct_quantity_names[quantity]);
    timing->choice = ct_choice_named(CT_DEFAULT);
    return read_place(row, &timing->layout, &timing->bytes, error);
}

static colltune_status read_choice(const ct_csv *row, colltune_choice *choice,
                                   colltune_error *error)
{
    const char *name = ct_csv_text(row, CT_CSV_ALGORITHM);
    if (!ct_name_is_plain(name))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "algorithm \"%s\" must be 1 to %d letters, digits and _-.+", name,
                       COLLTUNE_NAME_SIZE - 1);
    /* Where --collective stands in for a column, a spreadsheet's last row has its label here. */
    static const char *const summaries[] = {"total", "totals", "sum", "average", "mean"};
    for (size_t i = 0; i < CT_LENGTH(summaries); i++)
        if (strcasecmp(name, summaries[i]) == 0)
            return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                           "\"%s\" is no algorithm; take out rows of totals", name);
    *choice = ct_choice_named(name);
    int *parameters[] = {&choice->segment_bytes, &choice->fanout, &choice->radix};
    for (int column = CT_CSV_SEGMENT; column <= CT_CSV_RADIX; column++) {
        uint64_t value = 0;
        CT_TRY(ct_csv_count(row, column, 0, INT32_MAX, &value, error));
        *parameters[column - CT_CSV_SEGMENT] = (int)value;
    }
    return COLLTUNE_OK;
}

static colltune_status read_collective(ct_csv *row, ct_excluded_timing *timing, bool *uneven,
                                       colltune_error *error)
{
    colltune_call call = {0};
    CT_TRY(read_call(row, &call, error));
    if (ct_layout_ranks(call.layout) < 2)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "a collective needs at least two ranks");
    snprintf(timing->probe, sizeof timing->probe, "%s", ct_collectives[call.collective].name);
    timing->layout = call.layout;
    timing->bytes = call.bytes;
    *uneven = ct_collectives[call.collective].uneven;
    return read_choice(row, &timing->choice, error);
}

static colltune_status read_style(const ct_csv *row, bool uneven, ct_excluded_timing *timing,
                                  colltune_error *error)
{
    const char *method = ct_csv_text(row, CT_CSV_METHOD);
    if (*method && !ct_method_find(method, &timing->method))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "timing_method \"%s\" is not clock, slowest or root", method);
    if (!ct_factors_parse(ct_csv_text(row, CT_CSV_FACTORS), &timing->factors) ||
        timing->factors.count > (uneven ? ct_layout_ranks(timing->layout) : 0))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "size_factors must be numbers, at most one for each rank, of a collective "
                       "such as gatherv");
    return COLLTUNE_OK;
}

static colltune_status read_fault(const ct_csv *row, ct_records *records, colltune_error *error)
{
    const char *name = ct_csv_text(row, CT_CSV_FAULT);
    ct_fault fault = {.kind = CT_WRONG};
    while (fault.kind < CT_FAULT_KIND_COUNT && strcasecmp(name, ct_fault_names[fault.kind]) != 0)
        fault.kind++;
    if (fault.kind == CT_FAULT_KIND_COUNT)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       CT_FAULT_COLUMN " \"%s\" is not wrong, crashed or hung", name);
    CT_TRY(read_call(row, &fault.call, error));
    CT_TRY(read_choice(row, &fault.choice, error));
    CT_APPEND(records->faults, fault);
    return COLLTUNE_OK;
}

/* Makes the last measurement a benchmark's timing, if the row says more of it. */
static colltune_status read_likeness(const ct_csv *row, ct_records *records, colltune_error *error)
{
    const char *statistic = ct_csv_text(row, CT_CSV_STATISTIC);
    ct_benchmark_timing t = {records->measurements.items[records->measurements.count - 1],
                             .lacks_slowest = strcasecmp(statistic, CT_AVERAGE) == 0};
    if (*statistic && !t.lacks_slowest && strcasecmp(statistic, CT_SLOWEST) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the statistic \"%s\" is not " CT_SLOWEST " or " CT_AVERAGE, statistic);
    t.average_s = t.lacks_slowest ? t.timing.time_s : 0;
    ct_name_datatype(ct_csv_text(row, CT_CSV_DATATYPE), t.datatype);
    if (t.lacks_slowest || t.datatype[0]) {
        records->measurements.count--;
        CT_APPEND(records->benchmarked, t);
    }
    return COLLTUNE_OK;
}

static colltune_status read_row(ct_csv *row, void *context, colltune_error *error)
{
    const reader *r = context;
    ct_records *records = r->records;
    ct_excluded_timing t = {0};
    double time_us = 0;
    bool uneven = false;
    if (ct_csv_has(row, CT_CSV_MPI))
        CT_TRY(ct_records_name_mpi(records, ct_csv_text(row, CT_CSV_MPI), error));
    if (*ct_csv_text(row, CT_CSV_FAULT))
        return read_fault(row, records, error);
    CT_TRY(ct_csv_number(row, CT_CSV_TIME, &time_us, error));
    CT_TRY(ct_time_from_us(time_us * r->columns.unit_us, &t.time_s, error));
    CT_TRY(strcasecmp(ct_csv_text(row, CT_CSV_COLLECTIVE), CT_POINT_TO_POINT) == 0
               ? read_quantity(row, &t, error)
               : read_collective(row, &t, &uneven, error));
    CT_TRY(ct_csv_number(row, CT_CSV_SPREAD, &t.spread, error));
    if (t.spread < 0 || t.spread > MOST_SPREAD)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "spread %g is not between 0 and %g", t.spread,
                       MOST_SPREAD);
    CT_TRY(read_style(row, uneven, &t, error));
    /* Other programs give the whole job's layout for a ping-pong between two of its ranks. */
    ct_link_sample link = {0, t.layout, t.bytes, t.time_s};
    size_t measured = records->measurements.count;
    if (!*ct_csv_text(row, CT_CSV_METHOD) && ct_quantity_find(t.probe, &link.quantity))
        CT_APPEND(records->links, link);
    else
        ct_records_file(records, &t);
    return records->measurements.count > measured ? read_likeness(row, records, error)
                                                  : COLLTUNE_OK;
}

bool ct_is_measurement_csv(const char *text, const ct_import_hints *hints)
{
    ct_measurement_columns columns;
    ct_measurement_columns_make(hints, &columns);
    return ct_csv_has_header(text, columns.items, CT_MEASUREMENT_COLUMN_COUNT);
}

colltune_status ct_read_hinted_csv(const char *name, char *text, const ct_import_hints *hints,
                                   ct_records *records, colltune_error *error)
{
    reader r = {.records = records};
    ct_measurement_columns_make(hints, &r.columns);
    return ct_csv_read(name, text, r.columns.items, CT_MEASUREMENT_COLUMN_COUNT, read_row, &r,
                       error);
}
