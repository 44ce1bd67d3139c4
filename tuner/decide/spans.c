#include "tuner/decide/spans.h"

#include "tuner/decide/placements.h"

#include <math.h>

/* Between known rank counts, a span is judged on at most this many values of ppn. */
enum { MOST_PPNS = 4 };

/* The layouts with one number of ranks per node. */
typedef struct {
    int ppn;
    int from_nodes;
    int to_nodes;
    int known_from_nodes;
    int known_to_nodes;
} family;

typedef CT_LIST(family) families;

static int by_ppn(const void *a, const void *b)
{
    return CT_COMPARE(((const family *)a)->ppn, ((const family *)b)->ppn);
}

static families families_of(const ct_layouts *known, int max_nodes)
{
    families all = {0};
    for (size_t i = 0; i < known->count; i++)
        CT_APPEND(all, (family){known->items[i].ppn, INT32_MAX, 0, 0, 0});
    CT_SORT_UNIQUE(all, by_ppn);
    for (size_t i = 0; i < known->count; i++) {
        colltune_layout layout = known->items[i];
        family *f = &all.items[CT_LOWER_BOUND(all, &(family){.ppn = layout.ppn}, by_ppn)];
        f->known_from_nodes = f->from_nodes = (int)fmin(f->from_nodes, layout.nodes);
        f->known_to_nodes = f->to_nodes = (int)fmax(f->to_nodes, layout.nodes);
    }
    for (size_t i = 0; i < all.count && max_nodes > 0; i++) {
        family *f = &all.items[i];
        if (f->known_to_nodes == 1 && known->items[known->count - 1].nodes > 1)
            continue;
        f->from_nodes = (int)fmin(f->from_nodes, 2);
        f->to_nodes = (int)fmax(f->to_nodes, fmin(max_nodes, floor((double)CT_MAX_RANKS / f->ppn)));
    }
    return all;
}

/* Each known count and each power of two stands alone, since algorithms treat those specially. */
static ct_ints boundaries(const ct_layouts *known, const ct_span *band)
{
    int least = band->from_ranks;
    int most = band->to_ranks;
    ct_ints starts = {0};
    CT_APPEND(starts, least);
    CT_APPEND(starts, most + 1);
    for (size_t i = 0; i < known->count; i++) {
        if (ct_span_holds(band, known->items[i])) {
            CT_APPEND(starts, ct_layout_ranks(known->items[i]));
            CT_APPEND(starts, ct_layout_ranks(known->items[i]) + 1);
        }
    }
    for (int power = 2; power <= most; power *= 2) {
        const int counts[] = {power, power + 1, power + power / 2};
        for (int i = 0; i < 3; i++)
            if (counts[i] > least && counts[i] <= most)
                CT_APPEND(starts, counts[i]);
    }
    CT_SORT_UNIQUE(starts, ct_order_ints);
    return starts;
}

static void add_layouts(ct_span *span, const ct_layouts *known, const family *first, size_t count)
{
    colltune_layout smallest = {1, span->from_ranks};
    for (size_t i = CT_LOWER_BOUND(*known, &smallest, ct_order_layouts);
         i < known->count && ct_layout_ranks(known->items[i]) <= span->to_ranks; i++)
        if (ct_span_holds(span, known->items[i]))
            CT_APPEND(span->layouts, known->items[i]);
    bool has_known = span->layouts.count > 0;

    int one_node_ppn = 0;
    size_t across = 0;
    for (size_t i = 0; i < count; i++) {
        one_node_ppn = first[i].from_nodes == 1 ? first[i].ppn : one_node_ppn;
        across += first[i].to_nodes > 1;
    }
    if (!has_known && span->to_ranks < one_node_ppn)
        CT_APPEND(span->layouts, (colltune_layout){1, span->to_ranks});
    size_t stride = across > MOST_PPNS ? (across + MOST_PPNS - 1) / MOST_PPNS : 1;
    for (size_t i = count, seen = 0; i-- > 0;) {
        const family *f = &first[i];
        if (f->to_nodes == 1 || seen++ % stride != 0)
            continue;
        int from = (int)fmax(ceil((double)span->from_ranks / f->ppn),
                             has_known ? f->known_to_nodes + 1 : f->from_nodes);
        int to = (int)fmin(floor((double)span->to_ranks / f->ppn), f->to_nodes);
        if (from <= to) {
            CT_APPEND(span->layouts, (colltune_layout){from, f->ppn});
            CT_APPEND(span->layouts, (colltune_layout){to, f->ppn});
        }
    }
    CT_SORT_UNIQUE(span->layouts, ct_order_layouts);
}

static void add_others(ct_span *span, const ct_coverage *coverage, int max_nodes)
{
    ct_layouts all = ct_placements(coverage, span, max_nodes);
    for (size_t i = 0; i < all.count; i++) {
        bool is_own = false;
        for (size_t k = 0; k < span->layouts.count; k++)
            is_own |= ct_layout_compare(span->layouts.items[k], all.items[i]) == 0;
        if (!is_own)
            CT_APPEND(span->others, all.items[i]);
    }
    free(all.items);
}

/* A band reaches as far as its own families do, and as far as those on both sides of it. */
static void set_reach(ct_span *band, const families *all)
{
    double least = CT_MAX_RANKS;
    double most = 0;
    for (const family *f = all->items; f < all->items + all->count; f++) {
        bool own = f->ppn >= band->from_ppn && f->ppn <= band->to_ppn;
        if (f->ppn <= band->to_ppn)
            least = fmin(least, (own ? f->from_nodes : f->known_from_nodes) *
                                    fmax(f->ppn, band->from_ppn));
        if (f->ppn >= band->from_ppn)
            most = fmax(most, (own ? f->to_nodes : f->known_to_nodes) * fmin(f->ppn, band->to_ppn));
    }
    band->from_ranks = (int)least;
    band->to_ranks = (int)most;
}

static void add_band(ct_spans *spans, ct_span band, const ct_coverage *coverage,
                     const families *all, int max_nodes)
{
    set_reach(&band, all);
    size_t first = CT_LOWER_BOUND(*all, &(family){.ppn = band.from_ppn}, by_ppn);
    size_t end = CT_LOWER_BOUND(*all, &(family){.ppn = band.to_ppn + 1}, by_ppn);
    ct_ints starts = boundaries(&coverage->layouts, &band);
    for (size_t i = 0; band.from_ranks <= band.to_ranks && i + 1 < starts.count; i++) {
        ct_span span = band;
        span.from_ranks = starts.items[i];
        span.to_ranks = starts.items[i + 1] - 1;
        add_layouts(&span, &coverage->layouts, all->items + first, end - first);
        add_others(&span, coverage, max_nodes);
        CT_APPEND(*spans, span);
    }
    free(starts.items);
}

/* Each ppn that is decided on several nodes has a band to itself. The bands between span less than
 * a factor of two, so that a job on one node never shares a block with one on two. */
static int band_end(const families *all, int from_ppn)
{
    size_t next = CT_LOWER_BOUND(*all, &(family){.ppn = from_ppn}, by_ppn);
    while (next + 1 < all->count && all->items[next].to_nodes == 1)
        next++;
    int end = all->items[next].ppn;
    int most = end > from_ppn && all->items[next].to_nodes > 1 ? end - 1 : end;
    while (end / 2 >= from_ppn)
        end /= 2;
    return end < most ? end : most;
}

ct_spans ct_spans_of(const ct_coverage *coverage, bool sees_layout, int max_nodes)
{
    ct_spans spans = {0};
    families all = families_of(&coverage->layouts, max_nodes);
    for (ct_span band = {0}; all.count > 0 && band.to_ppn < all.items[all.count - 1].ppn;) {
        band.from_ppn = !sees_layout ? 1 : band.to_ppn ? band.to_ppn + 1 : all.items[0].ppn;
        band.to_ppn = sees_layout ? band_end(&all, band.from_ppn) : CT_MAX_RANKS;
        add_band(&spans, band, coverage, &all, max_nodes);
    }
    free(all.items);
    return spans;
}

void ct_spans_free(ct_spans *spans)
{
    for (size_t i = 0; i < spans->count; i++) {
        free(spans->items[i].layouts.items);
        free(spans->items[i].others.items);
    }
    free(spans->items);
}
