#include "tuner/cli/command.h"
#include "tuner/install/change.h"
#include "tuner/install/module.h"
#include "tuner/system/progress.h"

#include <string.h>

static ct_change_options asked;
static const ct_option OPTIONS[] = {CT_CHANGE_OPTIONS(asked), {0}};

/* A prefix such as /usr can hold more than one MPI. The first one's complaint is the one kept. */
static colltune_status find_tuning(ct_destination *place, colltune_error *error)
{
    colltune_status status = ct_change_open_place(&asked, ct_adapters[0]->flavour, place, error);
    for (int i = 1; asked.prefix && !place->split.block && ct_adapters[i]; i++) {
        if (!ct_adapters[i]->flavour)
            continue;
        ct_destination other;
        colltune_error complaint;
        colltune_status tried =
            ct_change_open_place(&asked, ct_adapters[i]->flavour, &other, &complaint);
        bool first_is_absent = status == COLLTUNE_ERR_RUN && tried != COLLTUNE_ERR_RUN;
        if (!other.split.block && !first_is_absent) {
            ct_destination_free(&other);
            continue;
        }
        ct_destination_free(place);
        *place = other;
        status = tried == COLLTUNE_OK ? tried : CT_FAIL(error, tried, "%s", complaint.message);
    }
    if (status == COLLTUNE_OK && (!place->split.block || ct_module_is_retired(place)))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "no tuning is installed in %s", place->path);
    return status;
}

/* NULL if the file goes. */
static char *text_without_tuning(const ct_destination *place)
{
    if (place->is_module)
        return ct_module_retired_text(place);
    return place->split.made.file && !*place->split.rest ? NULL
                                                         : ct_format("%s", place->split.rest);
}

static colltune_status uninstall(const ct_destination *place, bool json, colltune_error *error)
{
    char *text = text_without_tuning(place);
    ct_change change = {place, .text = text};
    /* Shells and queued jobs keep a module's variables, and MPICH crashes on a missing file. */
    CT_APPEND(change.remarks,
              ct_format(asked.module
                            ? "Sessions and queued jobs that have loaded the module still read %s, "
                              "and need the file to unload it. Remove both once they have ended."
                            : "The copies in %s go too.",
                        place->copies));
    bool agreed = false;
    colltune_status status = ct_change_propose(&change, &asked, json, &agreed, error);
    if (agreed)
        status = ct_destination_restore(place, text, error);
    ct_strings_free(&change.remarks);
    free(text);
    if (!agreed || status != COLLTUNE_OK)
        return status;
    if (!asked.module)
        ct_destination_remove_copies(place);
    ct_note("uninstalled");
    return COLLTUNE_OK;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    CT_TRY(ct_change_check_options(&asked, error));
    ct_destination place;
    colltune_status status = find_tuning(&place, error);
    if (status == COLLTUNE_OK)
        status = uninstall(&place, options->json, error);
    ct_destination_free(&place);
    return status;
}

const ct_command ct_uninstall_command = {
    .name = "uninstall",
    .synopsis = " --user | --prefix DIR | --module FILE",
    .purpose = "Take an installed tuning out again",
    .details =
        "The file is then byte for byte as it was, but for what others have changed in it since.\n"
        "A module's file stays, and can then be unloaded but not loaded.\n"
        "This needs no --dir, and works after the MPI has been upgraded.\n",
    .examples = "  colltune uninstall --user\n"
                "  colltune uninstall --prefix /opt/openmpi-4.1.6 --yes\n",
    .groups = CT_TAKES_JSON,
    .own_options = OPTIONS,
    .run = run,
};
