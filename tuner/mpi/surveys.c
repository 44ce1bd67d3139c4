#include "tuner/mpi/surveys.h"

#include <string.h>

/* Whether no other survey lies between this one and the release, or is of it. */
static bool speaks_for(const ct_survey *survey, bool is_first, const char *mpi)
{
    int order = strverscmp(mpi, survey->mpi);
    if (order > 0)
        return !survey[1].mpi || strverscmp(mpi, survey[1].mpi) < 0;
    return order == 0 || is_first || strverscmp(mpi, survey[-1].mpi) > 0;
}

static ct_known_hazard findings_on(const char *mpi, colltune_collective collective,
                                   const char *algorithm)
{
    ct_known_hazard all = {0};
    const ct_survey *first = ct_adapter_for_mpi(mpi)->surveys;
    for (const ct_survey *survey = first; survey && survey->mpi; survey++) {
        if (!speaks_for(survey, survey == first, mpi))
            continue;
        for (const ct_known_hazard *each = survey->hazards; each->algorithm; each++) {
            if (each->collective == collective && strcmp(each->algorithm, algorithm) == 0) {
                all.hazards |= each->hazards;
                all.segment_hazards |= each->segment_hazards;
            }
        }
    }
    return all;
}

void ct_add_known_hazards(ct_catalog *catalog, const char *mpi)
{
    for (ct_algorithm *each = catalog->items; each < catalog->items + catalog->count; each++) {
        ct_known_hazard known = findings_on(mpi, each->collective, each->name);
        each->hazards |= known.hazards;
        each->segment_hazards |= known.segment_hazards;
        /* A survey's huge calls are on too few ranks to meet every fallback. */
        if (each->fallback)
            each->hazards |=
                findings_on(mpi, each->collective, each->fallback).hazards & CT_FAILS_HUGE;
    }
}

unsigned ct_unsupported_trials(const char *mpi, colltune_collective collective)
{
    return findings_on(mpi, collective, EVERY_ALGORITHM).hazards;
}
