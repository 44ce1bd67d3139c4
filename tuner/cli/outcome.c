#include "tuner/cli/outcome.h"

#include "tuner/decide/demands.h"
#include "tuner/publish/publish.h"
#include "tuner/system/progress.h"

/* The caller frees the tuning, also on failure. */
static colltune_status write_outputs(ct_site *site, unsigned assumptions, int max_nodes,
                                     ct_summary summary, ct_tuning *tuning, colltune_error *error)
{
    if (site->provisional)
        ct_site_refresh(site);
    ct_weigh_application(site, 0);
    *tuning = ct_tuning_decide(site, assumptions, max_nodes);
    summary.tuning = tuning;
    ct_progress_stop();
    if (site->detached)
        return COLLTUNE_OK;
    CT_TRY(ct_tuning_write(tuning, site->directory, error));
    return ct_publish(&summary, error);
}

colltune_status ct_conclude(ct_site *site, unsigned assumptions, int max_nodes, ct_summary summary,
                            bool json, colltune_error *error)
{
    ct_tuning tuning = {0};
    colltune_status status = write_outputs(site, assumptions, max_nodes, summary, &tuning, error);
    summary.tuning = &tuning;
    if (status == COLLTUNE_OK)
        ct_print_summary(&summary, json);
    ct_tuning_free(&tuning);
    return status;
}

void ct_salvage(ct_site *site, unsigned assumptions, int max_nodes, size_t earlier_pairs)
{
    if (site->detached || site->records.pairs.count == earlier_pairs)
        return;
    ct_tuning tuning = {0};
    ct_summary summary = {.with_parameters = true,
                          .remark = "The run was stopped; a second call goes on from here."};
    if (write_outputs(site, assumptions, max_nodes, summary, &tuning, NULL) == COLLTUNE_OK)
        ct_note("the tuning in %s has all that was proved so far", site->directory);
    ct_tuning_free(&tuning);
}
