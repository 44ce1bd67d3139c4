#include "tuner/publish/document.h"

#include "db/result/result.h"
#include "tuner/publish/decisions.h"
#include "tuner/publish/evidence.h"
#include "tuner/publish/excluded.h"
#include "tuner/publish/headline.h"
#include "tuner/publish/links.h"
#include "tuner/publish/parameters.h"
#include "tuner/publish/thinning.h"

#include <string.h>
#include <time.h>

enum { MOST_RUNS = 50, MOST_FAULTS = 1000 };

static void keep_latest(cJSON *result, const char *key, int most)
{
    cJSON *rows = ct_member(result, key);
    int count = cJSON_GetArraySize(rows);
    for (int left = count; left > most; left--)
        cJSON_DeleteItemFromArray(rows, 0);
    if (count > most)
        ct_note_thinning(result, ct_format("%s: the latest %d of %d entries.", key, most, count));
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
    cluster = cluster ? cluster : ct_member_text(earlier, "cluster");
    cJSON_AddStringToObject(result, "format", CT_RESULT_FORMAT);
    cJSON_AddNumberToObject(result, "version", CT_RESULT_VERSION);
    ct_json_add_text(result, "cluster",
                     *cluster ? ct_format("%s", cluster) : guess_name(runs, site->directory));
    ct_json_add_moment(result, "created", time(NULL));
    cJSON_AddStringToObject(result, "colltune", CT_VERSION);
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
    CT_TRY(ct_add_tuning(result, summary->tuning, error));
    ct_add_links(result, &site->records.links);
    ct_add_evidence(result, summary->tuning);
    ct_thin_decisions(result, summary->tuning);

    cJSON *said = ct_summary_document(summary);
    for (size_t i = 0; i < CT_LENGTH(from_summary); i++)
        ct_json_move(said, from_summary[i], result);
    cJSON *verification = cJSON_AddObjectToObject(result, "verification");
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        ct_json_move(said, ct_target_names[target], verification);
    cJSON_Delete(said);
    keep_latest(result, "provenance", MOST_RUNS);
    keep_latest(result, "faults", MOST_FAULTS);
    ct_fill_headline(result, site);
    cJSON *parameters = cJSON_AddObjectToObject(result, "parameters");
    ct_json_add_parameters(parameters, &site->common.machine);
    ct_json_add_excluded(parameters, site, CT_ALL_COLLECTIVES);
    return COLLTUNE_OK;
}
