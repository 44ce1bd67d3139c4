#include "tuner/plan/default_curve.h"

#include "tuner/decide/candidates.h"
#include "tuner/measure/grid.h"
#include "tuner/system/progress.h"

#include <math.h>

typedef struct {
    colltune_call call;
    double time_s;
    double price_s; /* as the clock showed it: a simulation's does not follow the simulated time */
} point;

/* A stretch of one layout's sizes that has no timing. Time grows with size, so the curve lies in a
 * box there, on log scales. The box with the largest area for its price is timed next. */
typedef struct {
    point low, high;
    colltune_call next;
    bool climbs; /* `next` is in the source's scope, and nothing above it has been timed */
    double price_s;
    double merit;
} stretch;

typedef struct {
    ct_source *source;
    ct_measurements stored; /* of the default; sorted */
    CT_LIST(stretch) open;
    ct_records results;
} survey;

static double share_of_default(const ct_source *source)
{
    double defaults = 0;
    double others = 0;
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        defaults += source->choices[each].count > 0;
        others += (double)source->choices[each].count;
    }
    return defaults / fmax(1, defaults + others);
}

static bool on_one_curve(const colltune_call *a, const colltune_call *b)
{
    return a->collective == b->collective && ct_layout_compare(a->layout, b->layout) == 0;
}

static double width_between(const colltune_call *low, const colltune_call *high)
{
    return log((double)high->bytes / fmax(1, (double)low->bytes));
}

static void add_stretch(survey *s, stretch added, double area)
{
    added.merit = area * s->source->weight(s->source, &added.next) / added.price_s;
    CT_APPEND(s->open, added);
}

/* Time is taken to grow at most in proportion to size, so this box is a square. A source with only
 * certain sizes has each of them timed. */
static void add_climb(survey *s, point from)
{
    const ct_calls *scope = &s->source->scope;
    size_t above = CT_LOWER_BOUND(*scope, &from.call, ct_order_calls) + 1;
    size_t end = above;
    while (end < scope->count && on_one_curve(&from.call, &scope->items[end]))
        end++;
    if (end == above)
        return;
    size_t next = s->source->any_size ? (above + end - 1) / 2 : above;
    double width = width_between(&from.call, &scope->items[end - 1]);
    add_stretch(s, (stretch){from, from, scope->items[next], true, .price_s = from.price_s},
                width * width);
}

static void add_bisection(survey *s, point low, point high)
{
    double height = fabs(log(high.time_s / low.time_s));
    if (!s->source->any_size || height < CT_HARM)
        return;
    colltune_call middle = ct_call_between(&low.call, &high.call);
    if (middle.bytes > low.call.bytes && middle.bytes < high.call.bytes)
        add_stretch(s, (stretch){low, high, middle, .price_s = sqrt(low.price_s * high.price_s)},
                    height * width_between(&low.call, &high.call));
}

static stretch take_best(survey *s)
{
    stretch *best = s->open.items;
    for (stretch *each = best; each < s->open.items + s->open.count; each++)
        best = each->merit > best->merit ? each : best;
    stretch taken = *best;
    *best = s->open.items[--s->open.count];
    return taken;
}

/* Leaves the time 0 if the call fails, or the source has no time for it. */
static colltune_status time_point(survey *s, double expected_s, point *p, colltune_error *error)
{
    ct_measurement key = {.call = p->call, .choice = ct_choice_named(CT_DEFAULT)};
    size_t at = CT_LOWER_BOUND(s->stored, &key, ct_order_measurements);
    if (at < s->stored.count && ct_order_measurements(&s->stored.items[at], &key) == 0) {
        p->time_s = s->stored.items[at].time_s;
        p->price_s = s->source->price_s(s->source, &p->call, p->time_s);
        return COLLTUNE_OK;
    }
    ct_step step = {.call = p->call};
    ct_step_add(&step, &key.choice, expected_s);
    size_t before = s->results.measurements.count;
    double began_s = ct_clock_s();
    CT_TRY(s->source->measure(s->source, &step, &s->results, error));
    p->price_s = ct_clock_s() - began_s;
    if (s->results.measurements.count > before)
        p->time_s = s->results.measurements.items[before].time_s;
    return COLLTUNE_OK;
}

static colltune_status narrow(survey *s, stretch whole, colltune_error *error)
{
    point timed = {.call = whole.next};
    CT_TRY(time_point(s, whole.high.time_s, &timed, error));
    if (timed.time_s == 0)
        return COLLTUNE_OK;
    if (whole.low.time_s > 0)
        add_bisection(s, whole.low, timed);
    if (whole.climbs)
        add_climb(s, timed);
    else
        add_bisection(s, timed, whole.high);
    return COLLTUNE_OK;
}

static survey open_survey(const ct_site *site, ct_source *source)
{
    survey s = {.source = source};
    const ct_measurements *all = &site->records.measurements;
    for (size_t i = 0; i < all->count; i++)
        if (ct_choice_is_default(&all->items[i].choice))
            CT_APPEND(s.stored, all->items[i]);
    CT_SORT(s.stored, ct_order_measurements);
    /* Nothing is known of a curve before its shortest call is timed. */
    const colltune_call *calls = source->scope.items;
    for (size_t i = 0; i < source->scope.count; i++)
        if (i == 0 || !on_one_curve(&calls[i - 1], &calls[i]))
            CT_APPEND(s.open, (stretch){.next = calls[i], .climbs = true, .merit = INFINITY});
    return s;
}

colltune_status ct_time_default_curves(ct_site *site, ct_source *source, colltune_error *error)
{
    ct_progress("timing the default");
    double reserved_s = (1 - share_of_default(source)) * source->left_s(source);
    survey s = open_survey(site, source);
    colltune_status status = COLLTUNE_OK;
    while (status == COLLTUNE_OK && s.open.count > 0) {
        stretch best = take_best(&s);
        if (best.price_s < source->left_s(source) - reserved_s)
            status = narrow(&s, best, error);
    }
    colltune_status stored = ct_site_add(site, &s.results, status == COLLTUNE_OK ? error : NULL);
    ct_records_free(&s.results);
    free(s.open.items);
    free(s.stored.items);
    return status == COLLTUNE_OK ? stored : status;
}
