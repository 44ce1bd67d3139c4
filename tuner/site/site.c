#include "tuner/site/site.h"

#include "db/result/versions.h"
#include "db/store/comparable.h"
#include "models/regression/pooling.h"
#include "src/core/directory.h"
#include "src/core/units.h"
#include "tuner/site/hardware.h"
#include "tuner/system/progress.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define STORE_FILE "colltune.db"

static colltune_status open_store(const char *directory, ct_access wanted, ct_site *site,
                                  colltune_error *error)
{
    if (wanted == CT_CREATE)
        CT_TRY(ct_make_directories(directory, error));
    site->directory = realpath(directory, NULL);
    char *path = ct_format("%s/" STORE_FILE, site->directory ? site->directory : directory);
    colltune_status status = COLLTUNE_OK;
    if (!site->directory || (wanted != CT_CREATE && access(path, F_OK) != 0))
        status =
            CT_FAIL(error, COLLTUNE_ERR_IO, "cannot open %s: %s%s", path, strerror(errno),
                    wanted == CT_CREATE ? "" : ". Run colltune calibrate first, or give --dir");
    else if (wanted != CT_READ)
        status = ct_refuse_newer_outputs(site->directory, error);
    if (status == COLLTUNE_OK)
        status = ct_store_open(path, wanted != CT_READ, &site->store, error);
    free(path);
    return status;
}

/* What describes the cluster holds for every release. */
static void inherit_facts(ct_site *site)
{
    const ct_facts *earlier = &site->carried.records.facts;
    for (const ct_fact *fact = earlier->items; fact < earlier->items + earlier->count; fact++)
        if ((ct_fact_is_hardware(fact->name) || strcmp(fact->name, CT_FACT_LEAF_NODES) == 0) &&
            !*ct_fact_text(&site->records.facts, fact->name))
            ct_facts_add(&site->records.facts, fact->name, ct_fact_text(earlier, fact->name));
}

/* Of that release, or of the latest for NULL. */
static colltune_status load(ct_site *site, const char *mpi, colltune_error *error)
{
    ct_records_free(&site->records);
    ct_carried_free(&site->carried);
    CT_TRY(ct_store_load(site->store, mpi, &site->records, error));
    CT_TRY(ct_carried_load(site->store, site->records.mpi, &site->carried, error));
    inherit_facts(site);
    return COLLTUNE_OK;
}

colltune_status ct_site_open(const char *directory, ct_access access, ct_site *site,
                             colltune_error *error)
{
    *site = (ct_site){0};
    CT_TRY(access == CT_SCRATCH ? ct_store_open(":memory:", true, &site->store, error)
                                : open_store(directory, access, site, error));
    CT_TRY(load(site, NULL, error));
    ct_site_refresh(site);
    return COLLTUNE_OK;
}

void ct_site_close(ct_site *site)
{
    ct_store_close(site->store);
    ct_records_free(&site->records);
    ct_proofs_free(&site->proofs);
    ct_carried_free(&site->carried);
    free(site->priors.items);
    ct_application_free(&site->application);
    free(site->catalog.items);
    free(site->directory);
}

colltune_status ct_site_require_timings(const ct_site *site, colltune_error *error)
{
    return site->records.measurements.count + site->records.links.count + site->priors.count > 0
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s holds no measurements. Run colltune calibrate or import first, "
                         "or give --dir",
                         site->directory);
}

/* The priors and the measurements. The caller frees them. */
static ct_measurements known_timings(const ct_site *site)
{
    ct_measurements known = {0};
    const ct_measurements *lists[] = {&site->priors, &site->records.measurements};
    for (size_t k = 0; k < CT_LENGTH(lists); k++)
        for (size_t i = 0; i < lists[k]->count; i++)
            CT_APPEND(known, lists[k]->items[i]);
    return known;
}

ct_layouts ct_site_timed_layouts(const ct_site *site)
{
    ct_measurements known = known_timings(site);
    ct_layouts layouts = {0};
    for (size_t i = 0; i < known.count; i++)
        CT_APPEND(layouts, known.items[i].call.layout);
    CT_SORT_UNIQUE(layouts, ct_order_layouts);
    free(known.items);
    return layouts;
}

colltune_status ct_site_load_application(ct_site *site, const char *path, unsigned assumptions,
                                         colltune_error *error)
{
    return path ? ct_application_load(path, assumptions, &site->application, error) : COLLTUNE_OK;
}

colltune_status ct_site_turn_to(ct_site *site, const char *mpi, colltune_error *error)
{
    if (strcmp(mpi, site->records.mpi) == 0)
        return COLLTUNE_OK;
    for (size_t i = 0; i < site->carried.releases.count; i++) {
        if (strcmp(mpi, site->carried.releases.items[i].mpi) == 0) {
            CT_TRY(load(site, mpi, error));
            ct_site_refresh(site);
            return COLLTUNE_OK;
        }
    }
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds no results from %s; its latest are from %s",
                   site->directory, mpi, site->records.mpi);
}

colltune_status ct_site_begin_run(ct_site *site, const ct_provenance *provenance,
                                  colltune_error *error)
{
    CT_TRY(ct_store_begin_run(site->store, provenance, error));
    if (site->records.mpi[0] && strcmp(site->records.mpi, provenance->mpi) != 0 &&
        strcmp(provenance->source, "probe") == 0) {
        ct_note(
            "this is %s, so the timings of %s serve only as priors, and its proofs do not count",
            provenance->mpi, site->records.mpi);
        CT_TRY(load(site, provenance->mpi, error));
    }
    CT_TRY(ct_records_name_mpi(&site->records, provenance->mpi, error));
    ct_site_prepare(site);
    return COLLTUNE_OK;
}

bool ct_site_awaits_proof(const ct_site *site, colltune_collective collective)
{
    const ct_records *records = &site->records;
    size_t first =
        CT_LOWER_BOUND(site->carried.timings, (&(ct_measurement){.call.collective = collective}),
                       ct_order_measurements);
    bool awaits = first < site->carried.timings.count &&
                  site->carried.timings.items[first].call.collective == collective;
    for (size_t i = 0; awaits && i < records->campaigns.count; i++)
        awaits = records->campaigns.items[i].collective != collective;
    /* An import sets the campaigns aside, but not their claims. */
    for (size_t i = 0; awaits && i < records->checkpoints.count; i++)
        awaits = records->checkpoints.items[i].call.collective != collective;
    return awaits;
}

colltune_status ct_site_add(ct_site *site, const ct_records *batch, colltune_error *error)
{
    if (!site->detached)
        CT_TRY(ct_store_add(site->store, batch, error));
    ct_records_append(&site->records, batch);
    return COLLTUNE_OK;
}

void ct_site_review(ct_site *site)
{
    ct_proofs_free(&site->proofs);
    site->proofs = ct_proofs_of(&site->records.pairs);
}

/* Timings show only the part of a leaf that an allocation has, so the scheduler comes first. */
static ct_machine machine_of(const ct_site *site)
{
    ct_link_samples links = ct_links_with_carried(&site->carried, &site->records.links);
    ct_machine machine = ct_machine_fit(&links);
    free(links.items);
    const char *told = ct_fact_text(&site->records.facts, CT_FACT_LEAF_NODES);
    if (ct_parse_int(told, 1, CT_MAX_RANKS, &machine.switches.leaf_nodes, NULL) == COLLTUNE_OK)
        machine.switches.basis = CT_LEAF_SCHEDULER;
    return machine;
}

/* A release may have dropped an algorithm. */
static void take_priors(ct_site *site)
{
    free(site->priors.items);
    site->priors = ct_priors_of(&site->carried, &site->records.measurements, &site->proofs);
    /* They are the slowest rank's times, which imported averages must not meet. */
    unsigned averaged = ct_common_ground_of(&site->records).averaged;
    size_t kept = 0;
    for (const ct_measurement *m = site->priors.items; m < site->priors.items + site->priors.count;
         m++)
        if (!(averaged >> m->call.collective & 1) &&
            ct_catalog_find(&site->catalog, m->call.collective, m->choice.algorithm))
            site->priors.items[kept++] = *m;
    site->priors.count = kept;
}

static void take_stock(ct_site *site, __typeof__(ct_common_fit) *fit)
{
    ct_select_comparable(&site->records);
    ct_site_review(site);
    free(site->catalog.items);
    site->adapter = ct_adapter_for_records(&site->records);
    site->catalog = ct_catalog_of(site->adapter, &site->records);
    site->common.catalog = &site->catalog;
    site->common.machine = machine_of(site);
    site->catalog.leaf_nodes = site->common.machine.switches.leaf_nodes;
    take_priors(site);
    ct_measurements known = known_timings(site);
    fit(&site->common, &known);
    free(known.items);
}

void ct_site_refresh(ct_site *site)
{
    take_stock(site, ct_common_fit);
    site->provisional = false;
}

void ct_site_update(ct_site *site)
{
    take_stock(site, ct_common_update);
    site->provisional = true;
}

void ct_site_prepare(ct_site *site)
{
    (site->carried.timings.count > 0 ? ct_site_update : ct_site_refresh)(site);
}
