#include "tuner/cli/command.h"
#include "tuner/cli/outcome.h"

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    CT_TRY(ct_site_open(options->directory, CT_UPDATE, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    CT_TRY(ct_site_load_application(site, options->workload, options->assumptions, error));
    return ct_conclude(site, options->assumptions, options->max_nodes,
                       (ct_summary){.with_parameters = true}, options->json, error);
}

const ct_command ct_tune_command = {
    .name = "tune",
    .synopsis = "",
    .purpose = "Decide and write a tuning from the store, measuring nothing",
    .details =
        "With the options of the last calibration, it changes nothing. Rules that other options or\n"
        "imports add have no proof until colltune verify has tried them.\n",
    .examples = "  colltune tune --assume commutative-ops\n"
                "  colltune tune --max-nodes 256\n",
    .groups = CT_TAKES_JSON | CT_TAKES_DECISION | CT_TAKES_WORKLOAD,
    .run = run,
};
