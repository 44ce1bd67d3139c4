/* Writes the measurement CSV. */
#include "db/import/measurement_columns.h"
#include "db/import/measurement_csv.h"
#include "db/store/comparable.h"

#include <inttypes.h>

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

/* The groups of optional columns that a file has, in their order. */
typedef struct {
    FILE *out;
    const char *mpi;
    bool styled, failures, described;
} writer;

static void end_row(const writer *w, const char *fault, const ct_benchmark_timing *described)
{
    if (w->failures)
        fprintf(w->out, ",%s", fault);
    if (w->described)
        fprintf(w->out, ",%s,%s",
                !described                 ? ""
                : described->lacks_slowest ? CT_AVERAGE
                                           : CT_SLOWEST,
                described ? described->datatype : "");
    fputc('\n', w->out);
}

static void write_measurement(const writer *w, const ct_measurement *m)
{
    fprintf(w->out, "%s,%s,%s,%d,%d,%" PRIu64 ",%.12g,%d,%d,%d,%.6g%s", w->mpi,
            ct_collectives[m->call.collective].name, m->choice.algorithm, m->call.layout.nodes,
            m->call.layout.ppn, m->call.bytes, 1e6 * m->time_s, m->choice.segment_bytes,
            m->choice.fanout, m->choice.radix, m->spread, w->styled ? ",clock," : "");
}

/* Without them, whoever reads the timings back could choose an algorithm that has failed. */
static void write_failures(const writer *w, const ct_faults *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        const ct_fault *f = &faults->items[i];
        if (f->kind == CT_ABSENT)
            continue;
        fprintf(w->out, "%s,%s,%s,%d,%d,%" PRIu64 ",,%d,%d,%d,%s", w->mpi,
                ct_collectives[f->call.collective].name, f->choice.algorithm, f->call.layout.nodes,
                f->call.layout.ppn, f->call.bytes, f->choice.segment_bytes, f->choice.fanout,
                f->choice.radix, w->styled ? ",," : "");
        end_row(w, ct_fault_names[f->kind], NULL);
    }
}

void ct_write_measurement_csv(FILE *out, const ct_records *records)
{
    writer w = {out, records->mpi, records->excluded.count > 0, has_failures(&records->faults),
                records->benchmarked.count > 0};
    fprintf(out, "%s%s%s\n", w.styled ? CT_STYLED_HEADER : CT_PLAIN_HEADER,
            w.failures ? "," CT_FAULT_COLUMN : "",
            w.described ? "," CT_STATISTIC_COLUMN "," CT_DATATYPE_COLUMN : "");
    for (size_t i = 0; i < records->links.count; i++) {
        const ct_link_sample *s = &records->links.items[i];
        fprintf(out, "%s," CT_POINT_TO_POINT ",%s,%d,%d,%" PRIu64 ",%.12g,0,0,0,0%s", records->mpi,
                ct_quantity_names[s->quantity], s->layout.nodes, s->layout.ppn, s->bytes,
                1e6 * s->time_s, w.styled ? ",," : "");
        end_row(&w, "", NULL);
    }
    for (size_t i = records->compared_count; i < records->measurements.count; i++) {
        write_measurement(&w, &records->measurements.items[i]);
        end_row(&w, "", NULL);
    }
    ct_common_ground ground = ct_common_ground_of(records);
    for (size_t i = 0; i < records->benchmarked.count; i++) {
        ct_benchmark_timing shown = ct_as_compared(ground, &records->benchmarked.items[i]);
        write_measurement(&w, &shown.timing);
        end_row(&w, "", &shown);
    }
    for (size_t i = 0; i < records->excluded.count; i++) {
        ct_write_timing_cells(out, records->mpi, &records->excluded.items[i]);
        end_row(&w, "", NULL);
    }
    write_failures(&w, &records->faults);
}
