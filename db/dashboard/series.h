/* A series as the API shows it, and the acceptance of its new level. */
#ifndef CT_DASHBOARD_SERIES_H
#define CT_DASHBOARD_SERIES_H

#include "db/dashboard/readings.h"

/* Appends to `rows` how the series stood at one of its readings. */
colltune_status ct_describe_reading(const ct_sql *db, int64_t series,
                                    const ct_judged_reading *reading, cJSON *rows,
                                    colltune_error *error);

/* Gives `object` the `series` of a cluster's MPI as they stand now, and as its `drift` those that
 * are flagged. */
colltune_status ct_add_standing(const ct_sql *db, const char *cluster, const char *mpi,
                                cJSON *object, colltune_error *error);

/* Gives `object` the series' `readings` and `acceptances`, the newest first, if it exists. */
colltune_status ct_add_history(const ct_sql *db, int64_t series, int limit, cJSON *object,
                               colltune_error *error);

/* Starts a new baseline at a run, or at the latest if that is 0. `note` may be NULL. */
colltune_status ct_accept_level(const ct_sql *db, int64_t series, int64_t run, const char *note,
                                bool *was_found, colltune_error *error);

/* Takes back the acceptance of the latest run that has one. */
colltune_status ct_undo_acceptance(const ct_sql *db, int64_t series, bool *was_found,
                                   colltune_error *error);

#endif
