#include "tuner/cli/import_choices.h"

#include <string.h>
#include <strings.h>

bool ct_is_any_mpis_algorithm(const char *word)
{
    static ct_catalog all;
    if (all.count == 0)
        ct_adapter_for_mpi("")->add_algorithms(&all);
    for (size_t i = 0; i < all.count; i++)
        if (strcasecmp(word, all.items[i].name) == 0)
            return true;
    return false;
}

/* MPICH and its kin force an algorithm by its name. */
ct_numbering ct_numbering_of(const char *mpi)
{
    const ct_adapter *adapter = ct_adapter_for_mpi(mpi);
    ct_numbering numbering = {.mpi = mpi};
    ct_records none = {0};
    snprintf(none.mpi, sizeof none.mpi, "%s", mpi);
    if (strcmp(adapter->name, "openmpi") == 0 || strcmp(adapter->name, "intelmpi") == 0)
        numbering.catalog = ct_catalog_of(adapter, &none);
    return numbering;
}

static bool is_number(const char *name)
{
    return !name[strspn(name, "0123456789")];
}

/* Where the MPI's numbers are not known, a number stays as the algorithm's name. */
static colltune_status name_number(const ct_numbering *numbering, colltune_collective collective,
                                   colltune_choice *choice, colltune_error *error)
{
    if (!is_number(choice->algorithm))
        return COLLTUNE_OK;
    long number = strtol(choice->algorithm, NULL, 10);
    if (number == 0)
        *choice = ct_choice_named(CT_DEFAULT);
    if (number == 0 || numbering->catalog.count == 0)
        return COLLTUNE_OK;
    for (size_t i = 0; i < numbering->catalog.count; i++) {
        const ct_algorithm *algorithm = &numbering->catalog.items[i];
        if (algorithm->collective == collective && algorithm->id == number) {
            memcpy(choice->algorithm, algorithm->name, sizeof choice->algorithm);
            return COLLTUNE_OK;
        }
    }
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "%s has no algorithm %s for %s that colltune knows; give its name",
                   numbering->mpi, choice->algorithm, ct_collectives[collective].name);
}

/* A bit for each collective that the log has with several algorithms. */
static unsigned swept_collectives(const ct_benchmark_timings *timings)
{
    const char *first[COLLTUNE_COLLECTIVE_COUNT] = {0};
    unsigned swept = 0;
    for (size_t i = 0; i < timings->count; i++) {
        const ct_measurement *m = &timings->items[i].timing;
        const char **name = &first[m->call.collective];
        *name = *name ? *name : m->choice.algorithm;
        swept |= (unsigned)(strcmp(*name, m->choice.algorithm) != 0) << m->call.collective;
    }
    return swept;
}

static colltune_status settle(const ct_numbering *numbering, const char *said, bool is_swept,
                              ct_measurement *m, colltune_error *error)
{
    CT_TRY(name_number(numbering, m->call.collective, &m->choice, error));
    if (!*said)
        return COLLTUNE_OK;
    colltune_choice wanted = ct_choice_named(said);
    CT_TRY(name_number(numbering, m->call.collective, &wanted, error));
    /* The user may know what the log's one number stands for. */
    if (!is_swept && is_number(m->choice.algorithm) && !is_number(wanted.algorithm))
        memcpy(m->choice.algorithm, wanted.algorithm, sizeof wanted.algorithm);
    if (strcasecmp(m->choice.algorithm, wanted.algorithm) == 0)
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "the log names this algorithm, but --algorithm says %s; leave the option out",
                   said);
}

void ct_settle_log_choices(const ct_numbering *numbering, const char *said, ct_import_file *log)
{
    ct_benchmark_timings *timings = &log->records.benchmarked;
    unsigned swept = swept_collectives(timings);
    size_t kept = 0;
    for (size_t i = 0; i < timings->count; i++) {
        ct_measurement *m = &timings->items[i].timing;
        colltune_error cause;
        if (settle(numbering, said, swept >> m->call.collective & 1, m, &cause) == COLLTUNE_OK) {
            timings->items[kept++] = timings->items[i];
            continue;
        }
        char *what = ct_format("timings of %s by algorithm %s",
                               ct_collectives[m->call.collective].name, m->choice.algorithm);
        ct_omit(&log->passed_over, 0, what, cause.message);
        free(what);
    }
    timings->count = kept;
}

/* A fault bars an algorithm by its name, so each is named as a timing of it would be. */
colltune_status ct_name_choices(const ct_numbering *numbering, const ct_catalog *catalog,
                                ct_records *records, colltune_error *error)
{
    ct_measurements *all = &records->measurements;
    size_t plain = all->count;
    for (size_t i = 0; i < records->benchmarked.count; i++)
        CT_APPEND(*all, records->benchmarked.items[i].timing);
    for (size_t i = 0; i < records->faults.count; i++)
        CT_APPEND(*all, (ct_measurement){.call = records->faults.items[i].call,
                                         .choice = records->faults.items[i].choice});
    for (size_t i = 0; i < all->count; i++)
        CT_TRY(name_number(numbering, all->items[i].call.collective, &all->items[i].choice, error));
    CT_TRY(ct_respell_algorithms(catalog, records, error));
    size_t next = plain;
    for (size_t i = 0; i < records->benchmarked.count; i++)
        records->benchmarked.items[i].timing.choice = all->items[next++].choice;
    for (size_t i = 0; i < records->faults.count; i++)
        records->faults.items[i].choice = all->items[next++].choice;
    all->count = plain;
    return COLLTUNE_OK;
}
