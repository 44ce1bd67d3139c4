#include "tuner/decide/spans.h"

#include <math.h>

/* Between known rank counts, a span is judged on at most this many values of ppn. */
enum { MOST_PPNS = 4 };

/* The layouts with one number of ranks per node. */
typedef struct {
    int ppn;
    int from_nodes;
    int to_nodes;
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
        CT_APPEND(all, (family){known->items[i].ppn, INT32_MAX, 0, 0});
    CT_SORT_UNIQUE(all, by_ppn);
    for (size_t i = 0; i < known->count; i++) {
        colltune_layout layout = known->items[i];
        family *f = &all.items[CT_LOWER_BOUND(all, &(family){.ppn = layout.ppn}, by_ppn)];
        f->from_nodes = (int)fmin(f->from_nodes, layout.nodes);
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
static ct_ints boundaries(const ct_layouts *known, const family *first, size_t count)
{
    int least = INT32_MAX;
    int most = 0;
    for (size_t i = 0; i < count; i++) {
        least = (int)fmin(least, first[i].from_nodes * first[i].ppn);
        most = (int)fmax(most, first[i].to_nodes * first[i].ppn);
    }
    ct_ints starts = {0};
    CT_APPEND(starts, least);
    CT_APPEND(starts, most + 1);
    for (size_t i = 0; i < known->count; i++) {
        if (known->items[i].ppn >= first[0].ppn && known->items[i].ppn <= first[count - 1].ppn) {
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
        if (known->items[i].ppn >= first[0].ppn && known->items[i].ppn <= first[count - 1].ppn)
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

static void add_band(ct_spans *spans, ct_span band, const ct_layouts *known, const family *first,
                     size_t count)
{
    ct_ints starts = boundaries(known, first, count);
    for (size_t i = 0; i + 1 < starts.count; i++) {
        ct_span span = band;
        span.from_ranks = starts.items[i];
        span.to_ranks = starts.items[i + 1] - 1;
        add_layouts(&span, known, first, count);
        CT_APPEND(*spans, span);
    }
    free(starts.items);
}

static size_t next_across_nodes(const families *all, size_t from)
{
    while (from < all->count && all->items[from].known_to_nodes == 1)
        from++;
    return from;
}

ct_spans ct_spans_of(const ct_layouts *known, bool sees_layout, int max_nodes)
{
    ct_spans spans = {0};
    families all = families_of(known, max_nodes);
    if (!sees_layout && all.count > 0)
        add_band(&spans, (ct_span){.from_ppn = 1, .to_ppn = CT_MAX_RANKS}, known, all.items,
                 all.count);
    /* Each ppn that was seen on several nodes has a band, which reaches halfway to the next on a
     * log scale. Those seen only on one node join the band that they fall in. */
    for (size_t first = 0, end = 0; sees_layout && first < all.count; first = end) {
        size_t own = next_across_nodes(&all, first);
        size_t next = own < all.count ? next_across_nodes(&all, own + 1) : all.count;
        ct_span band = {
            .from_ppn = first > 0 ? spans.items[spans.count - 1].to_ppn + 1 : all.items[0].ppn,
            .to_ppn = next < all.count ? (int)sqrt((double)all.items[own].ppn * all.items[next].ppn)
                                       : all.items[all.count - 1].ppn};
        while (end < all.count && all.items[end].ppn <= band.to_ppn)
            end++;
        add_band(&spans, band, known, &all.items[first], end - first);
    }
    free(all.items);
    return spans;
}

void ct_spans_free(ct_spans *spans)
{
    for (size_t i = 0; i < spans->count; i++)
        free(spans->items[i].layouts.items);
    free(spans->items);
}
