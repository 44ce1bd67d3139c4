/* Straight lines over message size, with the protocol switches found in the data. */
#ifndef CT_PIECEWISE_H
#define CT_PIECEWISE_H

#include <stddef.h>

enum { CT_MAX_PIECES = 12, CT_MAX_SERIES = 4 };

/* No timing repeats more closely than this, so a closer fit earns no further piece. */
#define CT_LEAST_ERROR 0.02

typedef struct {
    int series; /* below CT_MAX_SERIES; all series switch at the same sizes */
    double bytes;
    double time_s;
} ct_timed_size;

/* Neither part is negative. Both are 0 for a series with no data. */
typedef struct {
    double start_s;
    double s_per_byte;
} ct_line;

typedef struct {
    double from_bytes;
    ct_line lines[CT_MAX_SERIES];
} ct_piece;

typedef struct {
    int count; /* 0 with no data */
    ct_piece pieces[CT_MAX_PIECES];
    double error; /* the root of the mean squared relative error */
} ct_piecewise;

/* Fits by relative error, with as many pieces as the Bayesian information criterion allows.
 * Sorts the points. */
ct_piecewise ct_piecewise_fit(ct_timed_size *points, size_t count);

/* One line through all the points, by relative error. */
ct_line ct_line_fit(const ct_timed_size *points, size_t count);

const ct_piece *ct_piecewise_at(const ct_piecewise *fit, double bytes);
double ct_line_time_s(ct_line line, double bytes);

#endif
