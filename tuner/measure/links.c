#include "tuner/measure/links.h"

#include "src/core/units.h"
#include "tuner/measure/steps.h"
#include "tuner/measure/switches.h"
#include "tuner/system/progress.h"

#include <math.h>

static const double BUDGET_SHARE = 0.04;

/* Up to this size they are timed whatever it costs: a slope needs it. */
enum { NEEDED_BYTES = 32 << 10, MOST_CHECKED_BYTES = 256 << 10, MOST_BYTES = 16 << 20 };

/* A probe that stops once or twice may have lost a node. */
enum { MOST_TRIES = 3 };

/* Load and placement change a link's speed by less than this. */
static const double OTHER_NETWORK = 4;

static const colltune_layout PAIRS[] = {{2, 1}, {1, 2}};

typedef struct {
    ct_quantity quantity;
    colltune_layout layout;
} series;

typedef CT_LIST(series) series_list;

static series_list series_for(const ct_cluster *cluster)
{
    colltune_layout all = cluster->layout;
    series_list list = {0};
    for (size_t i = 0; i < CT_LENGTH(PAIRS); i++)
        for (ct_quantity quantity = CT_HALF_ROUND_TRIP; quantity <= CT_GAP; quantity++)
            if (PAIRS[i].nodes <= all.nodes && PAIRS[i].ppn <= all.ppn)
                CT_APPEND(list, (series){quantity, PAIRS[i]});
    if (all.nodes > 1 && all.ppn > 1)
        CT_APPEND(list, (series){CT_SHARED_GAP, {2, all.ppn}});
    for (ct_quantity quantity = CT_REDUCTION; quantity <= CT_COPY; quantity++)
        if (!cluster->launch.adapter->simulates)
            CT_APPEND(list, (series){quantity, PAIRS[all.ppn > 1]});
    return list;
}

/* A timing, with the pulse that was felt right after it. */
typedef struct {
    ct_link_sample sample;
    double spread;
    double pulse_s;
} reading;

static colltune_status take(ct_cluster *cluster, ct_probe *probe, reading *r, colltune_error *error)
{
    ct_link_sample *s = &r->sample;
    uint64_t bytes = s->bytes;
    ct_step step = {
        {.layout = s->layout, .bytes = bytes}, 1, .choices = {{.algorithm = CT_DEFAULT}}};
    const char *name = ct_quantity_names[s->quantity];
    ct_sample sample = {0};
    ct_response response = CT_ENDED;
    for (int tries = 0; tries < MOST_TRIES && response == CT_ENDED; tries++) {
        CT_TRY(ct_cluster_relaunch(cluster, probe, cluster->end_s, error));
        response = probe->process
                       ? ct_probe_time(probe, name, &step, cluster->options,
                                       cluster->seconds_each / 4, cluster->end_s, &sample)
                       : CT_TIMED_OUT;
        CT_TRY(ct_check_interrupt(error));
    }
    if (response == CT_TIMED_OUT)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "the budget ended while timing plain messages of %s; give a longer --budget",
                       ct_say_bytes((double)bytes).text);
    if (response != CT_ANSWERED || !sample.right)
        return CT_FAIL(error, COLLTUNE_ERR_RUN, "plain messages of %s on %d x %d ranks %s%s",
                       ct_say_bytes((double)bytes).text, s->layout.nodes, s->layout.ppn,
                       response == CT_ANSWERED ? "arrive corrupted" : "end the probe:\n",
                       probe->failure);
    s->time_s = sample.time_s;
    r->spread = sample.spread;
    r->pulse_s = probe->pulse_s;
    return COLLTUNE_OK;
}

static bool was_disturbed(ct_cluster *cluster, const reading *r)
{
    return ct_is_disturbed(&cluster->quiet, r->sample.layout, r->pulse_s, r->sample.time_s);
}

static colltune_status take_in_quiet(ct_cluster *cluster, ct_probe *probe, reading *r,
                                     colltune_error *error)
{
    CT_TRY(take(cluster, probe, r, error));
    if (!was_disturbed(cluster, r) ||
        ct_await_quiet(&cluster->quiet, probe, cluster->end_s, cluster->end_s) == CT_TIMED_OUT)
        return COLLTUNE_OK;
    return take(cluster, probe, r, error);
}

static bool is_stored(const ct_link_samples *links, const series *s, uint64_t bytes)
{
    for (const ct_link_sample *each = links->items; each < links->items + links->count; each++)
        if (each->quantity == s->quantity && each->bytes == bytes &&
            ct_layout_compare(each->layout, s->layout) == 0)
            return true;
    return false;
}

typedef CT_LIST(reading) readings;

static colltune_status sweep(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                             uint64_t max_bytes, double end_s, readings *all, colltune_error *error)
{
    series_list list = series_for(cluster);
    colltune_status status = COLLTUNE_OK;
    double last_s = 0;
    for (uint64_t bytes = 8; status == COLLTUNE_OK; bytes *= bytes < 512 ? 4 : 2) {
        double began_s = ct_clock_s();
        bool affordable = began_s + 2 * last_s < end_s && bytes <= max_bytes && bytes <= MOST_BYTES;
        if (bytes > NEEDED_BYTES && !affordable)
            break;
        ct_progress("timing plain messages of %s", ct_say_bytes((double)bytes).text);
        for (const series *s = list.items; s < list.items + list.count && status == COLLTUNE_OK;
             s++) {
            if (is_stored(&site->records.links, s, bytes))
                continue;
            CT_APPEND(*all, (reading){.sample = {s->quantity, s->layout, bytes, 0}});
            status = take_in_quiet(cluster, probe, &all->items[all->count - 1], error);
        }
        last_s = ct_clock_s() - began_s;
    }
    free(list.items);
    return status;
}

static uint64_t size_to_bisect(const readings *all, colltune_layout pair)
{
    ct_sweep_points points = {0};
    for (const reading *r = all->items; r < all->items + all->count; r++)
        if (r->sample.quantity == CT_HALF_ROUND_TRIP &&
            ct_layout_compare(r->sample.layout, pair) == 0)
            CT_APPEND(points,
                      (ct_sweep_point){(double)r->sample.bytes, r->sample.time_s, r->spread});
    uint64_t bytes = ct_size_to_bisect(&points);
    free(points.items);
    return bytes;
}

/* All four quantities are timed at each size, since they share the pieces of one fit. */
static colltune_status locate_protocol_switches(ct_cluster *cluster, ct_probe *probe,
                                                colltune_layout pair, double end_s, readings *all,
                                                colltune_error *error)
{
    for (uint64_t bytes; ct_clock_s() < end_s && (bytes = size_to_bisect(all, pair)) > 0;) {
        for (ct_quantity quantity = CT_HALF_ROUND_TRIP; quantity <= CT_GAP; quantity++) {
            CT_APPEND(*all, (reading){.sample = {quantity, pair, bytes, 0}});
            CT_TRY(take_in_quiet(cluster, probe, &all->items[all->count - 1], error));
        }
    }
    return COLLTUNE_OK;
}

/* Only at the end is it known how quiet the machine can be. */
colltune_status ct_measure_links(ct_cluster *cluster, ct_probe *probe, ct_site *site,
                                 uint64_t max_bytes, colltune_error *error)
{
    if (site->records.links.count > 0)
        CT_TRY(ct_check_network(cluster, probe, site, error));
    readings all = {0};
    ct_records results = {0};
    double end_s = ct_clock_s() + BUDGET_SHARE * cluster->options->budget_s;
    colltune_status status = sweep(cluster, probe, site, max_bytes, end_s, &all, error);
    for (size_t i = 0; i < CT_LENGTH(PAIRS) && status == COLLTUNE_OK; i++)
        status = locate_protocol_switches(cluster, probe, PAIRS[i], end_s, &all, error);
    for (reading *r = all.items; r < all.items + all.count && status == COLLTUNE_OK; r++) {
        if (was_disturbed(cluster, r))
            status = take_in_quiet(cluster, probe, r, error);
        CT_APPEND(results.links, r->sample);
    }
    if (status == COLLTUNE_OK)
        status = ct_measure_switches(cluster, probe, site, &results, error);
    if (status == COLLTUNE_OK)
        status = ct_site_add(site, &results, error);
    ct_records_free(&results);
    free(all.items);
    ct_site_prepare(site);
    return status;
}

/* Judged on a long message between nodes, whose time the network alone decides. A neighbour can
 * only slow it, and only for a while. */
colltune_status ct_check_network(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                                 colltune_error *error)
{
    const ct_piecewise *earlier = &site->common.machine.links[CT_BETWEEN_NODES].hockney;
    if (cluster->layout.nodes < 2 || earlier->count == 0)
        return COLLTUNE_OK;
    series ping_pong = {CT_HALF_ROUND_TRIP, {2, 1}};
    reading now = {.sample = {ping_pong.quantity, ping_pong.layout, MOST_CHECKED_BYTES, 0}};
    while (now.sample.bytes > NEEDED_BYTES &&
           !is_stored(&site->records.links, &ping_pong, now.sample.bytes))
        now.sample.bytes /= 2;
    double bytes = (double)now.sample.bytes;
    double before_s = ct_line_time_s(ct_piecewise_at(earlier, bytes)->lines[0], bytes);
    double end_s = ct_clock_s() + cluster->quiet.patience_s;
    do
        CT_TRY(take(cluster, probe, &now, error));
    while (now.sample.time_s >= OTHER_NETWORK * before_s && ct_clock_s() < end_s);
    if (fabs(log(now.sample.time_s / before_s)) < log(OTHER_NETWORK))
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "%s holds results from another network: a message of %s took %s there and "
                   "takes %s here. Use another --dir",
                   site->directory, ct_say_bytes(bytes).text, ct_say_time(before_s).text,
                   ct_say_time(now.sample.time_s).text);
}
