#include "tuner/decide/demands.h"

#include "db/trace/workload.h"
#include "tuner/decide/candidates.h"

#include <math.h>

enum { MOST_DEMANDS = 200 };
static const double LEAST_SHARE = 0.001;

/* One timing speaks for sizes this close. */
static const double SIMILAR = 1.1;

static void place_trace(ct_site *site, int ppn)
{
    ct_application *application = &site->application;
    ct_layouts timed = ppn ? (ct_layouts){0} : ct_site_timed_layouts(site);
    for (size_t i = 0; i < timed.count; i++)
        ppn = (int)fmax(ppn, timed.items[i].ppn);
    free(timed.items);
    for (size_t i = 0; i < application->workload.entries.count; i++)
        application->workload.entries.items[i].call.layout =
            ct_trace_layout(application->ranks, ppn > 0 ? ppn : 1);
    application->is_trace = false;
}

static int by_share(const void *a, const void *b)
{
    int order = CT_COMPARE(((const ct_demand *)b)->share, ((const ct_demand *)a)->share);
    return order ? order : ct_order_calls(a, b);
}

typedef CT_LIST(ct_demand) demand_list;

static demand_list all_calls(const ct_site *site)
{
    const ct_workload *workload = &site->application.workload;
    demand_list all = {0};
    double total_s = 0;
    ct_candidates candidates = {0};
    for (size_t i = 0; i < workload->entries.count; i++) {
        const ct_workload_entry *entry = &workload->entries.items[i];
        if (!candidates.model || candidates.collective != entry->call.collective) {
            ct_candidates_free(&candidates);
            candidates = ct_candidates_make(site, entry->call.collective, 0, NULL);
        }
        ct_demand demand = {ct_call_probed(&entry->call), .element_bytes = entry->element_bytes};
        demand.time_s =
            exp(ct_candidates_predict(&candidates, candidates.list.items, &demand.call).mean);
        demand.share = ct_application_calls(&site->application, entry) * demand.time_s;
        total_s += demand.share;
        CT_APPEND(all, demand);
    }
    ct_candidates_free(&candidates);
    for (size_t i = 0; i < all.count && total_s > 0; i++)
        all.items[i].share /= total_s;
    CT_SORT(all, by_share);
    return all;
}

static bool are_similar(const colltune_call *a, const colltune_call *b)
{
    return a->collective == b->collective && ct_layout_compare(a->layout, b->layout) == 0 &&
           (double)a->bytes <= SIMILAR * (double)b->bytes &&
           (double)b->bytes <= SIMILAR * (double)a->bytes;
}

void ct_weigh_application(ct_site *site, int ppn)
{
    if (site->application.is_trace)
        place_trace(site, ppn);
    demand_list all = all_calls(site);
    demand_list pooled = {0};
    for (size_t i = 0; i < all.count; i++) {
        size_t k = 0;
        while (k < pooled.count && !are_similar(&pooled.items[k].call, &all.items[i].call))
            k++;
        if (k < pooled.count)
            pooled.items[k].share += all.items[i].share;
        else if (pooled.count < MOST_DEMANDS)
            CT_APPEND(pooled, all.items[i]);
    }
    site->application.demands.count = 0;
    for (size_t i = 0; i < pooled.count; i++)
        if (pooled.items[i].share >= LEAST_SHARE || i == 0)
            CT_APPEND(site->application.demands, pooled.items[i]);
    CT_SORT(site->application.demands, ct_order_calls);
    free(pooled.items);
    free(all.items);
}
