#include "tuner/safety/known.h"

#include "src/status.h"
#include "src/trials.h"

#include <string.h>

#define EVERY_ALGORITHM "*"

typedef struct {
    colltune_collective collective;
    const char *algorithm;
    unsigned hazards, segment_hazards;
} finding;

static const finding MPICH_4[] = {
#include "tuner/safety/known/mpich-4.0.2.inc"
};
static const finding MPICH_5[] = {
#include "tuner/safety/known/mpich-5.0.2.inc"
};
static const finding OPENMPI_4[] = {
#include "tuner/safety/known/openmpi-4.1.4.inc"
};
static const finding OPENMPI_5[] = {
#include "tuner/safety/known/openmpi-5.0.11.inc"
};

/* By family, and then by ascending version. */
static const struct {
    const char *mpi;
    const finding *findings;
    size_t count;
} SURVEYS[] = {
    {"mpich-4.0.2", MPICH_4, CT_LENGTH(MPICH_4)},
    {"mpich-5.0.2", MPICH_5, CT_LENGTH(MPICH_5)},
    {"openmpi-4.1.4", OPENMPI_4, CT_LENGTH(OPENMPI_4)},
    {"openmpi-5.0.11", OPENMPI_5, CT_LENGTH(OPENMPI_5)},
};

static bool is_of_family(size_t survey, const char *mpi)
{
    return survey < CT_LENGTH(SURVEYS) &&
           strncmp(SURVEYS[survey].mpi, mpi, strcspn(SURVEYS[survey].mpi, "-")) == 0;
}

/* Whether no other survey of the family lies between this one and the release, or is of it. */
static bool speaks_for(size_t survey, const char *mpi)
{
    int order = strverscmp(mpi, SURVEYS[survey].mpi);
    size_t next = order > 0 ? survey + 1 : survey - 1;
    return is_of_family(survey, mpi) &&
           (order == 0 || !is_of_family(next, mpi) ||
            order * CT_COMPARE(strverscmp(mpi, SURVEYS[next].mpi), 0) < 0);
}

static finding findings_on(const char *mpi, colltune_collective collective, const char *algorithm)
{
    finding all = {0};
    for (size_t survey = 0; survey < CT_LENGTH(SURVEYS); survey++) {
        size_t count = speaks_for(survey, mpi) ? SURVEYS[survey].count : 0;
        for (const finding *f = SURVEYS[survey].findings; count > 0; f++, count--) {
            if (f->collective == collective && strcmp(f->algorithm, algorithm) == 0) {
                all.hazards |= f->hazards;
                all.segment_hazards |= f->segment_hazards;
            }
        }
    }
    return all;
}

void ct_add_known_hazards(ct_catalog *catalog, const char *mpi)
{
    for (ct_algorithm *each = catalog->items; each < catalog->items + catalog->count; each++) {
        finding known = findings_on(mpi, each->collective, each->name);
        each->hazards |= known.hazards;
        each->segment_hazards |= known.segment_hazards;
        /* The survey's huge calls are on too few ranks to meet every fallback. */
        if (each->fallback)
            each->hazards |=
                findings_on(mpi, each->collective, each->fallback).hazards & CT_FAILS_HUGE;
    }
}

unsigned ct_unsupported_trials(const char *mpi, colltune_collective collective)
{
    return findings_on(mpi, collective, EVERY_ALGORITHM).hazards;
}
