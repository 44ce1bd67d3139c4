#include "db/trace/source.h"
#include "db/trace/workload.h"
#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/decide/trace_costs.h"
#include "tuner/publish/output.h"
#include "tuner/system/progress.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Above this, in log time, the user is told to measure more. */
static const double NOTABLE_UNCERTAINTY = 0.15;

static struct {
    int ppn;
    double flops_per_s;
    uint64_t eager_bytes;
    int derived_bytes;
} asked;

/* As SimGrid's platforms write it, in powers of 1000. */
static colltune_status read_speed(const char *text, void *field, colltune_error *error)
{
    static const char prefixes[] = "kmgtp";
    char *unit = NULL;
    double speed = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    unit += prefix != NULL;
    if (!(speed >= 1) || (*unit && strcasecmp(unit, "f") != 0 && strcasecmp(unit, "flops") != 0))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "\"%s\" is not a speed such as 10Gf, 2.5e9 or inf", text);
    *(double *)field = speed * (prefix ? pow(1000, (double)(prefix - prefixes + 1)) : 1);
    return COLLTUNE_OK;
}

static const ct_option OPTIONS[] = {
    {"ppn", "N", &asked.ppn, ct_read_count, NULL,
     "ranks per node (default: the most that were measured)"},
    {"speed", "FLOPS", &asked.flops_per_s, read_speed, "10Gf",
     "of one rank; inf leaves computation out"},
    {"eager-limit", "SIZE", &asked.eager_bytes, ct_read_size, "64K",
     "from which a send waits for its receive"},
    {"derived-bytes", "SIZE", &asked.derived_bytes, ct_read_type_size, NULL,
     "the size of derived datatypes, which a trace lacks"},
    {0},
};

typedef struct {
    ct_trace_source trace;
    colltune_table *table;
    colltune_layout layout;
    ct_cost_model *model;
    ct_playback untuned, tuned;
} replay;

/* The most nodes, and the most ranks on a node. */
static colltune_layout measured_extent(const ct_site *site)
{
    colltune_layout most = {1, 1};
    ct_layouts timed = ct_site_timed_layouts(site);
    for (size_t i = 0; i < timed.count; i++) {
        colltune_layout layout = timed.items[i];
        most.nodes = layout.nodes > most.nodes ? layout.nodes : most.nodes;
        most.ppn = layout.ppn > most.ppn ? layout.ppn : most.ppn;
    }
    free(timed.items);
    return most;
}

static cJSON *add_part(cJSON *parts, const char *name, const ct_account *untuned,
                       const ct_account *tuned)
{
    cJSON *row = ct_json_append_object(parts);
    cJSON_AddStringToObject(row, "part", name);
    if (untuned->calls > 0)
        cJSON_AddNumberToObject(row, "calls", untuned->calls);
    ct_json_add_figure(row, "default_us", 1e6 * untuned->time_s);
    ct_json_add_figure(row, "tuned_us", 1e6 * tuned->time_s);
    ct_json_add_figure(row, "doubt",
                       untuned->uncertainty_s > 0 ? untuned->uncertainty_s / untuned->predicted_s
                                                  : NAN);
    return row;
}

static cJSON *describe(const replay *r)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "ranks", r->trace.actions.ranks);
    cJSON_AddNumberToObject(document, "nodes", r->layout.nodes);
    cJSON_AddNumberToObject(document, "ppn", r->layout.ppn);
    cJSON_AddNumberToObject(document, "lines", r->untuned.lines);
    cJSON_AddNumberToObject(document, "guessed_requests", r->untuned.guesses.count);
    ct_json_add_figure(document, "default_us", 1e6 * r->untuned.end_s);
    ct_json_add_figure(document, "tuned_us", 1e6 * r->tuned.end_s);
    ct_json_add_figure(document, "speedup",
                       r->tuned.end_s > 0 ? r->untuned.end_s / r->tuned.end_s : 1);
    cJSON *parts = cJSON_AddArrayToObject(document, "parts");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (r->untuned.collectives[each].calls == 0)
            continue;
        cJSON *row = add_part(parts, ct_collectives[each].name, &r->untuned.collectives[each],
                              &r->tuned.collectives[each]);
        if (!ct_cost_model_has_timings(r->model, each))
            cJSON_AddStringToObject(row, "remark", "never timed");
    }
    if (r->untuned.untunable.calls > 0)
        cJSON_AddStringToObject(
            add_part(parts, "other_collectives", &r->untuned.untunable, &r->tuned.untunable),
            "remark", "priced as blocking ones");
    if (r->untuned.messages.calls > 0)
        add_part(parts, CT_POINT_TO_POINT, &r->untuned.messages, &r->tuned.messages);
    if (r->untuned.work.time_s > 0)
        add_part(parts, "computation", &r->untuned.work, &r->tuned.work);
    return document;
}

static void print_text(const replay *r, const cJSON *document)
{
    static const ct_column columns[] = {
        {"part", "part", CT_AS_TEXT},
        {"calls", "calls", CT_AS_NUMBER},
        {"default_us", "default", CT_AS_MICROSECONDS},
        {"doubt", "+-", CT_AS_PERCENT},
        {"tuned_us", "tuned", CT_AS_MICROSECONDS},
        {"remark", "", CT_AS_TEXT},
        {0},
    };
    printf(
        "On %d x %d ranks, the trace is predicted to take %s by default, and %s with the tuning (%.2fx).\n",
        r->layout.nodes, r->layout.ppn, ct_say_time(r->untuned.end_s).text,
        ct_say_time(r->tuned.end_s).text, cJSON_GetObjectItem(document, "speedup")->valuedouble);
    ct_print_table("Time of the average rank, with its waiting",
                   cJSON_GetObjectItem(document, "parts"), columns);
}

static void note_limits(const replay *r, colltune_layout extent)
{
    double uncertainty_s = r->untuned.untunable.uncertainty_s;
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        uncertainty_s += r->untuned.collectives[each].uncertainty_s;
    const ct_guesses *guesses = &r->untuned.guesses;
    if (guesses->count > 0)
        ct_note(
            "%s:%zu: the trace does not say where a request ends, here and in %.0f more cases, so that is a guess. "
            "SimGrid writes no line for MPI_Waitsome or MPI_Request_free, and names no requests "
            "in waitall, testall, testany and testsome",
            ct_trace_file(r->trace.reader.trace, guesses->first_rank), guesses->first_line,
            guesses->count - 1);
    if (!r->table)
        ct_note("there is no table yet, so nothing is tuned; colltune tune writes one");
    if (r->layout.nodes > extent.nodes || r->layout.ppn > extent.ppn)
        ct_note("this is an extrapolation from at most %d x %d ranks", extent.nodes, extent.ppn);
    else if (uncertainty_s > NOTABLE_UNCERTAINTY * r->untuned.end_s)
        ct_note(
            "the models are unsure of this trace's collectives; calibrate further to narrow that");
}

static colltune_status predict(const ct_options *options, const ct_site *site, replay *r,
                               colltune_error *error)
{
    CT_TRY(ct_table_load_if_any(site->directory, &r->table, error));
    CT_TRY(ct_trace_source_open(options->operands[0], asked.derived_bytes, &r->trace, error));
    colltune_layout extent = measured_extent(site);
    r->layout = ct_trace_layout(r->trace.actions.ranks, asked.ppn ? asked.ppn : extent.ppn);
    r->model = ct_cost_model_make(site, r->table, options->target, r->layout);
    ct_replay_setup setup = {&site->common,     ct_cost_model_predict,
                             r->model,          r->layout.ppn,
                             asked.flops_per_s, .eager_bytes = (double)asked.eager_bytes};
    CT_TRY(ct_play(&r->trace.actions, &setup, &r->untuned, error));
    r->tuned = r->untuned;
    setup.with_table = true;
    if (r->untuned.has_tuned_calls)
        CT_TRY(ct_play(&r->trace.actions, &setup, &r->tuned, error));
    if (!isfinite(1e6 * (r->untuned.end_s + r->tuned.end_s)))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s computes or sleeps for longer than can be counted",
                       options->operands[0]);

    cJSON *document = describe(r);
    if (options->json)
        ct_print_json(document);
    else
        print_text(r, document);
    cJSON_Delete(document);
    fflush(stdout);
    note_limits(r, extent);
    return COLLTUNE_OK;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    CT_TRY(ct_site_open(options->directory, CT_READ, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    replay r = {0};
    colltune_status status = predict(options, site, &r, error);
    ct_cost_model_free(r.model);
    ct_trace_source_close(&r.trace);
    colltune_table_free(r.table);
    return status;
}

const ct_command ct_replay_command = {
    .name = "replay",
    .synopsis = " TRACE",
    .purpose = "Predict a SimGrid trace's time, by default and with the tuning",
    .details =
        "TRACE is a time-independent trace, as smpirun -trace-ti writes it: a list of one file\n"
        "for each rank, or one file with the lines of all.\n",
    .examples = "  colltune replay program.trace\n"
                "  colltune replay --ppn 32 --speed 25Gf --target selector program.trace\n",
    .groups = CT_TAKES_JSON | CT_TAKES_TARGET,
    .own_options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
