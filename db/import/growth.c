#include "db/import/growth.h"

#include "src/core/hash.h"
#include "src/core/lines.h"

#include <math.h>
#include <search.h>
#include <string.h>

/* A file may have the same table twice, and have had it only once before. */
typedef struct {
    uint64_t digest;
    size_t held;
    size_t met;
    int met_in; /* the file that `met` counts for */
} part;

static part *hold(ct_imported_parts *parts, uint64_t digest)
{
    part *made = ct_allocate(1, sizeof *made);
    made->digest = digest;
    part **node = tsearch(made, &parts->tree, ct_order_sizes);
    if (!node)
        abort();
    if (*node != made)
        free(made);
    (*node)->held++;
    return *node;
}

/* Returns whether it is held more often than the file has met it so far. */
static bool meet(const ct_imported_parts *parts, part *p)
{
    p->met = p->met_in == parts->files ? p->met : 0;
    p->met_in = parts->files;
    bool is_held = p->met < p->held;
    p->met += is_held;
    return is_held;
}

ct_imported_parts ct_imported_parts_of(const ct_sizes *digests)
{
    ct_imported_parts parts = {0};
    for (size_t i = 0; i < digests->count; i++)
        hold(&parts, digests->items[i]);
    return parts;
}

void ct_imported_parts_free(ct_imported_parts *parts)
{
    tdestroy(parts->tree, free);
}

typedef struct {
    uint64_t series; /* a digest of all but the size and the time */
    uint64_t bytes;
    double time_s;
} row;

static uint64_t series_of(const char *name, colltune_layout layout, const colltune_choice *choice)
{
    uint64_t digest = ct_text_digest(0, name, strchr(name, '\0'));
    digest = ct_text_digest(digest, choice->algorithm, strchr(choice->algorithm, '\0'));
    const int numbers[] = {layout.nodes, layout.ppn, choice->segment_bytes, choice->fanout,
                           choice->radix};
    for (size_t i = 0; i < CT_LENGTH(numbers); i++)
        digest = ct_stir(digest, (uint64_t)numbers[i]);
    return digest;
}

/* A benchmark's timing starts with one of these too. */
static row measured_row(const void *item)
{
    const ct_measurement *m = item;
    return (row){series_of(ct_collectives[m->call.collective].name, m->call.layout, &m->choice),
                 m->call.bytes, m->time_s};
}

static row link_row(const void *item)
{
    const ct_link_sample *s = item;
    return (row){
        series_of(ct_quantity_names[s->quantity], s->layout, &(colltune_choice){.algorithm = ""}),
        s->bytes, s->time_s};
}

static row excluded_row(const void *item)
{
    const ct_excluded_timing *t = item;
    return (row){ct_stir(series_of(t->probe, t->layout, &t->choice), t->method), t->bytes,
                 t->time_s};
}

/* A part ends with a log's table, or with the file. Returns the marks that follow this list's. */
static bool *mark_list(ct_imported_parts *parts, ct_import_file *file, const void *items,
                       size_t count, size_t size, row (*row_of)(const void *), bool *repeats)
{
    uint64_t digest = 0;
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        row now = row_of((const char *)items + i * size);
        row next = i + 1 < count ? row_of((const char *)items + (i + 1) * size) : now;
        digest = ct_stir(ct_stir(ct_stir(digest, now.series), now.bytes),
                         (uint64_t)llround(1e12 * now.time_s));
        part **known = tfind(&digest, &parts->tree, ct_order_sizes);
        bool is_last = i + 1 == count ||
                       (file->is_log && (next.series != now.series || next.bytes <= now.bytes));
        if (known && meet(parts, *known)) {
            memset(repeats + start, true, i + 1 - start);
        } else if (!is_last) {
            continue;
        } else if (memchr(repeats + start, false, i + 1 - start)) {
            CT_APPEND(file->records.import_digests, digest);
            meet(parts, hold(parts, digest));
        }
        digest = 0;
        start = i + 1;
    }
    return repeats + count;
}

#define MARK(list, row_of) \
    mark_list(parts, file, (list).items, (list).count, sizeof *(list).items, row_of, repeats)

void ct_mark_imported_parts(ct_imported_parts *parts, ct_import_file *file, bool *repeats)
{
    parts->files++;
    repeats = MARK(file->records.measurements, measured_row);
    repeats = MARK(file->records.benchmarked, measured_row);
    repeats = MARK(file->records.links, link_row);
    MARK(file->records.excluded, excluded_row);
}
