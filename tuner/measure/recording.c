#include "tuner/measure/recording.h"

#include "db/import/exchange.h"
#include "src/core/file.h"
#include "src/core/lines.h"

static const double CALLS_PER_ROW = 5;
static const double SET_UP_S = 5e-3;

/* The share of the budget that point-to-point rows may take, where there are any. */
static const double LINK_SHARE = 0.1;

typedef struct {
    ct_source source;
    ct_measurements rows; /* sorted */
    double left_s;
} recording;

static const ct_measurement *find_row(const ct_source *source, const colltune_call *call,
                                      const colltune_choice *choice)
{
    const ct_measurements *rows = &((const recording *)source)->rows;
    ct_measurement key = {.call = *call, .choice = *choice};
    size_t i = CT_LOWER_BOUND(*rows, &key, ct_order_measurements);
    return i < rows->count && !ct_order_measurements(&rows->items[i], &key) ? &rows->items[i]
                                                                            : NULL;
}

static double weight(const ct_source *source, const colltune_call *call)
{
    (void)source;
    (void)call;
    return 1;
}

static bool offers(const ct_source *source, const colltune_call *call,
                   const ct_algorithm *algorithm, const colltune_choice *choice)
{
    (void)algorithm;
    return find_row(source, call, choice) != NULL;
}

static double price_s(const ct_source *source, const colltune_call *call, double time_s)
{
    (void)source;
    (void)call;
    return CALLS_PER_ROW * time_s + SET_UP_S;
}

static double left_s(const ct_source *source)
{
    return ((const recording *)source)->left_s;
}

/* A row that outlasts the budget is cut off unseen, as a probe would be. */
static bool pay(recording *r, double time_s)
{
    r->left_s -= price_s(&r->source, NULL, time_s);
    return r->left_s >= 0;
}

static colltune_status measure(ct_source *source, const ct_step *step, ct_records *results,
                               colltune_error *error)
{
    (void)error;
    for (int i = 0; i < step->count; i++) {
        const ct_measurement *row = find_row(source, &step->call, &step->choices[i]);
        if (row && pay((recording *)source, row->time_s))
            CT_APPEND(results->measurements, *row);
    }
    return COLLTUNE_OK;
}

static void close_recording(ct_source *source)
{
    free(((recording *)source)->rows.items);
}

static int by_choice(const void *a, const void *b)
{
    return ct_choice_compare(a, b);
}

static void take_rows(recording *r, const ct_options *options, const ct_measurements *all)
{
    ct_source *source = &r->source;
    for (size_t i = 0; i < all->count; i++) {
        const ct_measurement *row = &all->items[i];
        if (!ct_options_cover(options, &row->call))
            continue;
        CT_APPEND(r->rows, *row);
        CT_APPEND(source->scope, row->call);
        CT_APPEND(source->choices[row->call.collective], row->choice);
    }
    CT_SORT(r->rows, ct_order_measurements);
    CT_SORT_UNIQUE(source->scope, ct_order_calls);
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        CT_SORT_UNIQUE(source->choices[each], by_choice);
}

/* Algorithms that the catalog lacks are listed with no id, so that it has them from now on. */
static void describe(const ct_source *source, const ct_catalog *catalog, ct_records *batch)
{
    ct_records_append(batch, &(ct_records){.scope = source->scope});
    for (size_t i = 0; i < source->scope.count; i++) {
        const colltune_call *call = &source->scope.items[i];
        const ct_choices *choices = &source->choices[call->collective];
        for (size_t k = 0; k < choices->count; k++)
            if (!find_row(source, call, &choices->items[k]))
                CT_APPEND(batch->faults, (ct_fault){*call, choices->items[k], CT_ABSENT});
    }
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        for (size_t k = 0; k < source->choices[each].count; k++) {
            const char *name = source->choices[each].items[k].algorithm;
            ct_listing listing = {.collective = each};
            snprintf(listing.name, sizeof listing.name, "%s", name);
            if (!ct_catalog_find(catalog, each, name))
                CT_APPEND(batch->listings, listing);
        }
    }
}

static int by_size(const void *a, const void *b)
{
    const ct_link_sample *left = a;
    const ct_link_sample *right = b;
    int order = CT_COMPARE(left->bytes, right->bytes);
    order = order ? order : CT_COMPARE(left->quantity, right->quantity);
    return order ? order : ct_layout_compare(left->layout, right->layout);
}

/* One command times them all, so they have one price. */
static void buy_distances(recording *r, const ct_link_samples *links, ct_records *batch)
{
    double time_s = 0;
    for (size_t i = 0; i < links->count; i++)
        time_s += links->items[i].quantity == CT_DISTANT_HOP ? links->items[i].time_s : 0;
    if (time_s == 0 || !pay(r, time_s))
        return;
    for (size_t i = 0; i < links->count; i++)
        if (links->items[i].quantity == CT_DISTANT_HOP)
            CT_APPEND(batch->links, links->items[i]);
}

static void buy_links(recording *r, ct_link_samples *links, ct_records *batch)
{
    double keep_s = (1 - LINK_SHARE) * r->left_s;
    buy_distances(r, links, batch);
    CT_SORT(*links, by_size);
    for (size_t i = 0; i < links->count && r->left_s > keep_s; i++)
        if (links->items[i].quantity < CT_DISTANT_HOP && pay(r, links->items[i].time_s))
            CT_APPEND(batch->links, links->items[i]);
}

static colltune_status load(recording *r, const ct_options *options, ct_site *site,
                            ct_records *file, ct_records *batch, colltune_error *error)
{
    char *text = NULL;
    CT_TRY(ct_input_read(options->recording, CT_MAX_INPUT_BYTES, &text, error));
    colltune_status status = ct_read_measurement_csv(options->recording, text, file, error);
    free(text);
    CT_TRY(status);
    if (file->measurements.count == 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds no timings of collectives",
                       options->recording);
    CT_TRY(
        ct_site_begin_run(site, &(ct_provenance){.source = "recording", .mpi = file->mpi}, error));
    CT_TRY(ct_respell_algorithms(&site->catalog, file, error));
    take_rows(r, options, &file->measurements);
    if (r->rows.count == 0)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s has no rows for these collectives and sizes",
                       options->recording);
    describe(&r->source, &site->catalog, batch);
    ct_records_append(batch, &(ct_records){.faults = file->faults});
    if (site->records.links.count == 0)
        buy_links(r, &file->links, batch);
    return ct_site_add(site, batch, error);
}

colltune_status ct_recording_open(const ct_options *options, ct_site *site, ct_source **source,
                                  colltune_error *error)
{
    recording *r = ct_allocate(1, sizeof *r);
    r->source = (ct_source){.exact = true,
                            .weight = weight,
                            .offers = offers,
                            .price_s = price_s,
                            .left_s = left_s,
                            .measure = measure,
                            .close = close_recording};
    r->left_s = options->budget_s;
    ct_records file = {0};
    ct_records batch = {0};
    colltune_status status = load(r, options, site, &file, &batch, error);
    ct_records_free(&file);
    ct_records_free(&batch);
    if (status != COLLTUNE_OK) {
        ct_source_close(&r->source);
        return status;
    }
    *source = &r->source;
    return COLLTUNE_OK;
}
