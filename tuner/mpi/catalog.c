/* Which algorithms one install has: its adapter's, less and more what its records show. */
#include "tuner/mpi/adapter.h"

#include "tuner/mpi/hazards.h"
#include "tuner/mpi/surveys.h"

#include <string.h>
#include <strings.h>

enum { MAX_ALGORITHMS = 1000 };

/* Nothing is known about what such an algorithm breaks, so it needs every assumption. */
static ct_algorithm *find_or_add(ct_catalog *catalog, colltune_collective collective,
                                 const char *name)
{
    const ct_algorithm *known = ct_catalog_find(catalog, collective, name);
    if (known)
        return &catalog->items[known - catalog->items];
    ct_algorithm stranger = {.collective = collective};
    if (strcmp(name, CT_DEFAULT) != 0)
        stranger.hazards =
            CT_FAILS_ORDERED | CT_FAILS_RANKS_DIFFER | CT_FAILS_SIDES_DIFFER | CT_FAILS_IGNORED;
    snprintf(stranger.name, sizeof stranger.name, "%s", name);
    CT_APPEND(*catalog, stranger);
    return &catalog->items[catalog->count - 1];
}

static int major_version(const char *mpi)
{
    return (int)strtol(mpi + strcspn(mpi, "0123456789"), NULL, 10);
}

ct_catalog ct_catalog_of(const ct_adapter *adapter, const ct_records *records)
{
    ct_catalog catalog = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        find_or_add(&catalog, each, CT_DEFAULT);
    adapter->add_algorithms(&catalog);
    /* An id of 0 keeps an algorithm out of tuning files. The install's own list decides. */
    bool listed = false;
    for (size_t i = 0; i < records->listings.count; i++)
        listed |= records->listings.items[i].id != 0;
    for (size_t i = 0; i < catalog.count; i++)
        if (listed || catalog.items[i].since_major > major_version(records->mpi))
            catalog.items[i].id = 0;
    for (size_t i = 0; i < records->listings.count; i++) {
        const ct_listing *listing = &records->listings.items[i];
        find_or_add(&catalog, listing->collective, listing->name)->id = listing->id;
    }
    for (size_t i = 0; i < records->measurements.count; i++) {
        const ct_measurement *m = &records->measurements.items[i];
        find_or_add(&catalog, m->call.collective, m->choice.algorithm);
    }
    ct_add_known_hazards(&catalog, records->mpi);
    ct_add_site_hazards(&catalog, &records->conformance);
    return catalog;
}

colltune_status ct_respell_algorithms(const ct_catalog *catalog, ct_records *batch,
                                      colltune_error *error)
{
    ct_catalog known = {0};
    ct_catalog_extend(&known, catalog->items, catalog->count);
    for (size_t i = 0; i < batch->measurements.count && known.count <= MAX_ALGORITHMS; i++) {
        ct_measurement *m = &batch->measurements.items[i];
        for (size_t k = 0; k < known.count; k++)
            if (known.items[k].collective == m->call.collective &&
                strcasecmp(known.items[k].name, m->choice.algorithm) == 0)
                memcpy(m->choice.algorithm, known.items[k].name, COLLTUNE_NAME_SIZE);
        find_or_add(&known, m->call.collective, m->choice.algorithm);
    }
    free(known.items);
    if (known.count > MAX_ALGORITHMS)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "more than the limit of %d algorithms",
                       MAX_ALGORITHMS);
    return COLLTUNE_OK;
}
