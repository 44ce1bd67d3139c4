/* The columns that the store's tables share, and how values go into and out of a row. */
#ifndef CT_STORE_COLUMNS_H
#define CT_STORE_COLUMNS_H

#include "db/store/records.h"
#include "db/store/sql.h"

#define CT_CALL "collective, nodes, ppn, bytes"
#define CT_CHOICE "algorithm, segment, fanout, radix"
#define CT_CALL_COLUMNS                                                              \
    "collective TEXT NOT NULL, nodes INTEGER NOT NULL, ppn INTEGER NOT NULL, bytes " \
    "INTEGER NOT NULL"
#define CT_CHOICE_COLUMNS                                                                \
    "algorithm TEXT NOT NULL, segment INTEGER NOT NULL, fanout INTEGER NOT NULL, radix " \
    "INTEGER NOT NULL"
#define CT_ORIGIN_COLUMNS \
    "run INTEGER NOT NULL REFERENCES runs, at INTEGER NOT NULL DEFAULT (strftime('%s', 'now'))"

/* A statement and its next column, for binding or reading in order. */
typedef struct {
    sqlite3_stmt *statement;
    int column;
} ct_cursor;

typedef struct {
    const char *name;
    const char *columns;
    void (*put)(ct_cursor *c, const void *item);
    bool (*get)(ct_cursor *c, ct_records *records);
    const char *condition; /* on the rows that are loaded, or NULL */
} ct_row_format;

void ct_put_text(ct_cursor *c, const char *text);
void ct_put_int(ct_cursor *c, sqlite3_int64 value);
void ct_put_real(ct_cursor *c, double value);
void ct_put_place(ct_cursor *c, const char *name, colltune_layout layout, uint64_t bytes);
void ct_put_call(ct_cursor *c, const void *item);
void ct_put_choice(ct_cursor *c, const colltune_choice *choice);

/* Those that give a bool fail on a value that colltune cannot have written. */
const char *ct_get_text(ct_cursor *c);
bool ct_get_int(ct_cursor *c, int least, int *value);
bool ct_get_real(ct_cursor *c, double least, double *value);
bool ct_get_name(ct_cursor *c, char name[COLLTUNE_NAME_SIZE]);
bool ct_get_place(ct_cursor *c, colltune_layout *layout, uint64_t *bytes);
bool ct_get_call(ct_cursor *c, colltune_call *call);
bool ct_get_choice(ct_cursor *c, colltune_choice *choice);

#endif
