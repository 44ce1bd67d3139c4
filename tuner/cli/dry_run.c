#include "tuner/cli/dry_run.h"

#include "src/core/units.h"
#include "tuner/decide/candidates.h"
#include "tuner/publish/output.h"

#include <math.h>

static void add_layouts(const ct_source *source, cJSON *rows)
{
    ct_layouts layouts = {0};
    for (size_t i = 0; i < source->scope.count; i++)
        CT_APPEND(layouts, source->scope.items[i].layout);
    CT_SORT_UNIQUE(layouts, ct_order_layouts);
    for (size_t i = 0; i < layouts.count; i++) {
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddNumberToObject(row, "nodes", layouts.items[i].nodes);
        cJSON_AddNumberToObject(row, "ppn", layouts.items[i].ppn);
    }
    free(layouts.items);
}

static void add_collective(const ct_candidates *candidates, const ct_source *source, cJSON *rows)
{
    double calls = 0;
    double timings = 0;
    double admitted = 0;
    double least = INFINITY;
    double most = 0;
    for (size_t c = 0; c < candidates->list.count; c++)
        admitted += candidates->list.items[c].admitted;
    for (size_t i = 0; i < source->scope.count; i++) {
        const colltune_call *call = &source->scope.items[i];
        if (call->collective != candidates->collective)
            continue;
        calls++;
        least = fmin(least, (double)call->bytes);
        most = fmax(most, (double)call->bytes);
        for (size_t c = 0; c < candidates->list.count; c++)
            timings += candidates->list.items[c].admitted &&
                       source->offers(source, call, candidates->list.items[c].algorithm,
                                      &candidates->list.items[c].choice);
    }
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "collective", ct_collectives[candidates->collective].name);
    ct_json_add_figure(row, "min_bytes", least);
    cJSON_AddNumberToObject(row, "max_bytes", most);
    cJSON_AddNumberToObject(row, "calls", calls);
    cJSON_AddNumberToObject(row, "candidates", admitted);
    cJSON_AddNumberToObject(row, "left_out", (double)candidates->list.count - admitted);
    cJSON_AddNumberToObject(row, "sweep_timings", timings);
}

static void print_text(const cJSON *document, const ct_options *options, const ct_site *site,
                       double search_s)
{
    static const ct_column columns[] = {
        {"collective", "collective", CT_AS_TEXT},
        {"min_bytes", "from", CT_AS_BYTES},
        {"max_bytes", "to", CT_AS_BYTES},
        {"calls", "calls", CT_AS_NUMBER},
        {"candidates", "candidates", CT_AS_NUMBER},
        {"left_out", "need --assume", CT_AS_NUMBER},
        {"sweep_timings", "timings in a full sweep", CT_AS_NUMBER},
        {0},
    };
    printf("%s would be calibrated on these layouts (nodes x ranks per node):\n ",
           site->records.mpi);
    for (const cJSON *row = cJSON_GetObjectItem(document, "layouts")->child; row; row = row->next)
        printf(" %dx%d", row->child->valueint, row->child->next->valueint);
    putchar('\n');
    ct_print_table("The search would choose from", cJSON_GetObjectItem(document, "collectives"),
                   columns);
    printf("\nIt would take at most %s, of which %s for measuring, and less once nothing is left "
           "to gain.\nNothing was measured or written.\n",
           ct_say_time(options->budget_s).text, ct_say_time(search_s).text);
}

void ct_print_plan(const ct_options *options, const ct_site *site, const ct_source *source)
{
    double search_s = fmax(0, source->left_s(source));
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    ct_json_add_figure(document, "budget_s", options->budget_s);
    ct_json_add_figure(document, "search_s", search_s);
    add_layouts(source, cJSON_AddArrayToObject(document, "layouts"));
    cJSON *rows = cJSON_AddArrayToObject(document, "collectives");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (source->choices[each].count == 0)
            continue;
        ct_candidates candidates =
            ct_candidates_make(site, each, options->assumptions, &source->choices[each]);
        add_collective(&candidates, source, rows);
        ct_candidates_free(&candidates);
    }
    if (options->json)
        ct_print_json(document);
    else
        print_text(document, options, site, search_s);
    cJSON_Delete(document);
}
