/* One table of the OSU Micro-Benchmarks or the Intel MPI Benchmarks: what its title and comments
 * say was timed, and the timings that it gives. */
#ifndef CT_LOG_TABLE_H
#define CT_LOG_TABLE_H

#include "db/import/log_rows.h"
#include "db/import/log_settings.h"
#include "src/core/units.h"

/* What IMB prints once, above all tables of a run. */
typedef struct {
    char datatype[COLLTUNE_NAME_SIZE];
    char reduced_datatype[COLLTUNE_NAME_SIZE];
    bool on_device;
    bool derived; /* its datatypes are */
    bool any_sizes;
} ct_imb_run;

typedef enum { CT_OTHER_BENCHMARK, CT_PING_PONG_TABLE, CT_COLLECTIVE_TABLE } ct_table_kind;

typedef struct {
    size_t line;
    ct_words title;
    ct_table_kind kind;
    colltune_collective collective;
    colltune_choice choice;
    char datatype[COLLTUNE_NAME_SIZE];
    bool on_device;
    char *flaw; /* why it cannot be used, or NULL */
    ct_participants who;
    ct_log_rows body;
} ct_log_table;

void ct_imb_run_read(ct_imb_run *run, const char *comment);

/* The '#' of the first title in the text, or NULL. */
const char *ct_find_title(const char *text);

/* `title` is what ct_find_title gave for one line. */
ct_log_table ct_log_table_begin(const char *title, size_t line, const ct_imb_run *run,
                                ct_log_settings *settings);

/* The table for a further datatype under the same title. */
ct_log_table ct_log_table_after(const ct_log_table *table, size_t line);

/* Whether the line names a datatype, and so ends a table that has had its own. */
bool ct_log_table_is_followed(const ct_log_table *table, const ct_log_line *line);

/* Returns whether the line was the benchmark's own. */
bool ct_log_table_read(ct_log_table *table, const ct_log_line *line);

/* Adds its timings to the file, or names it as passed over. Fails only if the user must say more.
 */
colltune_status ct_log_table_finish(const ct_log_table *table, const ct_import_hints *hints,
                                    ct_import_file *file, colltune_error *error);

void ct_log_table_free(ct_log_table *table);

#endif
