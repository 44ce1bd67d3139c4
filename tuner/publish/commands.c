#include "tuner/publish/commands.h"

#include "tuner/decide/coverage.h"
#include "tuner/publish/output.h"
#include "tuner/system/shell.h"

#define TRIAL_MODULE "~/modulefiles/colltune"

/* Of an MPI without tuning files, only a live calibration shows that colltune can run under it. */
static bool can_serve_jobs(const ct_site *site, colltune_target target)
{
    return !site->adapter->simulates &&
           (site->adapter->switch_on ||
            (target == COLLTUNE_TARGET_SELECTOR && ct_was_calibrated_live(&site->records)));
}

void ct_json_add_commands(cJSON *object, const ct_tuning *tuning, colltune_target target)
{
    const ct_site *site = tuning->site;
    if (ct_tuning_count_rules(tuning, target, false) == 0 || !can_serve_jobs(site, target))
        return;
    bool is_selector = target == COLLTUNE_TARGET_SELECTOR;
    char *directory = ct_shell_word(site->directory);
    ct_json_add_text(object, "switch_on",
                     is_selector ? ct_format("colltune run --dir %s -- mpirun", directory)
                                 : site->adapter->switch_on(site->records.mpi, site->directory));
    if (ct_tuning_count_rules(tuning, target, true) > 0)
        ct_json_add_text(object, "verify", ct_format("colltune verify --dir %s", directory));
    else if (is_selector || ct_adapter_for_mpi(site->records.mpi)->flavour)
        ct_json_add_text(object, "install",
                         ct_format("colltune install --dir %s%s --module " TRIAL_MODULE, directory,
                                   is_selector ? " --selector" : ""));
    free(directory);
}

void ct_print_commands(const cJSON *object, const ct_tuning *tuning, colltune_target target)
{
    const ct_site *site = tuning->site;
    if (ct_member_number(object, "rules") == 0) {
        printf("There is no rule for %s, and so nothing to switch on.\n",
               target == COLLTUNE_TARGET_SELECTOR ? "the selector" : "the MPI's own algorithms");
        return;
    }
    if (!ct_member(object, "switch_on")) {
        printf("The choices are in %s/" CT_TABLE_FILE "; colltune writes no tuning file for %s.\n",
               site->directory, site->records.mpi);
        return;
    }
    for (int bit = 0; target == COLLTUNE_TARGET_LIBRARY && bit < CT_ASSUMPTION_COUNT; bit++)
        if (tuning->table->assumptions >> bit & 1)
            printf("It is safe only for programs that meet %s.\n", ct_assumption_names[bit]);
    if (ct_member(object, "verify"))
        printf(
            "Rules without proof: %.0f. Run colltune verify on enough nodes%s before you rely on "
            "them.\n",
            ct_member_number(object, "unverified_rules"),
            ct_was_calibrated_live(&site->records) ? "" : " of the cluster that was timed");
    printf("To switch it on: %s ...\n", ct_member_text(object, "switch_on"));
    if (ct_member(object, "install"))
        printf("To install it: %s\n", ct_member_text(object, "install"));
}
