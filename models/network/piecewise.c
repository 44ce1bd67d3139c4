#include "models/network/piecewise.h"

#include "src/core/call.h"
#include "src/core/memory.h"

#include <math.h>

/* Longer series are binned, which keeps the search over switch points quick. */
enum { MAX_BINS = 512, MIN_BINS_PER_PIECE = 3 };

/* A narrower range of sizes is noise, not a protocol. */
static const double LEAST_WIDTH = 1.5;

/* Sums for the least squares of (start + slope x bytes) / time - 1. */
typedef struct {
    double n, u, v, uu, uv, vv; /* u = 1 / time, v = bytes / time */
} moments;

typedef struct {
    double from_bytes;
    moments series[CT_MAX_SERIES];
} bin;

static moments add(moments a, moments b)
{
    return (moments){a.n + b.n, a.u + b.u, a.v + b.v, a.uu + b.uu, a.uv + b.uv, a.vv + b.vv};
}

static moments moments_of(ct_timed_size point)
{
    double u = 1 / point.time_s;
    double v = point.bytes * u;
    return (moments){1, u, v, u * u, u * v, v * v};
}

static double squared_error(moments m, ct_line line)
{
    double a = line.start_s;
    double b = line.s_per_byte;
    return fmax(0, m.n - 2 * (a * m.u + b * m.v) + a * a * m.uu + 2 * a * b * m.uv + b * b * m.vv);
}

static ct_line best_line(moments m)
{
    if (m.n == 0)
        return (ct_line){0};
    double determinant = m.uu * m.vv - m.uv * m.uv;
    ct_line flat = {.start_s = m.u / m.uu};
    if (determinant <= 1e-9 * m.uu * m.vv)
        return flat;
    ct_line free_line = {(m.u * m.vv - m.v * m.uv) / determinant,
                         (m.v * m.uu - m.u * m.uv) / determinant};
    if (free_line.s_per_byte < 0)
        return flat;
    return free_line.start_s < 0 ? (ct_line){.s_per_byte = m.v / m.vv} : free_line;
}

ct_line ct_line_fit(const ct_timed_size *points, size_t count)
{
    moments sums = {0};
    for (size_t i = 0; i < count; i++)
        sums = add(sums, moments_of(points[i]));
    return best_line(sums);
}

static double absorb(moments sums[CT_MAX_SERIES], const bin *next)
{
    double error = 0;
    for (int s = 0; s < CT_MAX_SERIES; s++) {
        sums[s] = add(sums[s], next->series[s]);
        error += squared_error(sums[s], best_line(sums[s]));
    }
    return error;
}

static int by_size(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_timed_size *)a)->bytes, ((const ct_timed_size *)b)->bytes);
}

static int fill_bins(const ct_timed_size *points, size_t count, bin *bins)
{
    size_t per_bin = (count + MAX_BINS - 1) / MAX_BINS;
    size_t held = 0;
    int used = 0;
    for (size_t i = 0; i < count; i++, held++) {
        if (i == 0 || (held >= per_bin && points[i].bytes > points[i - 1].bytes)) {
            bins[used++].from_bytes = points[i].bytes;
            held = 0;
        }
        moments *sums = &bins[used - 1].series[points[i].series];
        *sums = add(*sums, moments_of(points[i]));
    }
    return used;
}

/* [k][end]: the best cut of the first `end` bins into k + 1 pieces. */
typedef struct {
    double error[CT_MAX_PIECES][MAX_BINS + 1];
    int last_start[CT_MAX_PIECES][MAX_BINS + 1];
} cuts;

static void find_cuts(const bin *bins, int count, cuts *best)
{
    for (int end = 1; end <= count; end++) {
        for (int k = 0; k < CT_MAX_PIECES; k++)
            best->error[k][end] = INFINITY;
        moments sums[CT_MAX_SERIES] = {0};
        for (int start = end - 1; start >= 0; start--) {
            double error = absorb(sums, &bins[start]);
            if (start == 0)
                best->error[0][end] = error;
            if (start < MIN_BINS_PER_PIECE || end - start < MIN_BINS_PER_PIECE ||
                (end < count && bins[end].from_bytes < LEAST_WIDTH * bins[start].from_bytes))
                continue;
            for (int k = 1; k < CT_MAX_PIECES; k++) {
                if (best->error[k - 1][start] + error < best->error[k][end]) {
                    best->error[k][end] = best->error[k - 1][start] + error;
                    best->last_start[k][end] = start;
                }
            }
        }
    }
}

static int best_piece_count(const cuts *best, int bins, double points, int series)
{
    int chosen = 1;
    double least = INFINITY;
    for (int pieces = 1; pieces <= CT_MAX_PIECES; pieces++) {
        double variance = best->error[pieces - 1][bins] / points + CT_LEAST_ERROR * CT_LEAST_ERROR;
        double score = points * log(variance) + pieces * (2 * series + 1) * log(points);
        if (score < least) {
            least = score;
            chosen = pieces;
        }
    }
    return chosen;
}

ct_piecewise ct_piecewise_fit(ct_timed_size *points, size_t count)
{
    ct_piecewise fit = {0};
    if (count == 0)
        return fit;
    ct_sort(points, count, sizeof *points, by_size);
    unsigned present = 0;
    for (size_t i = 0; i < count; i++)
        present |= 1U << points[i].series;
    bin *bins = ct_allocate(MAX_BINS, sizeof *bins);
    cuts *best = ct_allocate(1, sizeof *best);
    int end = fill_bins(points, count, bins);
    find_cuts(bins, end, best);

    fit.count = best_piece_count(best, end, (double)count, __builtin_popcount(present));
    fit.error = sqrt(best->error[fit.count - 1][end] / (double)count);
    for (int k = fit.count - 1; k >= 0; k--) {
        int start = best->last_start[k][end];
        moments sums[CT_MAX_SERIES] = {0};
        for (; end > start; end--)
            absorb(sums, &bins[end - 1]);
        fit.pieces[k].from_bytes = k > 0 ? bins[start].from_bytes : 0;
        for (int s = 0; s < CT_MAX_SERIES; s++)
            fit.pieces[k].lines[s] = best_line(sums[s]);
    }
    free(best);
    free(bins);
    return fit;
}

const ct_piece *ct_piecewise_at(const ct_piecewise *fit, double bytes)
{
    int piece = 0;
    while (piece + 1 < fit->count && fit->pieces[piece + 1].from_bytes <= bytes)
        piece++;
    return &fit->pieces[piece];
}

double ct_line_time_s(ct_line line, double bytes)
{
    return line.start_s + line.s_per_byte * bytes;
}
