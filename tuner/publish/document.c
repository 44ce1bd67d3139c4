#include "tuner/publish/document.h"

#include "db/result.h"
#include "tuner/publish/evidence.h"
#include "tuner/views/asides.h"
#include "tuner/views/parameters.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
    MOST_RUNS = 50,
    MOST_FAULTS = 1000,
    MOST_RULES = 15000,
    MOST_TABLE_POINTS = 100000,
    FEWEST_IN_SWEEP = 5
};

static void note_thinning(cJSON *result, char *sentence)
{
    cJSON_AddItemToArray(ct_member(result, "thinned"), cJSON_CreateString(sentence));
    free(sentence);
}

static void keep_latest(cJSON *result, const char *key, int most)
{
    cJSON *rows = ct_member(result, key);
    int count = cJSON_GetArraySize(rows);
    for (int left = count; left > most; left--)
        cJSON_DeleteItemFromArray(rows, 0);
    if (count > most)
        note_thinning(result, ct_format("%s: the latest %d of %d entries.", key, most, count));
}

static void add_run(const char *started, const ct_provenance *run, void *rows)
{
    const char *const members[][2] = {
        {"started", started},  {"source", run->source},         {"mpi", run->mpi},
        {"build", run->build}, {"transports", run->transports}, {"hosts", run->hosts},
        {"cpu", run->cpu},
    };
    cJSON *row = ct_json_append_object(rows);
    for (size_t i = 0; i < CT_LENGTH(members); i++)
        if (*members[i][1])
            cJSON_AddStringToObject(row, members[i][0], members[i][1]);
}

/* Slurm's name, or the hosts' without their numbers. Timings that were not taken on any host are
 * not of the cluster that this runs on. */
static char *guess_name(const cJSON *runs, const char *directory)
{
    const char *hosts = "";
    for (const cJSON *run = runs->child; run && !*hosts; run = run->next)
        hosts = ct_member_text(run, "hosts");
    const char *slurm = getenv("SLURM_CLUSTER_NAME");
    if (*hosts && slurm && ct_is_label(slurm))
        return ct_format("%s", slurm);
    size_t length = strcspn(hosts, " ,.[");
    while (length > 0 && strchr("0123456789-_", hosts[length - 1]))
        length--;
    char *name =
        length ? ct_format("%.*s", (int)length, hosts) : ct_format("%s", basename(directory));
    if (ct_is_label(name))
        return name;
    free(name);
    return ct_format("cluster");
}

static void add_identity(cJSON *result, const ct_site *site, const cJSON *runs,
                         const cJSON *earlier, const char *cluster)
{
    char now[32];
    strftime(now, sizeof now, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    cluster = cluster ? cluster : ct_member_text(earlier, "cluster");
    cJSON_AddStringToObject(result, "format", CT_RESULT_FORMAT);
    cJSON_AddNumberToObject(result, "version", CT_RESULT_VERSION);
    ct_json_add_text(result, "cluster",
                     *cluster ? ct_format("%s", cluster) : guess_name(runs, site->directory));
    cJSON_AddStringToObject(result, "created", now);
    cJSON_AddStringToObject(result, "colltune", CT_VERSION);
}

static void move_member(cJSON *from, const char *key, cJSON *to)
{
    cJSON_AddItemToObject(to, key, cJSON_DetachItemFromObjectCaseSensitive(from, key));
}

/* Returns the text of the table without its predictions, which take most of its room. */
static char *add_decisions(cJSON *result, const colltune_table *table, size_t *predictions)
{
    colltune_table bare = *table;
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            ct_ruleset *rules = &bare.rulesets[target][each];
            for (size_t i = 0; i < rules->curve_count; i++)
                *predictions += rules->curves[i].point_count;
            rules->curve_count = 0;
        }
    }
    char *text = ct_table_text(&bare);
    cJSON *json = cJSON_Parse(text);
    cJSON *decisions = cJSON_AddObjectToObject(result, "decisions");
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        for (cJSON *each = ct_member(json, ct_target_names[target])->child; each; each = each->next)
            cJSON_DeleteItemFromObject(each, "predictions");
        move_member(json, ct_target_names[target], decisions);
    }
    cJSON_Delete(json);
    return text;
}

static colltune_status add_tuning(cJSON *result, const ct_tuning *tuning, colltune_error *error)
{
    const ct_site *site = tuning->site;
    ct_text_files files = {0};
    colltune_status status =
        site->adapter->add_files
            ? site->adapter->add_files(tuning->table, &site->catalog, &site->records.facts,
                                       site->directory, &files, error)
            : COLLTUNE_OK;
    size_t predictions = 0;
    char *table = add_decisions(result, tuning->table, &predictions);
    if (predictions > MOST_TABLE_POINTS) {
        note_thinning(result, ct_format(CT_TABLE_FILE ": its rules, without its predicted times."));
    } else {
        free(table);
        table = ct_table_text(tuning->table);
    }
    CT_APPEND(files, (ct_text_file){CT_TABLE_FILE, table});
    cJSON *rows = cJSON_AddArrayToObject(result, "files");
    size_t room = CT_MAX_RESULT_BYTES / 3;
    for (size_t i = 0; i < files.count; i++) {
        size_t bytes = strlen(files.items[i].text);
        if (bytes > room) {
            note_thinning(result, ct_format("%s: too large to include.", files.items[i].name));
            continue;
        }
        room -= bytes;
        cJSON *row = ct_json_append_object(rows);
        cJSON_AddStringToObject(row, "name", files.items[i].name);
        cJSON_AddStringToObject(row, "text", files.items[i].text);
    }
    ct_text_files_free(&files);
    return status;
}

static void keep_shown_blocks(const ct_ruleset *ruleset, const cJSON *layouts, cJSON *blocks)
{
    bool *shown = ct_allocate(ruleset->block_count, sizeof *shown);
    for (const cJSON *each = layouts ? layouts->child : NULL; each; each = each->next) {
        colltune_layout layout = {ct_member(each, "nodes")->valueint,
                                  ct_member(each, "ppn")->valueint};
        shown[ct_ruleset_block(ruleset, layout) - ruleset->blocks] = true;
    }
    for (size_t i = 0, kept = 0; i < ruleset->block_count; kept += shown[i++])
        if (!shown[i])
            cJSON_DeleteItemFromArray(blocks, (int)kept);
    free(shown);
}

static void thin_decisions(cJSON *result, const ct_tuning *tuning)
{
    size_t rules = 0;
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        rules += ct_tuning_count_rules(tuning, target, false);
    if (rules <= MOST_RULES)
        return;
    note_thinning(result, ct_format("decisions: only those for the layouts shown."));
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        const cJSON *decisions = ct_member(ct_member(result, "decisions"), ct_target_names[target]);
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            const char *name = ct_collectives[each].name;
            const cJSON *shown = ct_find_row(ct_member(result, "collectives"), "name", name);
            const ct_ruleset *ruleset = ct_tuning_rules(tuning, target, each);
            if (ruleset->block_count > 0)
                keep_shown_blocks(ruleset, ct_member(shown, "layouts"),
                                  ct_member(ct_member(decisions, name), "blocks"));
        }
    }
}

/* Rules say whether they are verified, so ones that were decided afresh are not the same. */
static bool has_same_rules(const cJSON *result, const cJSON *earlier, const char *target,
                           const char *collective)
{
    const cJSON *now = ct_member(ct_member(ct_member(result, "decisions"), target), collective);
    const cJSON *then = ct_member(ct_member(ct_member(earlier, "decisions"), target), collective);
    return now == then || cJSON_Compare(now, then, true);
}

/* A verdict stands, with its date, for as long as its rules do and no new race speaks. */
static void add_verdicts(cJSON *result, const ct_summary *s, colltune_target target, cJSON *object,
                         const cJSON *earlier)
{
    const char *key = ct_target_names[target];
    const cJSON *old_rows =
        ct_member(ct_member(ct_member(earlier, "verification"), key), "collectives");
    cJSON *new_rows = cJSON_DetachItemFromObject(object, "collectives");
    cJSON *rows = cJSON_AddArrayToObject(object, "collectives");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const char *name = ct_collectives[each].name;
        cJSON *row = ct_find_row(new_rows, "collective", name);
        const cJSON *old = ct_find_row(old_rows, "collective", name);
        bool raced = ct_member_number(row, "calls") + ct_member_number(row, "withdrawn") > 0;
        bool superseded = (s->collectives >> each & 1) && !ct_member(old, "gain");
        if (raced)
            cJSON_AddStringToObject(row, "raced", ct_member_text(result, "created"));
        bool stands = old && !raced && !superseded && has_same_rules(result, earlier, key, name);
        cJSON_AddItemToArray(rows, cJSON_Duplicate(stands ? old : row, true));
    }
    cJSON_Delete(new_rows);
}

/* The geometric mean over all raced calls that stay tuned. */
static double overall_gain(const cJSON *rows)
{
    double calls = 0;
    double sum = 0;
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (!ct_member(row, "gain"))
            continue;
        calls += ct_member_number(row, "calls");
        sum += ct_member_number(row, "calls") * log(ct_member_number(row, "gain"));
    }
    return calls > 0 ? exp(sum / calls) : NAN;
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

/* The few figures by which a dashboard follows a cluster. */
static void fill_headline(cJSON *result, const ct_site *site)
{
    cJSON *headline = ct_member(result, "headline");
    colltune_layout largest = {0, 0};
    const ct_measurements *all = &site->records.measurements;
    for (size_t i = 0; i < all->count; i++)
        if (ct_layout_compare(all->items[i].call.layout, largest) > 0)
            largest = all->items[i].call.layout;
    cJSON_AddNumberToObject(headline, "nodes", largest.nodes);
    cJSON_AddNumberToObject(headline, "ppn", largest.ppn);
    add_link_figures(headline, site);
    for (const cJSON *each = ct_member(result, "verification")->child; each; each = each->next) {
        char *key = ct_format("%s_gain", each->string);
        ct_json_add_figure(headline, key, overall_gain(ct_member(each, "collectives")));
        free(key);
    }
}

colltune_status ct_fill_result(cJSON *result, const ct_summary *summary, const cJSON *earlier,
                               const char *cluster, colltune_error *error)
{
    static const char *const from_summary[] = {"mpi",    "timings",  "assumptions",
                                               "search", "warnings", "faults"};
    const ct_site *site = summary->tuning->site;
    cJSON *runs = cJSON_CreateArray();
    colltune_status status = ct_store_each_run(site->store, add_run, runs, error);
    add_identity(result, site, runs, earlier, cluster);
    cJSON_AddObjectToObject(result, "headline");
    cJSON_AddArrayToObject(result, "thinned");
    cJSON_AddItemToObject(result, "provenance", runs);
    CT_TRY(status);
    CT_TRY(add_tuning(result, summary->tuning, error));
    ct_add_evidence(result, summary->tuning);
    thin_decisions(result, summary->tuning);

    cJSON *said = ct_summary_document(summary);
    for (size_t i = 0; i < CT_LENGTH(from_summary); i++)
        move_member(said, from_summary[i], result);
    cJSON *verification = cJSON_AddObjectToObject(result, "verification");
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        add_verdicts(result, summary, target, ct_member(said, ct_target_names[target]), earlier);
        move_member(said, ct_target_names[target], verification);
    }
    cJSON_Delete(said);
    keep_latest(result, "provenance", MOST_RUNS);
    keep_latest(result, "faults", MOST_FAULTS);
    fill_headline(result, site);
    cJSON *parameters = cJSON_AddObjectToObject(result, "parameters");
    ct_json_add_parameters(parameters, &site->common.machine);
    ct_json_add_asides(parameters, site, CT_ALL_COLLECTIVES);
    return COLLTUNE_OK;
}
