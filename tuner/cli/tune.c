#include "tuner/cli/command.h"
#include "tuner/decide/demands.h"
#include "tuner/publish/publish.h"
#include "tuner/publish/summary.h"

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    CT_TRY(ct_site_open(options->directory, CT_UPDATE, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    CT_TRY(ct_site_load_application(site, options->workload, options->assumptions, error));
    ct_weigh_application(site, 0);
    unsigned collectives = ct_application_collectives(&site->application);
    ct_tuning tuning =
        ct_tuning_decide(site, collectives, options->assumptions, options->max_nodes);
    colltune_status status = ct_tuning_write(&tuning, site->directory, error);
    ct_summary summary = {&tuning, collectives, .with_parameters = true};
    if (status == COLLTUNE_OK)
        status = ct_publish(&summary, error);
    if (status == COLLTUNE_OK)
        ct_print_summary(&summary, options->json);
    ct_tuning_free(&tuning);
    return status;
}

const ct_command ct_tune_command = {
    .name = "tune",
    .synopsis = "",
    .purpose = "Decide and write a tuning from the store, measuring nothing",
    .details = "Rules that change have no proof until colltune verify has raced them.\n",
    .examples = "  colltune tune --assume commutative-ops\n"
                "  colltune tune --max-nodes 256\n",
    .groups = CT_TAKES_JSON | CT_TAKES_DECISION | CT_TAKES_WORKLOAD,
    .run = run,
};
