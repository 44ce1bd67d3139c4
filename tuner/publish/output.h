/* Commands build one JSON document, and print either it or tables drawn from it. */
#ifndef CT_OUTPUT_H
#define CT_OUTPUT_H

#include "src/core/measurement.h"
#include "src/table/write.h"

#include <time.h>

typedef enum {
    CT_AS_TEXT,
    CT_AS_CHOICE, /* the row's algorithm with its parameters */
    CT_AS_NUMBER,
    CT_AS_BYTES,
    CT_AS_MICROSECONDS,
    CT_AS_PERCENT,
    CT_AS_FACTOR,
} ct_style;

/* A list of columns ends with an empty one. */
typedef struct {
    const char *key;
    const char *heading;
    ct_style style;
} ct_column;

/* Prints nothing for no rows, and leaves out the columns that no row has. */
void ct_print_table(const char *title, const cJSON *rows, const ct_column *columns);

void ct_print_json(const cJSON *document);

/* Keeps six digits. Adds nothing for a NAN. */
void ct_json_add_figure(cJSON *object, const char *key, double value);

/* Keeps four digits. A NAN becomes null. */
cJSON *ct_json_time_us(double time_s);

/* In UTC, as in 2026-01-31T12:00:00Z. */
void ct_json_add_moment(cJSON *object, const char *key, time_t moment);

/* Takes over `text`. */
void ct_json_add_text(cJSON *object, const char *key, char *text);

void ct_json_add_sizes(cJSON *object, const char *key, const ct_sizes *sizes);
void ct_json_add_place(cJSON *object, colltune_layout layout, uint64_t bytes);
void ct_json_add_call(cJSON *object, const colltune_call *call);

#endif
