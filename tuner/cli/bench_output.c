#include "tuner/cli/bench_output.h"

#include "db/import/measurement_csv.h"
#include "tuner/publish/excluded.h"
#include "tuner/publish/parameters.h"

void ct_print_bench_csv(const ct_site *site, const ct_bench_results *results)
{
    puts(CT_STYLED_HEADER ",repeats,low_us,high_us");
    for (const ct_bench_result *r = results->items; r < results->items + results->count; r++) {
        ct_write_timing_cells(stdout, site->records.mpi, &r->timing);
        if (r->sample.low_s > 0)
            printf(",%d,%.7g,%.7g\n", r->sample.repeats, 1e6 * r->sample.low_s,
                   1e6 * r->sample.high_s);
        else
            printf(",%d,,\n", r->sample.repeats);
    }
}

static const ct_algorithm *stand_in_for(const ct_site *site, const ct_excluded_timing *timing)
{
    colltune_call call = {0, timing->layout, timing->bytes};
    if (!colltune_collective_find(timing->probe, &call.collective))
        return NULL;
    const ct_algorithm *asked =
        ct_catalog_find(&site->catalog, call.collective, timing->choice.algorithm);
    const ct_algorithm *running =
        ct_algorithm_resolve(&site->catalog, asked, &timing->choice, &call);
    return running == asked ? NULL : running;
}

static void add_result(cJSON *row, const ct_site *site, const ct_bench_result *r, double precision)
{
    const ct_sample *s = &r->sample;
    ct_json_add_series(row, &r->timing);
    cJSON_AddNumberToObject(row, "bytes", (double)r->timing.bytes);
    ct_json_add_figure(row, "time_us", 1e6 * s->time_s);
    if (s->low_s > 0) {
        ct_json_add_figure(row, "low_us", 1e6 * s->low_s);
        ct_json_add_figure(row, "high_us", 1e6 * s->high_s);
    }
    cJSON_AddNumberToObject(row, "repeats", s->repeats);
    ct_json_add_figure(row, "hockney_us", 1e6 * ct_plain_time_s(site, CT_HOCKNEY, &r->timing));
    ct_json_add_figure(row, "loggp_us", 1e6 * ct_plain_time_s(site, CT_LOGGP, &r->timing));
    bool exact = s->spread == 0;
    if (!exact && (s->low_s == 0 || (s->high_s - s->low_s) / 2 > precision * s->time_s))
        cJSON_AddStringToObject(row, "remark", "imprecise");
    const ct_algorithm *stand_in = stand_in_for(site, &r->timing);
    if (stand_in)
        cJSON_AddStringToObject(row, "falls_back_to", stand_in->name);
}

static void print_table(const ct_bench_request *request, const cJSON *document)
{
    static const ct_column columns[] = {
        {"probe", "probe", CT_AS_TEXT},
        {"algorithm", "algorithm", CT_AS_CHOICE},
        {"nodes", "nodes", CT_AS_NUMBER},
        {"ppn", "ppn", CT_AS_NUMBER},
        {"bytes", "size", CT_AS_BYTES},
        {"time_us", "median", CT_AS_MICROSECONDS},
        {"low_us", "from", CT_AS_MICROSECONDS},
        {"high_us", "to", CT_AS_MICROSECONDS},
        {"repeats", "repeats", CT_AS_NUMBER},
        {"hockney_us", "Hockney", CT_AS_MICROSECONDS},
        {"loggp_us", "LogGP", CT_AS_MICROSECONDS},
        {"falls_back_to", "falls back to", CT_AS_TEXT},
        {"remark", "", CT_AS_TEXT},
        {0},
    };
    char factors[CT_FACTORS_TEXT_SIZE];
    ct_factors_spell(&request->factors, factors);
    char *title = ct_format("%s, method %s, intervals at %.6g%% confidence%s%s",
                            cJSON_GetStringValue(cJSON_GetObjectItem(document, "mpi")),
                            ct_method_names[request->method], 100 * request->confidence,
                            *factors ? ", factors " : "", factors);
    ct_print_table(title, cJSON_GetObjectItem(document, "timings"), columns);
    ct_print_parameters(document);
    free(title);
}

void ct_print_bench(const ct_bench_request *request, const ct_options *options, const ct_site *site,
                    const ct_bench_results *results)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "mpi", site->records.mpi);
    cJSON_AddNumberToObject(document, "confidence", request->confidence);
    cJSON_AddNumberToObject(document, "precision", options->precision);
    cJSON *rows = cJSON_AddArrayToObject(document, "timings");
    for (size_t i = 0; i < results->count; i++)
        add_result(ct_json_append_object(rows), site, &results->items[i], options->precision);
    if (ct_quantity_find(results->items[0].timing.probe, &(ct_quantity){0}))
        ct_json_add_parameters(document, &site->common.machine);
    if (options->json)
        ct_print_json(document);
    else
        print_table(request, document);
    cJSON_Delete(document);
}
