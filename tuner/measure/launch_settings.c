#include "tuner/measure/launch_settings.h"

#include "tuner/system/progress.h"

#include <math.h>
#include <string.h>

/* A start has hung once it has taken this long, and this many times as long as a launch did. */
static const double HANG_FLOOR_S = 5;
static const double HANG_FACTOR = 5;

bool ct_is_chosen_at_launch(const ct_site *site, const ct_algorithm *algorithm)
{
    return site->adapter->setting_for && algorithm && algorithm->id != 0 &&
           algorithm->target == COLLTUNE_TARGET_LIBRARY;
}

bool ct_launch_choose(ct_launch *launch, const ct_site *site, colltune_collective collective,
                      const colltune_choice *choice)
{
    const ct_algorithm *algorithm = ct_catalog_find(&site->catalog, collective, choice->algorithm);
    char *needed =
        ct_is_chosen_at_launch(site, algorithm) ? site->adapter->setting_for(algorithm) : NULL;
    bool serves = needed ? strstr(launch->settings, needed) != NULL : !*launch->settings;
    if (!serves)
        snprintf(launch->settings, sizeof launch->settings, "%s", needed ? needed : "");
    free(needed);
    return !serves;
}

void ct_cluster_choose(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                       colltune_collective collective, const colltune_choice *choice)
{
    if (ct_launch_choose(&cluster->launch, site, collective, choice))
        ct_probe_close(probe);
}

colltune_status ct_cluster_launch_with(ct_cluster *cluster, ct_probe *probe, const char *settings,
                                       colltune_error *error)
{
    if (probe->process && strcmp(cluster->launch.settings, settings) == 0)
        return COLLTUNE_OK;
    ct_probe_close(probe);
    snprintf(cluster->launch.settings, sizeof cluster->launch.settings, "%s", settings);
    cluster->launch_id++;
    double deadline_s =
        fmin(cluster->end_s, ct_clock_s() + HANG_FLOOR_S + HANG_FACTOR * cluster->launch_s);
    colltune_status status = ct_probe_start(&cluster->launch, deadline_s, probe, error);
    CT_TRY(ct_check_interrupt(error));
    if (status == COLLTUNE_OK)
        return COLLTUNE_OK;
    if (ct_clock_s() < cluster->end_s)
        ct_note("%s%s%s", *settings ? "with " : "", settings, error->message);
    ct_probe_close(probe);
    return COLLTUNE_OK;
}
