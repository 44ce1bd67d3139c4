#include "tuner/publish/headline.h"

#include "tuner/publish/output.h"

#include <math.h>
#include <string.h>

enum { FEWEST_IN_SWEEP = 5 };

static void add_gains(cJSON *headline, const cJSON *target)
{
    static const char *const keys[] = {"overall_gain", "overall_gain_low", "overall_gain_high",
                                       "gain",         "gain_low",         "gain_high",
                                       "saved_s",      "saved_share"};
    for (size_t i = 0; i < CT_LENGTH(keys); i++) {
        char *key = ct_format("%s_%s", target->string, keys[i]);
        ct_json_add_figure(
            headline, key,
            ct_member_number(strstr(keys[i], "saved") ? ct_member(target, "application") : target,
                             keys[i]));
        free(key);
    }
}

typedef CT_LIST(ct_timed_size) timed_sizes;

/* Each calibration times a ping-pong by rising size. The models pool them all, which would hide a
 * drift, so this is the last such sweep alone, or everything if the samples do not end in one. */
static timed_sizes latest_pingpong(const ct_link_samples *links, bool between_nodes)
{
    timed_sizes points = {0};
    size_t sweep = 0;
    double least = INFINITY;
    for (size_t i = 0; i < links->count; i++) {
        const ct_link_sample *sample = &links->items[i];
        if (sample->quantity != CT_HALF_ROUND_TRIP || (sample->layout.nodes > 1) != between_nodes)
            continue;
        double bytes = (double)sample->bytes;
        if (points.count > 0 && bytes < points.items[points.count - 1].bytes)
            sweep = bytes <= least ? points.count : 0;
        least = fmin(least, bytes);
        CT_APPEND(points, (ct_timed_size){0, bytes, sample->time_s});
    }
    if (points.count - sweep >= FEWEST_IN_SWEEP) {
        points.count -= sweep;
        memmove(points.items, points.items + sweep, points.count * sizeof *points.items);
    }
    return points;
}

/* The longest message gives a steadier bandwidth than the fit's last slope, which moves with
 * wherever the last switch is put. */
static void add_link_figures(cJSON *headline, const ct_site *site)
{
    bool between = site->common.machine.links[CT_BETWEEN_NODES].hockney.count > 0;
    timed_sizes points = latest_pingpong(&site->records.links, between);
    ct_piecewise fit = ct_piecewise_fit(points.items, points.count);
    ct_timed_size longest = {0};
    for (size_t i = 0; i < points.count; i++)
        longest = points.items[i].bytes > longest.bytes ? points.items[i] : longest;
    free(points.items);
    if (fit.count == 0)
        return;
    double latency_s = fit.pieces[0].lines[0].start_s;
    cJSON_AddStringToObject(headline, "path", between ? "between nodes" : "within a node");
    ct_json_add_figure(headline, "latency_us", 1e6 * latency_s);
    if (longest.time_s > 2 * latency_s)
        ct_json_add_figure(headline, "bandwidth_mb_per_s",
                           1e-6 * longest.bytes / (longest.time_s - latency_s));
}

void ct_fill_headline(cJSON *result, const ct_site *site)
{
    cJSON *headline = ct_member(result, "headline");
    ct_layouts timed = ct_site_timed_layouts(site);
    colltune_layout largest = timed.count ? timed.items[timed.count - 1] : (colltune_layout){0, 0};
    free(timed.items);
    cJSON_AddNumberToObject(headline, "nodes", largest.nodes);
    cJSON_AddNumberToObject(headline, "ppn", largest.ppn);
    add_link_figures(headline, site);
    for (const cJSON *each = ct_member(result, "verification")->child; each; each = each->next)
        add_gains(headline, each);
}
