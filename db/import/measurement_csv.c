#include "db/import/measurement_csv.h"

#include "db/import/csv.h"
#include "db/import/exchange.h"

#include <inttypes.h>
#include <strings.h>

#define FAULT_COLUMN "algorithm_fault"

enum {
    MPI = CT_CSV_CALL_COUNT,
    ALGORITHM,
    TIME_US,
    SEGMENT,
    FANOUT,
    RADIX,
    SPREAD,
    METHOD,
    FACTORS,
    FAULT
};

static const ct_csv_column COLUMNS[] = {
    CT_CSV_CALL_COLUMNS,     {"mpi", false},         {"algorithm", false}, {"time_us", false},
    {"segment", true},       {"fanout", true},       {"radix", true},      {"spread", true},
    {"timing_method", true}, {"size_factors", true}, {FAULT_COLUMN, true},
};

static const double LEAST_TIME_US = 1e-6;
static const double MOST_TIME_US = 1e12;
static const double MOST_SPREAD = 100;

colltune_status ct_time_from_us(double time_us, double *time_s, colltune_error *error)
{
    if (time_us < LEAST_TIME_US || time_us > MOST_TIME_US)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "a time of %g us is not between %g and %g",
                       time_us, LEAST_TIME_US, MOST_TIME_US);
    *time_s = time_us / 1e6;
    return COLLTUNE_OK;
}

static colltune_status read_quantity(const ct_csv *row, ct_excluded_timing *timing,
                                     colltune_error *error)
{
    ct_quantity quantity = 0;
    if (!ct_quantity_find(ct_csv_text(row, ALGORITHM), &quantity))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is no point-to-point quantity such as %s",
                       ct_csv_text(row, ALGORITHM), ct_quantity_names[CT_HALF_ROUND_TRIP]);
    snprintf(timing->probe, sizeof timing->probe, "%s", ct_quantity_names[quantity]);
    timing->choice = ct_choice_named(CT_DEFAULT);
    return ct_csv_place(row, &timing->layout, &timing->bytes, error);
}

static colltune_status read_choice(const ct_csv *row, colltune_choice *choice,
                                   colltune_error *error)
{
    const char *name = ct_csv_text(row, ALGORITHM);
    if (!ct_name_is_plain(name))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "algorithm \"%s\" must be 1 to %d letters, digits and _-.+", name,
                       COLLTUNE_NAME_SIZE - 1);
    *choice = ct_choice_named(name);
    int *parameters[] = {&choice->segment_bytes, &choice->fanout, &choice->radix};
    for (int column = SEGMENT; column <= RADIX; column++) {
        uint64_t value = 0;
        CT_TRY(ct_csv_count(row, column, 0, INT32_MAX, &value, error));
        *parameters[column - SEGMENT] = (int)value;
    }
    return COLLTUNE_OK;
}

static colltune_status read_collective(ct_csv *row, ct_excluded_timing *timing, bool *uneven,
                                       colltune_error *error)
{
    colltune_call call = {0};
    CT_TRY(ct_csv_call(row, &call, error));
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
    const char *method = ct_csv_text(row, METHOD);
    if (*method && !ct_method_find(method, &timing->method))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "timing_method \"%s\" is not clock, slowest or root", method);
    if (!ct_factors_parse(ct_csv_text(row, FACTORS), &timing->factors) ||
        timing->factors.count > (uneven ? ct_layout_ranks(timing->layout) : 0))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "size_factors must be numbers, at most one for each rank, of a collective "
                       "such as gatherv");
    return COLLTUNE_OK;
}

static colltune_status read_fault(const ct_csv *row, ct_records *records, colltune_error *error)
{
    const char *name = ct_csv_text(row, FAULT);
    ct_fault fault = {.kind = CT_WRONG};
    while (fault.kind < CT_FAULT_KIND_COUNT && strcasecmp(name, ct_fault_names[fault.kind]) != 0)
        fault.kind++;
    if (fault.kind == CT_FAULT_KIND_COUNT)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       FAULT_COLUMN " \"%s\" is not wrong, crashed or hung", name);
    CT_TRY(ct_csv_call(row, &fault.call, error));
    CT_TRY(read_choice(row, &fault.choice, error));
    CT_APPEND(records->faults, fault);
    return COLLTUNE_OK;
}

static colltune_status read_row(ct_csv *row, void *context, colltune_error *error)
{
    ct_records *records = context;
    ct_excluded_timing t = {0};
    double time_us = 0;
    bool uneven = false;
    CT_TRY(ct_records_name_mpi(records, ct_csv_text(row, MPI), error));
    if (*ct_csv_text(row, FAULT))
        return read_fault(row, records, error);
    CT_TRY(ct_csv_number(row, TIME_US, &time_us, error));
    CT_TRY(ct_time_from_us(time_us, &t.time_s, error));
    CT_TRY(strcasecmp(ct_csv_text(row, CT_CSV_COLLECTIVE), CT_POINT_TO_POINT) == 0
               ? read_quantity(row, &t, error)
               : read_collective(row, &t, &uneven, error));
    CT_TRY(ct_csv_number(row, SPREAD, &t.spread, error));
    if (t.spread < 0 || t.spread > MOST_SPREAD)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "spread %g is not between 0 and %g", t.spread,
                       MOST_SPREAD);
    CT_TRY(read_style(row, uneven, &t, error));
    /* Other programs give the whole job's layout for a ping-pong between two of its ranks. */
    ct_link_sample link = {0, t.layout, t.bytes, t.time_s};
    if (!*ct_csv_text(row, METHOD) && ct_quantity_find(t.probe, &link.quantity))
        CT_APPEND(records->links, link);
    else
        ct_records_file(records, &t);
    return COLLTUNE_OK;
}

bool ct_is_measurement_csv(const char *text)
{
    return ct_csv_has_header(text, COLUMNS, CT_LENGTH(COLUMNS));
}

colltune_status ct_read_measurement_csv(const char *name, char *text, ct_records *records,
                                        colltune_error *error)
{
    return ct_csv_read(name, text, COLUMNS, CT_LENGTH(COLUMNS), read_row, records, error);
}

void ct_write_timing_cells(FILE *out, const char *mpi, const ct_excluded_timing *t)
{
    bool is_quantity = ct_quantity_find(t->probe, &(ct_quantity){0});
    char factors[CT_FACTORS_TEXT_SIZE];
    ct_factors_spell(&t->factors, factors);
    fprintf(out, "%s,%s,%s,%d,%d,%" PRIu64 ",%.12g,%d,%d,%d,%.6g,%s,%s", mpi,
            is_quantity ? CT_POINT_TO_POINT : t->probe,
            is_quantity ? t->probe : t->choice.algorithm, t->layout.nodes, t->layout.ppn, t->bytes,
            1e6 * t->time_s, t->choice.segment_bytes, t->choice.fanout, t->choice.radix, t->spread,
            ct_method_names[t->method], factors);
}

static bool has_failures(const ct_faults *faults)
{
    for (size_t i = 0; i < faults->count; i++)
        if (faults->items[i].kind != CT_ABSENT)
            return true;
    return false;
}

/* Without them, whoever reads the timings back could choose an algorithm that has failed. */
static void write_failures(FILE *out, const ct_records *records, bool styled)
{
    for (size_t i = 0; i < records->faults.count; i++) {
        const ct_fault *f = &records->faults.items[i];
        if (f->kind != CT_ABSENT)
            fprintf(out, "%s,%s,%s,%d,%d,%" PRIu64 ",,%d,%d,%d,%s,%s\n", records->mpi,
                    ct_collectives[f->call.collective].name, f->choice.algorithm,
                    f->call.layout.nodes, f->call.layout.ppn, f->call.bytes,
                    f->choice.segment_bytes, f->choice.fanout, f->choice.radix, styled ? ",," : "",
                    ct_fault_names[f->kind]);
    }
}

void ct_write_measurement_csv(FILE *out, const ct_records *records)
{
    bool styled = records->excluded.count > 0;
    bool failures = has_failures(&records->faults);
    const char *end = failures ? ",\n" : "\n";
    fprintf(out, "%s%s\n", styled ? CT_STYLED_HEADER : CT_PLAIN_HEADER,
            failures ? "," FAULT_COLUMN : "");
    for (size_t i = 0; i < records->links.count; i++) {
        const ct_link_sample *s = &records->links.items[i];
        fprintf(out, "%s," CT_POINT_TO_POINT ",%s,%d,%d,%" PRIu64 ",%.12g,0,0,0,0%s%s",
                records->mpi, ct_quantity_names[s->quantity], s->layout.nodes, s->layout.ppn,
                s->bytes, 1e6 * s->time_s, styled ? ",," : "", end);
    }
    for (size_t i = 0; i < records->measurements.count; i++) {
        const ct_measurement *m = &records->measurements.items[i];
        fprintf(out, "%s,%s,%s,%d,%d,%" PRIu64 ",%.12g,%d,%d,%d,%.6g%s%s", records->mpi,
                ct_collectives[m->call.collective].name, m->choice.algorithm, m->call.layout.nodes,
                m->call.layout.ppn, m->call.bytes, 1e6 * m->time_s, m->choice.segment_bytes,
                m->choice.fanout, m->choice.radix, m->spread, styled ? ",clock," : "", end);
    }
    for (size_t i = 0; i < records->excluded.count; i++) {
        ct_write_timing_cells(out, records->mpi, &records->excluded.items[i]);
        fputs(end, out);
    }
    write_failures(out, records, styled);
}
