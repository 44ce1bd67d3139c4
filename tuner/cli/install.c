#include "tuner/cli/command.h"
#include "tuner/install/installation.h"
#include "tuner/system/progress.h"

static ct_change_options asked;
static unsigned vouched;
static bool any_hardware;

static const ct_option OPTIONS[] = {
    CT_CHANGE_OPTIONS(asked),
    {"assume", "LIST", &vouched, ct_read_assumptions, "none",
     "with --prefix, what holds for every user's programs"},
    {"any-hardware", NULL, &any_hardware, ct_read_flag, NULL,
     "also for other hardware than it was made on"},
    {0},
};

static colltune_status install(ct_installation *job, bool json, colltune_error *error)
{
    CT_TRY(ct_installation_prepare(job, error));
    char *text = ct_installation_text(job);
    bool agreed = false;
    colltune_status status = ct_change_propose(&(ct_change){&job->place, text, job->remarks},
                                               &asked, json, &agreed, error);
    if (agreed)
        status = ct_destination_install(&job->place, text, &job->copies, error);
    if (agreed && status == COLLTUNE_OK)
        ct_note(asked.module ? "installed, for those who load the module"
                             : "installed, for jobs that start from now on");
    free(text);
    return status;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    CT_TRY(ct_change_check_options(&asked, error));
    CT_TRY(ct_site_open(options->directory, CT_READ, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    ct_installation job = {site, &asked, vouched, .any_hardware = any_hardware};
    colltune_status status = install(&job, options->json, error);
    ct_installation_free(&job);
    return status;
}

const ct_command ct_install_command = {
    .name = "install",
    .synopsis = " --user | --prefix DIR | [--selector] --module FILE",
    .purpose = "Switch a verified tuning on for a user, an MPI or a trial group",
    .details =
        "Shows the change, and asks before making it. The file's other settings stay, and the\n"
        "tuning is copied, so --dir may change or go afterwards. A module keeps one tuning for\n"
        "each partition's hardware: install each partition's --dir into it.\n",
    .examples = "  colltune install --selector --module /opt/modulefiles/tuned-mpi/selector\n"
                "  colltune install --user\n"
                "  colltune install --module /opt/modulefiles/tuned-mpi/trial\n"
                "  colltune install --prefix /opt/openmpi-4.1.6 --yes\n",
    .groups = CT_TAKES_JSON,
    .own_options = OPTIONS,
    .run = run,
};
