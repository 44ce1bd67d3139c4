#include "src/core/units.h"
#include "tuner/cli/bench_output.h"
#include "tuner/cli/command.h"
#include "tuner/measure/live.h"
#include "tuner/publish/sending.h"
#include "tuner/system/progress.h"

#include <string.h>

static ct_bench_request request;

static struct {
    double budget_s;
    double precision;
    int max_repeats;
    bool csv;
} own;

static colltune_status read_method(const char *text, void *field, colltune_error *error)
{
    return ct_method_find(text, field)
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT, "\"%s\" is not clock, slowest or root", text);
}

static colltune_status read_factors(const char *text, void *field, colltune_error *error)
{
    return ct_factors_parse(text, field)
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "\"%s\" is not a list such as 1,0.5,4: up to %d numbers from 0 to a "
                         "million, not all 0",
                         text, CT_MAX_FACTORS);
}

static const ct_option OPTIONS[] = {
    {"min-bytes", "SIZE", &request.min_bytes, ct_read_size, NULL, "the smallest size (default 8)"},
    {"max-bytes", "SIZE", &request.max_bytes, ct_read_size, NULL, "the largest size (default 1M)"},
    {"algorithm", "LIST", &request.algorithms, ct_read_text, CT_DEFAULT,
     "a collective's algorithms, or all (default: the MPI's own choice)"},
    {"segment", "SIZE", &request.parameters.segment_bytes, ct_read_segment, NULL,
     "their segment size"},
    {"fanout", "N", &request.parameters.fanout, ct_read_branching, NULL, "their fan-out"},
    {"radix", "N", &request.parameters.radix, ct_read_branching, NULL, "their radix"},
    {"factors", "LIST", &request.factors, read_factors, NULL,
     "each rank's block against the others', repeated over the ranks"},
    {"method", "NAME", &request.method, read_method, "clock",
     "clock    from a common start to the last rank's return\n"
     "slowest  the longest of the ranks' own times, after a barrier\n"
     "root     on the root, until all have confirmed\n"},
    {"confidence", "SHARE", &request.confidence, ct_read_fraction, "95%",
     "of the median's interval"},
    {"precision", "SHARE", &own.precision, ct_read_fraction, "4%",
     "repeat until the interval is this tight"},
    {"max-repeats", "N", &own.max_repeats, ct_read_repeats, "200", "the most repeats of any call"},
    {"budget", "TIME", &own.budget_s, ct_read_duration, "1m", "how long to take, all told"},
    {"csv", NULL, &own.csv, ct_read_flag, NULL, "print CSV"},
    {0},
};

static colltune_status complete_request(ct_options *options, colltune_error *error)
{
    if (own.csv && options->json)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "give either --csv or --json");
    if (options->bytes && (request.min_bytes || request.max_bytes))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "give either --bytes or a range of sizes");
    if (ct_median_interval_depth(own.max_repeats, request.confidence) < 0)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "%d repeats are too few for that confidence; raise --max-repeats",
                       own.max_repeats);
    options->min_bytes = options->bytes ? options->bytes : request.min_bytes;
    options->max_bytes = options->bytes ? options->bytes : request.max_bytes;
    options->budget_s = own.budget_s;
    options->precision = own.precision;
    options->max_repeats = own.max_repeats;
    request.probe = options->operands[0];
    request.layout = options->said.layout;
    request.max_bytes = ct_live_max_bytes(options);
    uint64_t usual_least =
        request.max_bytes < ct_size_after(0) ? request.max_bytes : ct_size_after(0);
    request.min_bytes = options->min_bytes ? options->min_bytes : usual_least;
    return ct_bench_check(&request, error);
}

/* Algorithms stand side by side at each size, and each quantity has its own run of sizes. */
static int as_read(const void *a, const void *b)
{
    const ct_excluded_timing *left = &((const ct_bench_result *)a)->timing;
    const ct_excluded_timing *right = &((const ct_bench_result *)b)->timing;
    int order = strcmp(left->probe, right->probe);
    order = order ? order : ct_layout_compare(left->layout, right->layout);
    order = order ? order : CT_COMPARE(left->bytes, right->bytes);
    order =
        order ? order : ct_choice_is_default(&right->choice) - ct_choice_is_default(&left->choice);
    return order ? order : ct_choice_compare(&left->choice, &right->choice);
}

static colltune_status measure(const ct_options *options, ct_site *site, ct_bench_results *results,
                               colltune_error *error)
{
    CT_TRY(ct_site_open(options->directory, CT_CREATE, site, error));
    ct_cluster cluster = {0};
    ct_probe probe = {0};
    ct_bench_plan plan = {0};
    colltune_status status = ct_cluster_open(options, site, &cluster, &probe, error);
    if (status == COLLTUNE_OK)
        status = ct_bench_make_plan(&request, site, &cluster, &plan, error);
    if (status == COLLTUNE_OK)
        status = ct_bench_run(&request, &plan, site, &cluster, &probe, results, error);
    free(plan.items);
    ct_probe_close(&probe);
    ct_cluster_close(&cluster);
    return status;
}

/* What was measured before a failure is shown too. */
static colltune_status run(const ct_options *given, ct_site *site, colltune_error *error)
{
    ct_withhold_token();
    ct_options options = *given;
    CT_TRY(complete_request(&options, error));
    ct_bench_results results = {0};
    colltune_status status = measure(&options, site, &results, error);
    ct_progress_stop();
    if (results.count > 0) {
        CT_SORT(results, as_read);
        ct_site_refresh(site);
        if (own.csv)
            ct_print_bench_csv(site, &results);
        else
            ct_print_bench(&request, &options, site, &results);
    }
    free(results.items);
    return status;
}

const ct_command ct_bench_command = {
    .name = "bench",
    .synopsis = " PROBE [-- LAUNCHER...]",
    .purpose = "Time one probe or algorithm over a range of sizes",
    .details = "PROBE is one of these, or the first words of several, such as put_fence or comm:\n"
               "  a collective    bcast, allreduce, gatherv...\n"
               "  point_to_point  pingpong_half_rtt, isend_overhead, recv_overhead and gap\n"
               "  one_sided       {put,get,accumulate}_{fence,pscw,lock}_{epoch,overhead,gap}\n"
               "  and shared_gap, reduce_local, copy, comm_dup, comm_free\n"
               "The results also go to the store.\n",
    .examples =
        "  colltune bench allreduce --algorithm default,ring --max-bytes 4M -- mpirun -np 16\n"
        "  colltune bench gatherv --algorithm all --factors 1,1,1,8 --csv -- srun\n"
        "  colltune bench bcast --method root --confidence 99% --precision 1%\n"
        "  colltune bench put_fence -- mpirun -np 2\n",
    .groups = CT_TAKES_JSON | CT_TAKES_LAYOUT | CT_TAKES_CALL | CT_TAKES_LAUNCHER,
    .own_options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
