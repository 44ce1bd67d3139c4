#include "db/store/rows.h"

#include "db/store/import_rows.h"
#include "db/store/proof_rows.h"

#include <inttypes.h>
#include <string.h>

#define PASSED "passed"

#define SINCE_VERSION_2                                                      \
    "CREATE TABLE conformance (collective TEXT NOT NULL, " CT_CHOICE_COLUMNS \
    ", trial TEXT NOT NULL,"                                                 \
    " ranks INTEGER NOT NULL, outcome TEXT NOT NULL, " CT_ORIGIN_COLUMNS ");" CT_PROOF_TABLES

#define LINK "quantity, nodes, ppn, bytes, time_s"
#define LINK_COLUMNS \
    "quantity TEXT NOT NULL, nodes INTEGER NOT NULL, ppn INTEGER NOT NULL, bytes INTEGER NOT NULL, time_s REAL NOT NULL, " CT_ORIGIN_COLUMNS

/* Each release of the MPI lists its own algorithms. */
#define ALGORITHMS_BY_RUN                                                                                        \
    "CREATE TABLE listed (collective TEXT NOT NULL, name TEXT NOT NULL, id INTEGER NOT NULL, " CT_ORIGIN_COLUMNS \
    ");"                                                                                                         \
    "INSERT INTO listed SELECT * FROM algorithms; DROP TABLE algorithms; ALTER TABLE listed RENAME TO algorithms;"

#define SINCE_VERSION_3 CT_OVERLAP_COLUMNS CT_IMPORT_TABLES ALGORITHMS_BY_RUN
#define MARK_VERSION "PRAGMA user_version = 3"

const char *ct_rows_upgrade(int version)
{
    return version < 2 ? SINCE_VERSION_2 SINCE_VERSION_3 MARK_VERSION
                       : SINCE_VERSION_3 MARK_VERSION;
}

const char ct_rows_schema[] =
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,"
    " source TEXT NOT NULL, mpi TEXT NOT NULL, build TEXT, transports TEXT, hosts TEXT, cpu TEXT);"
    "CREATE TABLE measurements (" CT_CALL_COLUMNS ", " CT_CHOICE_COLUMNS
    ", time_s REAL NOT NULL, spread REAL NOT NULL, " CT_ORIGIN_COLUMNS ");"
    "CREATE TABLE links (" LINK_COLUMNS ");"
    "CREATE TABLE asides (probe TEXT NOT NULL, nodes INTEGER NOT NULL, ppn INTEGER NOT NULL,"
    " bytes INTEGER NOT NULL, " CT_CHOICE_COLUMNS ", method TEXT NOT NULL, factors TEXT NOT NULL,"
    " time_s REAL NOT NULL, spread REAL NOT NULL, " CT_ORIGIN_COLUMNS ");"
    "CREATE TABLE faults (" CT_CALL_COLUMNS ", " CT_CHOICE_COLUMNS
    ", kind TEXT NOT NULL, " CT_ORIGIN_COLUMNS ", UNIQUE (" CT_CALL ", " CT_CHOICE ", kind));"
    "CREATE TABLE scope (" CT_CALL_COLUMNS ", " CT_ORIGIN_COLUMNS ", UNIQUE (" CT_CALL "));"
    "CREATE TABLE algorithms (collective TEXT NOT NULL, name TEXT NOT NULL, id INTEGER NOT "
    "NULL, " CT_ORIGIN_COLUMNS ", UNIQUE (collective, name));"
    "CREATE TABLE facts (name TEXT NOT NULL, text TEXT NOT NULL, " CT_ORIGIN_COLUMNS
    ");" SINCE_VERSION_2 SINCE_VERSION_3;

static void put_link(ct_cursor *c, const void *item)
{
    const ct_link_sample *sample = item;
    ct_put_place(c, ct_quantity_names[sample->quantity], sample->layout, sample->bytes);
    ct_put_real(c, sample->time_s);
}

static void put_excluded(ct_cursor *c, const void *item)
{
    const ct_excluded_timing *excluded = item;
    char factors[CT_FACTORS_TEXT_SIZE];
    ct_factors_spell(&excluded->factors, factors);
    ct_put_place(c, excluded->probe, excluded->layout, excluded->bytes);
    ct_put_choice(c, &excluded->choice);
    ct_put_text(c, ct_method_names[excluded->method]);
    ct_put_text(c, factors);
    ct_put_real(c, excluded->time_s);
    ct_put_real(c, excluded->spread);
}

static void put_fault(ct_cursor *c, const void *item)
{
    const ct_fault *fault = item;
    ct_put_call(c, &fault->call);
    ct_put_choice(c, &fault->choice);
    ct_put_text(c, ct_fault_names[fault->kind]);
}

static void put_tried_choice(ct_cursor *c, const void *item)
{
    const ct_trial_outcome *outcome = item;
    ct_put_text(c, ct_collectives[outcome->collective].name);
    ct_put_choice(c, &outcome->choice);
}

static void put_outcome(ct_cursor *c, const void *item)
{
    const ct_trial_outcome *outcome = item;
    put_tried_choice(c, outcome);
    ct_put_text(c, outcome->trial);
    ct_put_int(c, outcome->ranks);
    ct_put_text(c, outcome->passed ? PASSED : ct_fault_names[outcome->kind]);
}

static void put_listing(ct_cursor *c, const void *item)
{
    const ct_listing *listing = item;
    ct_put_text(c, ct_collectives[listing->collective].name);
    ct_put_text(c, listing->name);
    ct_put_int(c, listing->id);
}

static void put_fact(ct_cursor *c, const void *item)
{
    const ct_fact *fact = item;
    ct_put_text(c, fact->name);
    ct_put_text(c, fact->text);
}

static bool get_link(ct_cursor *c, ct_records *records)
{
    ct_link_sample s = {0};
    bool sound = ct_quantity_find(ct_get_text(c), &s.quantity) &&
                 ct_get_place(c, &s.layout, &s.bytes) && ct_get_real(c, 1e-15, &s.time_s);
    CT_APPEND(records->links, s);
    return sound;
}

static bool get_excluded(ct_cursor *c, ct_records *records)
{
    ct_excluded_timing a = {0};
    bool sound = ct_get_name(c, a.probe) && ct_get_place(c, &a.layout, &a.bytes) &&
                 ct_get_choice(c, &a.choice) && ct_method_find(ct_get_text(c), &a.method) &&
                 ct_factors_parse(ct_get_text(c), &a.factors) && ct_get_real(c, 1e-15, &a.time_s) &&
                 ct_get_real(c, 0, &a.spread);
    CT_APPEND(records->excluded, a);
    return sound && a.factors.count <= ct_layout_ranks(a.layout);
}

static bool find_kind(const char *name, ct_fault_kind *kind)
{
    while (*kind < CT_FAULT_KIND_COUNT && strcmp(name, ct_fault_names[*kind]) != 0)
        ++*kind;
    return *kind < CT_FAULT_KIND_COUNT;
}

static bool get_fault(ct_cursor *c, ct_records *records)
{
    ct_fault fault = {0};
    bool sound = ct_get_call(c, &fault.call) && ct_get_choice(c, &fault.choice) &&
                 find_kind(ct_get_text(c), &fault.kind);
    CT_APPEND(records->faults, fault);
    return sound;
}

static bool get_outcome(ct_cursor *c, ct_records *records)
{
    ct_trial_outcome o = {0};
    bool sound = colltune_collective_find(ct_get_text(c), &o.collective) &&
                 ct_get_choice(c, &o.choice) && ct_get_name(c, o.trial) &&
                 ct_get_int(c, 1, &o.ranks);
    const char *word = ct_get_text(c);
    o.passed = strcmp(word, PASSED) == 0;
    sound = sound && (o.passed || find_kind(word, &o.kind));
    CT_APPEND(records->conformance, o);
    return sound;
}

static bool get_scope(ct_cursor *c, ct_records *records)
{
    colltune_call call = {0};
    bool sound = ct_get_call(c, &call);
    CT_APPEND(records->scope, call);
    return sound;
}

static bool get_listing(ct_cursor *c, ct_records *records)
{
    ct_listing listing = {0};
    bool sound = colltune_collective_find(ct_get_text(c), &listing.collective) &&
                 ct_get_name(c, listing.name) && ct_get_int(c, 0, &listing.id);
    CT_APPEND(records->listings, listing);
    return sound;
}

static bool get_fact(ct_cursor *c, ct_records *records)
{
    const char *name = ct_get_text(c);
    ct_facts_add(&records->facts, name, ct_get_text(c));
    return true;
}

static bool get_mpi(ct_cursor *c, ct_records *records)
{
    return ct_get_name(c, records->mpi);
}

static const ct_row_format RUNS = {"runs", "mpi", NULL, get_mpi, NULL};
static const ct_row_format LINKS = {"links", LINK, put_link, get_link, NULL};
static const ct_row_format DISTANCES = {"distances", LINK, put_link, get_link, NULL};
static const ct_row_format EXCLUDED = {
    "asides", "probe, nodes, ppn, bytes, " CT_CHOICE ", method, factors, time_s, spread",
    put_excluded, get_excluded, NULL};
static const ct_row_format FAULTS = {"faults", CT_CALL ", " CT_CHOICE ", kind", put_fault,
                                     get_fault, NULL};
static const ct_row_format CONFORMANCE = {"conformance",
                                          "collective, " CT_CHOICE ", trial, ranks, outcome",
                                          put_outcome, get_outcome, NULL};
static const ct_row_format SCOPE = {"scope", CT_CALL, ct_put_call, get_scope, NULL};
static const ct_row_format ALGORITHMS = {"algorithms", "collective, name, id", put_listing,
                                         get_listing, NULL};
static const ct_row_format FACTS = {"facts", "name, text", put_fact, get_fact, NULL};

/* Runs the statement once for each item, with the values that `put` binds. */
static colltune_status run_for_each(const ct_sql *db, const char *sql,
                                    void (*put)(ct_cursor *c, const void *item), const void *items,
                                    size_t count, size_t item_size, colltune_error *error)
{
    if (count == 0)
        return COLLTUNE_OK;
    sqlite3_stmt *statement = NULL;
    colltune_status status = ct_sql_prepare(db, sql, &statement, error);
    for (size_t i = 0; i < count && status == COLLTUNE_OK; i++) {
        put(&(ct_cursor){statement, 0}, (const char *)items + i * item_size);
        status = ct_sql_check(db, sqlite3_step(statement), error);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    return status;
}

static colltune_status insert(const ct_sql *db, int64_t run, const ct_row_format *into,
                              const void *items, size_t count, size_t item_size,
                              colltune_error *error)
{
    int commas = 0;
    for (const char *letter = into->columns; *letter; letter++)
        commas += *letter == ',';
    char *sql = ct_format("INSERT OR IGNORE INTO %s (run, %s) VALUES (%" PRId64 "%.*s)", into->name,
                          into->columns, run, 2 * (commas + 1), ",?,?,?,?,?,?,?,?,?,?,?,?,?,?,?");
    colltune_status status = run_for_each(db, sql, into->put, items, count, item_size, error);
    free(sql);
    return status;
}

#define ITEMS(list) (list).items, (list).count, sizeof(*(list).items)
#define INSERT(db, run, table, list, error) insert(db, run, table, ITEMS(list), error)

/* Earlier readers of version 2 take a quantity that they do not know for damage, but pass over a
 * table. So the distant hops have their own, which comes with its first row. */
static colltune_status insert_links(const ct_sql *db, int64_t run, const ct_link_samples *all,
                                    colltune_error *error)
{
    ct_link_samples links = {0};
    ct_link_samples distances = {0};
    for (size_t i = 0; i < all->count; i++) {
        ct_link_samples *list = all->items[i].quantity == CT_DISTANT_HOP ? &distances : &links;
        CT_APPEND(*list, all->items[i]);
    }
    colltune_status status = INSERT(db, run, &LINKS, links, error);
    if (status == COLLTUNE_OK && distances.count > 0)
        status =
            ct_sql_execute(db, "CREATE TABLE IF NOT EXISTS distances (" LINK_COLUMNS ")", error);
    if (status == COLLTUNE_OK)
        status = INSERT(db, run, &DISTANCES, distances, error);
    free(distances.items);
    free(links.items);
    return status;
}

colltune_status ct_rows_insert(const ct_sql *db, int64_t run, const ct_records *batch,
                               colltune_error *error)
{
    CT_TRY(INSERT(db, run, &ct_measurement_rows, batch->measurements, error));
    CT_TRY(INSERT(db, run, &ct_benchmark_rows, batch->benchmarked, error));
    CT_TRY(INSERT(db, run, &ct_import_digest_rows, batch->import_digests, error));
    CT_TRY(insert_links(db, run, &batch->links, error));
    CT_TRY(INSERT(db, run, &EXCLUDED, batch->excluded, error));
    CT_TRY(INSERT(db, run, &FAULTS, batch->faults, error));
    CT_TRY(INSERT(db, run, &CONFORMANCE, batch->conformance, error));
    CT_TRY(INSERT(db, run, &ct_pair_rows, batch->pairs, error));
    CT_TRY(INSERT(db, run, &ct_checkpoint_rows, batch->checkpoints, error));
    CT_TRY(INSERT(db, run, &ct_file_check_rows, batch->file_checks, error));
    CT_TRY(INSERT(db, run, &ct_campaign_rows, batch->campaigns, error));
    CT_TRY(INSERT(db, run, &SCOPE, batch->scope, error));
    CT_TRY(INSERT(db, run, &ALGORITHMS, batch->listings, error));
    CT_TRY(INSERT(db, run, &FACTS, batch->facts, error));
    return COLLTUNE_OK;
}

colltune_status ct_rows_delete(const ct_sql *db, const ct_records *failures, colltune_error *error)
{
    CT_TRY(run_for_each(
        db, "DELETE FROM faults WHERE (" CT_CALL ", " CT_CHOICE ", kind) = (?,?,?,?,?,?,?,?,?)",
        put_fault, ITEMS(failures->faults), error));
    return run_for_each(db,
                        "DELETE FROM conformance WHERE (collective, " CT_CHOICE ") = (?,?,?,?,?)",
                        put_tried_choice, ITEMS(failures->conformance), error);
}

/* Those of one release of the MPI, or all for NULL. */
static colltune_status select_all(const ct_sql *db, const ct_row_format *from, const char *mpi,
                                  ct_records *records, colltune_error *error)
{
    char *sql = ct_format("SELECT %s FROM %s WHERE %s AND %s ORDER BY rowid", from->columns,
                          from->name, from->condition ? from->condition : "1",
                          mpi ? "run NOT IN (SELECT id FROM runs WHERE mpi != ?)" : "1");
    sqlite3_stmt *statement = NULL;
    colltune_status status = ct_sql_prepare(db, sql, &statement, error);
    if (status == COLLTUNE_OK && mpi)
        ct_put_text(&(ct_cursor){statement, 0}, mpi);
    for (int code = SQLITE_ROW; status == COLLTUNE_OK && code == SQLITE_ROW;) {
        code = sqlite3_step(statement);
        status = ct_sql_check(db, code, error);
        if (code == SQLITE_ROW && !from->get(&(ct_cursor){statement, 0}, records))
            status = CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s: the table \"%s\" has a damaged row",
                             db->path, from->name);
    }
    sqlite3_finalize(statement);
    free(sql);
    return status;
}

static colltune_status select_if_there(const ct_sql *db, const ct_row_format *from, const char *mpi,
                                       ct_records *records, colltune_error *error)
{
    sqlite3_stmt *statement = NULL;
    int64_t tables = 0;
    CT_TRY(
        ct_sql_prepare(db, "SELECT count(*) FROM sqlite_master WHERE name = ?", &statement, error));
    ct_put_text(&(ct_cursor){statement, 0}, from->name);
    CT_TRY(ct_sql_finish(db, statement, &tables, error));
    return tables > 0 ? select_all(db, from, mpi, records, error) : COLLTUNE_OK;
}

colltune_status ct_rows_select(const ct_sql *db, const char *mpi, ct_records *records,
                               colltune_error *error)
{
    const ct_row_format *shared[] = {&RUNS, &FAULTS, &SCOPE};
    for (size_t i = 0; i < CT_LENGTH(shared); i++)
        CT_TRY(select_all(db, shared[i], NULL, records, error));
    if (mpi)
        snprintf(records->mpi, sizeof records->mpi, "%s", mpi);
    const ct_row_format *tables[] = {&ct_measurement_rows, &LINKS, &EXCLUDED, &ALGORITHMS, &FACTS};
    for (size_t i = 0; i < CT_LENGTH(tables); i++)
        CT_TRY(select_all(db, tables[i], records->mpi, records, error));
    const ct_row_format *later[] = {
        &CONFORMANCE, db->version < 3 ? &ct_pair_rows_of_version_2 : &ct_pair_rows,
        &ct_checkpoint_rows, &ct_file_check_rows,
        db->version < 3 ? &ct_campaign_rows_of_version_2 : &ct_campaign_rows};
    for (size_t i = 0; db->version >= 2 && i < CT_LENGTH(later); i++)
        CT_TRY(select_all(db, later[i], records->mpi, records, error));
    CT_TRY(select_if_there(db, &ct_benchmark_rows, records->mpi, records, error));
    /* A log that is imported again after a patch release is still the old release's. */
    CT_TRY(select_if_there(db, &ct_import_digest_rows, NULL, records, error));
    return select_if_there(db, &DISTANCES, records->mpi, records, error);
}
