#include "db/csv.h"
#include "db/exchange.h"

#include <inttypes.h>
#include <strings.h>

enum { MPI = CT_CSV_CALL_COUNT, ALGORITHM, TIME_US, SEGMENT, FANOUT, RADIX, SPREAD };

static const ct_csv_column COLUMNS[] = {
    CT_CSV_CALL_COLUMNS, {"mpi", false},   {"algorithm", false}, {"time_us", false},
    {"segment", true},   {"fanout", true}, {"radix", true},      {"spread", true},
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

static colltune_status read_link(const ct_csv *row, double time_s, ct_records *records,
                                 colltune_error *error)
{
    ct_link_sample sample = {.time_s = time_s};
    if (!ct_quantity_find(ct_csv_text(row, ALGORITHM), &sample.quantity))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is no point-to-point quantity such as %s",
                       ct_csv_text(row, ALGORITHM), ct_quantity_names[CT_HALF_ROUND_TRIP]);
    CT_TRY(ct_csv_place(row, &sample.layout, &sample.bytes, error));
    CT_APPEND(records->links, sample);
    return COLLTUNE_OK;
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

static colltune_status read_row(ct_csv *row, void *context, colltune_error *error)
{
    ct_records *records = context;
    ct_measurement m = {0};
    double time_us = 0;
    CT_TRY(ct_records_name_mpi(records, ct_csv_text(row, MPI), error));
    CT_TRY(ct_csv_number(row, TIME_US, &time_us, error));
    CT_TRY(ct_time_from_us(time_us, &m.time_s, error));
    if (strcasecmp(ct_csv_text(row, CT_CSV_COLLECTIVE), CT_POINT_TO_POINT) == 0)
        return read_link(row, m.time_s, records, error);
    CT_TRY(ct_csv_call(row, &m.call, error));
    if (ct_layout_ranks(m.call.layout) < 2)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "a collective needs at least two ranks");
    CT_TRY(read_choice(row, &m.choice, error));
    CT_TRY(ct_csv_number(row, SPREAD, &m.spread, error));
    if (m.spread < 0 || m.spread > MOST_SPREAD)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "spread %g is not between 0 and %g", m.spread,
                       MOST_SPREAD);
    CT_APPEND(records->measurements, m);
    return COLLTUNE_OK;
}

colltune_status ct_read_measurement_csv(const char *name, char *text, ct_records *records,
                                        colltune_error *error)
{
    return ct_csv_read(name, text, COLUMNS, CT_LENGTH(COLUMNS), read_row, records, error);
}

void ct_write_measurement_csv(FILE *out, const ct_records *records)
{
    fputs("mpi,collective,algorithm,nodes,ppn,bytes,time_us,segment,fanout,radix,spread\n", out);
    for (size_t i = 0; i < records->links.count; i++) {
        const ct_link_sample *s = &records->links.items[i];
        fprintf(out, "%s," CT_POINT_TO_POINT ",%s,%d,%d,%" PRIu64 ",%.12g,0,0,0,0\n", records->mpi,
                ct_quantity_names[s->quantity], s->layout.nodes, s->layout.ppn, s->bytes,
                1e6 * s->time_s);
    }
    for (size_t i = 0; i < records->measurements.count; i++) {
        const ct_measurement *m = &records->measurements.items[i];
        fprintf(out, "%s,%s,%s,%d,%d,%" PRIu64 ",%.12g,%d,%d,%d,%.6g\n", records->mpi,
                ct_collectives[m->call.collective].name, m->choice.algorithm, m->call.layout.nodes,
                m->call.layout.ppn, m->call.bytes, 1e6 * m->time_s, m->choice.segment_bytes,
                m->choice.fanout, m->choice.radix, m->spread);
    }
}
