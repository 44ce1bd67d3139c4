#include "db/store/rows.h"

#include <inttypes.h>
#include <string.h>

#define CALL "collective, nodes, ppn, bytes"
#define CHOICE "algorithm, segment, fanout, radix"
#define CALL_COLUMNS                                                                 \
    "collective TEXT NOT NULL, nodes INTEGER NOT NULL, ppn INTEGER NOT NULL, bytes " \
    "INTEGER NOT NULL"
#define CHOICE_COLUMNS                                                                   \
    "algorithm TEXT NOT NULL, segment INTEGER NOT NULL, fanout INTEGER NOT NULL, radix " \
    "INTEGER NOT NULL"
#define ORIGIN_COLUMNS \
    "run INTEGER NOT NULL REFERENCES runs, at INTEGER NOT NULL DEFAULT (strftime('%s', 'now'))"

#define PASSED "passed"

#define SINCE_VERSION_2                                                                            \
    "CREATE TABLE conformance (collective TEXT NOT NULL, " CHOICE_COLUMNS ", trial TEXT NOT NULL," \
    " ranks INTEGER NOT NULL, outcome TEXT NOT NULL, " ORIGIN_COLUMNS ");"

const char ct_rows_upgrade[] = SINCE_VERSION_2 "PRAGMA user_version = 2";

const char ct_rows_schema[] =
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,"
    " source TEXT NOT NULL, mpi TEXT NOT NULL, build TEXT, transports TEXT, hosts TEXT, cpu TEXT);"
    "CREATE TABLE measurements (" CALL_COLUMNS ", " CHOICE_COLUMNS
    ", time_s REAL NOT NULL, spread REAL NOT NULL, " ORIGIN_COLUMNS ");"
    "CREATE TABLE links (quantity TEXT NOT NULL, nodes INTEGER NOT NULL, ppn INTEGER NOT NULL,"
    " bytes INTEGER NOT NULL, time_s REAL NOT NULL, " ORIGIN_COLUMNS ");"
    "CREATE TABLE asides (probe TEXT NOT NULL, nodes INTEGER NOT NULL, ppn INTEGER NOT NULL,"
    " bytes INTEGER NOT NULL, " CHOICE_COLUMNS ", method TEXT NOT NULL, factors TEXT NOT NULL,"
    " time_s REAL NOT NULL, spread REAL NOT NULL, " ORIGIN_COLUMNS ");"
    "CREATE TABLE faults (" CALL_COLUMNS ", " CHOICE_COLUMNS ", kind TEXT NOT NULL, " ORIGIN_COLUMNS
    ", UNIQUE (" CALL ", " CHOICE ", kind));"
    "CREATE TABLE scope (" CALL_COLUMNS ", " ORIGIN_COLUMNS ", UNIQUE (" CALL "));"
    "CREATE TABLE algorithms (collective TEXT NOT NULL, name TEXT NOT NULL, id INTEGER NOT "
    "NULL, " ORIGIN_COLUMNS ", UNIQUE (collective, name));"
    "CREATE TABLE facts (name TEXT NOT NULL, text TEXT NOT NULL, " ORIGIN_COLUMNS
    ");" SINCE_VERSION_2;

/* A statement and its next column, for binding or reading in order. */
typedef struct {
    sqlite3_stmt *statement;
    int column;
} cursor;

static void put_text(cursor *c, const char *text)
{
    sqlite3_bind_text(c->statement, ++c->column, text, -1, SQLITE_TRANSIENT);
}

static void put_int(cursor *c, sqlite3_int64 value)
{
    sqlite3_bind_int64(c->statement, ++c->column, value);
}

static void put_real(cursor *c, double value)
{
    sqlite3_bind_double(c->statement, ++c->column, value);
}

static void put_place(cursor *c, const char *name, colltune_layout layout, uint64_t bytes)
{
    put_text(c, name);
    put_int(c, layout.nodes);
    put_int(c, layout.ppn);
    put_int(c, (sqlite3_int64)bytes);
}

static void put_call(cursor *c, const void *item)
{
    const colltune_call *call = item;
    put_place(c, ct_collectives[call->collective].name, call->layout, call->bytes);
}

static void put_choice(cursor *c, const colltune_choice *choice)
{
    put_text(c, choice->algorithm);
    put_int(c, choice->segment_bytes);
    put_int(c, choice->fanout);
    put_int(c, choice->radix);
}

static void put_measurement(cursor *c, const void *item)
{
    const ct_measurement *m = item;
    put_call(c, &m->call);
    put_choice(c, &m->choice);
    put_real(c, m->time_s);
    put_real(c, m->spread);
}

static void put_link(cursor *c, const void *item)
{
    const ct_link_sample *sample = item;
    put_place(c, ct_quantity_names[sample->quantity], sample->layout, sample->bytes);
    put_real(c, sample->time_s);
}

static void put_excluded(cursor *c, const void *item)
{
    const ct_excluded_timing *excluded = item;
    char factors[CT_FACTORS_TEXT_SIZE];
    ct_factors_spell(&excluded->factors, factors);
    put_place(c, excluded->probe, excluded->layout, excluded->bytes);
    put_choice(c, &excluded->choice);
    put_text(c, ct_method_names[excluded->method]);
    put_text(c, factors);
    put_real(c, excluded->time_s);
    put_real(c, excluded->spread);
}

static void put_fault(cursor *c, const void *item)
{
    const ct_fault *fault = item;
    put_call(c, &fault->call);
    put_choice(c, &fault->choice);
    put_text(c, ct_fault_names[fault->kind]);
}

static void put_tried_choice(cursor *c, const void *item)
{
    const ct_trial_outcome *outcome = item;
    put_text(c, ct_collectives[outcome->collective].name);
    put_choice(c, &outcome->choice);
}

static void put_outcome(cursor *c, const void *item)
{
    const ct_trial_outcome *outcome = item;
    put_tried_choice(c, outcome);
    put_text(c, outcome->trial);
    put_int(c, outcome->ranks);
    put_text(c, outcome->passed ? PASSED : ct_fault_names[outcome->kind]);
}

static void put_listing(cursor *c, const void *item)
{
    const ct_listing *listing = item;
    put_text(c, ct_collectives[listing->collective].name);
    put_text(c, listing->name);
    put_int(c, listing->id);
}

static void put_fact(cursor *c, const void *item)
{
    const ct_fact *fact = item;
    put_text(c, fact->name);
    put_text(c, fact->text);
}

static const char *get_text(cursor *c)
{
    return ct_sql_text(c->statement, c->column++);
}

/* The getters return false for a value that colltune cannot have written. */
static bool get_int(cursor *c, int least, int *value)
{
    sqlite3_int64 stored = sqlite3_column_int64(c->statement, c->column++);
    *value = (int)stored;
    return stored >= least && stored <= INT32_MAX;
}

static bool get_real(cursor *c, double least, double *value)
{
    *value = sqlite3_column_double(c->statement, c->column++);
    return *value >= least && *value < 1e12;
}

static bool get_name(cursor *c, char name[COLLTUNE_NAME_SIZE])
{
    const char *text = get_text(c);
    snprintf(name, COLLTUNE_NAME_SIZE, "%s", text);
    return ct_name_is_plain(text);
}

static bool get_place(cursor *c, colltune_layout *layout, uint64_t *bytes)
{
    if (!get_int(c, 1, &layout->nodes) || !get_int(c, 1, &layout->ppn))
        return false;
    *bytes = (uint64_t)sqlite3_column_int64(c->statement, c->column++);
    return (int64_t)layout->nodes * layout->ppn <= CT_MAX_RANKS && *bytes <= CT_MAX_BYTES;
}

static bool get_call(cursor *c, colltune_call *call)
{
    return colltune_collective_find(get_text(c), &call->collective) &&
           get_place(c, &call->layout, &call->bytes);
}

static bool get_choice(cursor *c, colltune_choice *choice)
{
    return get_name(c, choice->algorithm) && get_int(c, 0, &choice->segment_bytes) &&
           get_int(c, 0, &choice->fanout) && get_int(c, 0, &choice->radix);
}

static bool get_measurement(cursor *c, ct_records *records)
{
    ct_measurement m = {0};
    bool sound = get_call(c, &m.call) && get_choice(c, &m.choice) &&
                 get_real(c, 1e-15, &m.time_s) && get_real(c, 0, &m.spread);
    CT_APPEND(records->measurements, m);
    return sound;
}

static bool get_link(cursor *c, ct_records *records)
{
    ct_link_sample s = {0};
    bool sound = ct_quantity_find(get_text(c), &s.quantity) && get_place(c, &s.layout, &s.bytes) &&
                 get_real(c, 1e-15, &s.time_s);
    CT_APPEND(records->links, s);
    return sound;
}

static bool get_excluded(cursor *c, ct_records *records)
{
    ct_excluded_timing a = {0};
    bool sound = get_name(c, a.probe) && get_place(c, &a.layout, &a.bytes) &&
                 get_choice(c, &a.choice) && ct_method_find(get_text(c), &a.method) &&
                 ct_factors_parse(get_text(c), &a.factors) && get_real(c, 1e-15, &a.time_s) &&
                 get_real(c, 0, &a.spread);
    CT_APPEND(records->excluded, a);
    return sound && a.factors.count <= ct_layout_ranks(a.layout);
}

static bool find_kind(const char *name, ct_fault_kind *kind)
{
    while (*kind < CT_FAULT_KIND_COUNT && strcmp(name, ct_fault_names[*kind]) != 0)
        ++*kind;
    return *kind < CT_FAULT_KIND_COUNT;
}

static bool get_fault(cursor *c, ct_records *records)
{
    ct_fault fault = {0};
    bool sound = get_call(c, &fault.call) && get_choice(c, &fault.choice) &&
                 find_kind(get_text(c), &fault.kind);
    CT_APPEND(records->faults, fault);
    return sound;
}

static bool get_outcome(cursor *c, ct_records *records)
{
    ct_trial_outcome o = {0};
    bool sound = colltune_collective_find(get_text(c), &o.collective) && get_choice(c, &o.choice) &&
                 get_name(c, o.trial) && get_int(c, 1, &o.ranks);
    const char *word = get_text(c);
    o.passed = strcmp(word, PASSED) == 0;
    sound = sound && (o.passed || find_kind(word, &o.kind));
    CT_APPEND(records->conformance, o);
    return sound;
}

static bool get_scope(cursor *c, ct_records *records)
{
    colltune_call call = {0};
    bool sound = get_call(c, &call);
    CT_APPEND(records->scope, call);
    return sound;
}

static bool get_listing(cursor *c, ct_records *records)
{
    ct_listing listing = {0};
    bool sound = colltune_collective_find(get_text(c), &listing.collective) &&
                 get_name(c, listing.name) && get_int(c, 0, &listing.id);
    CT_APPEND(records->listings, listing);
    return sound;
}

static bool get_fact(cursor *c, ct_records *records)
{
    const char *name = get_text(c);
    ct_facts_add(&records->facts, name, get_text(c));
    return true;
}

static bool get_mpi(cursor *c, ct_records *records)
{
    return get_name(c, records->mpi);
}

typedef struct {
    const char *name;
    const char *columns;
    void (*put)(cursor *c, const void *item);
    bool (*get)(cursor *c, ct_records *records);
} table;

static const table RUNS = {"runs", "mpi", NULL, get_mpi};
static const table MEASUREMENTS = {"measurements", CALL ", " CHOICE ", time_s, spread",
                                   put_measurement, get_measurement};
static const table LINKS = {"links", "quantity, nodes, ppn, bytes, time_s", put_link, get_link};
static const table EXCLUDED = {
    "asides", "probe, nodes, ppn, bytes, " CHOICE ", method, factors, time_s, spread", put_excluded,
    get_excluded};
static const table FAULTS = {"faults", CALL ", " CHOICE ", kind", put_fault, get_fault};
static const table CONFORMANCE = {"conformance", "collective, " CHOICE ", trial, ranks, outcome",
                                  put_outcome, get_outcome};
static const table SCOPE = {"scope", CALL, put_call, get_scope};
static const table ALGORITHMS = {"algorithms", "collective, name, id", put_listing, get_listing};
static const table FACTS = {"facts", "name, text", put_fact, get_fact};

/* Runs the statement once for each item, with the values that `put` binds. */
static colltune_status run_for_each(const ct_sql *db, const char *sql,
                                    void (*put)(cursor *c, const void *item), const void *items,
                                    size_t count, size_t item_size, colltune_error *error)
{
    if (count == 0)
        return COLLTUNE_OK;
    sqlite3_stmt *statement = NULL;
    colltune_status status = ct_sql_prepare(db, sql, &statement, error);
    for (size_t i = 0; i < count && status == COLLTUNE_OK; i++) {
        put(&(cursor){statement, 0}, (const char *)items + i * item_size);
        status = ct_sql_check(db, sqlite3_step(statement), error);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    return status;
}

static colltune_status insert(const ct_sql *db, int64_t run, const table *into, const void *items,
                              size_t count, size_t item_size, colltune_error *error)
{
    int commas = 0;
    for (const char *letter = into->columns; *letter; letter++)
        commas += *letter == ',';
    char *sql = ct_format("INSERT OR IGNORE INTO %s (run, %s) VALUES (%" PRId64 "%.*s)", into->name,
                          into->columns, run, 2 * (commas + 1), ",?,?,?,?,?,?,?,?,?,?,?,?");
    colltune_status status = run_for_each(db, sql, into->put, items, count, item_size, error);
    free(sql);
    return status;
}

#define ITEMS(list) (list).items, (list).count, sizeof(*(list).items)
#define INSERT(db, run, table, list, error) insert(db, run, table, ITEMS(list), error)

colltune_status ct_rows_insert(const ct_sql *db, int64_t run, const ct_records *batch,
                               colltune_error *error)
{
    CT_TRY(INSERT(db, run, &MEASUREMENTS, batch->measurements, error));
    CT_TRY(INSERT(db, run, &LINKS, batch->links, error));
    CT_TRY(INSERT(db, run, &EXCLUDED, batch->excluded, error));
    CT_TRY(INSERT(db, run, &FAULTS, batch->faults, error));
    CT_TRY(INSERT(db, run, &CONFORMANCE, batch->conformance, error));
    CT_TRY(INSERT(db, run, &SCOPE, batch->scope, error));
    CT_TRY(INSERT(db, run, &ALGORITHMS, batch->listings, error));
    CT_TRY(INSERT(db, run, &FACTS, batch->facts, error));
    return COLLTUNE_OK;
}

colltune_status ct_rows_delete(const ct_sql *db, const ct_records *failures, colltune_error *error)
{
    CT_TRY(run_for_each(
        db, "DELETE FROM faults WHERE (" CALL ", " CHOICE ", kind) = (?,?,?,?,?,?,?,?,?)",
        put_fault, ITEMS(failures->faults), error));
    return run_for_each(db, "DELETE FROM conformance WHERE (collective, " CHOICE ") = (?,?,?,?,?)",
                        put_tried_choice, ITEMS(failures->conformance), error);
}

static colltune_status select_all(const ct_sql *db, const table *from, ct_records *records,
                                  colltune_error *error)
{
    char *sql = ct_format("SELECT %s FROM %s ORDER BY rowid", from->columns, from->name);
    sqlite3_stmt *statement = NULL;
    colltune_status status = ct_sql_prepare(db, sql, &statement, error);
    for (int code = SQLITE_ROW; status == COLLTUNE_OK && code == SQLITE_ROW;) {
        code = sqlite3_step(statement);
        status = ct_sql_check(db, code, error);
        if (code == SQLITE_ROW && !from->get(&(cursor){statement, 0}, records))
            status = CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s: the table \"%s\" has a damaged row",
                             db->path, from->name);
    }
    sqlite3_finalize(statement);
    free(sql);
    return status;
}

colltune_status ct_rows_select(const ct_sql *db, ct_records *records, colltune_error *error)
{
    const table *tables[] = {&RUNS,   &MEASUREMENTS, &LINKS,      &EXCLUDED,
                             &FAULTS, &SCOPE,        &ALGORITHMS, &FACTS};
    for (size_t i = 0; i < CT_LENGTH(tables); i++)
        CT_TRY(select_all(db, tables[i], records, error));
    return db->version >= 2 ? select_all(db, &CONFORMANCE, records, error) : COLLTUNE_OK;
}
