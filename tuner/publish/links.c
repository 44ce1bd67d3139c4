#include "tuner/publish/links.h"

#include "tuner/publish/output.h"
#include "tuner/publish/thinning.h"

enum { MOST_LINK_POINTS = 200 }; /* in each series */

static int by_series(const ct_link_sample *a, const ct_link_sample *b)
{
    int order = CT_COMPARE(a->quantity, b->quantity);
    return order ? order : ct_layout_compare(a->layout, b->layout);
}

static int by_series_then_size(const void *a, const void *b)
{
    const ct_link_sample *left = a;
    const ct_link_sample *right = b;
    int order = by_series(left, right);
    return order ? order : CT_COMPARE(left->bytes, right->bytes);
}

void ct_add_links(cJSON *result, const ct_link_samples *links)
{
    ct_link_samples all = {0};
    for (size_t i = 0; i < links->count; i++)
        if (links->items[i].quantity != CT_DISTANT_HOP) /* no series over sizes */
            CT_APPEND(all, links->items[i]);
    CT_SORT(all, by_series_then_size);
    cJSON *rows = cJSON_AddArrayToObject(result, "links");
    size_t shown = 0;
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        const ct_link_sample *series = &all.items[first];
        while (end < all.count && by_series(series, &all.items[end]) == 0)
            end++;
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "quantity", ct_quantity_names[series->quantity]);
        cJSON_AddNumberToObject(row, "nodes", series->layout.nodes);
        cJSON_AddNumberToObject(row, "ppn", series->layout.ppn);
        cJSON *points = cJSON_AddArrayToObject(row, "bytes_us");
        for (size_t i = 0; i < end - first; i++) {
            if (!ct_is_sampled(i, end - first, MOST_LINK_POINTS))
                continue;
            cJSON *point = ct_json_append_array(points);
            ct_json_append_number(point, (double)series[i].bytes);
            cJSON_AddItemToArray(point, ct_json_time_us(series[i].time_s));
            shown++;
        }
    }
    ct_note_sample(result, CT_POINT_TO_POINT, shown, all.count);
    free(all.items);
}
