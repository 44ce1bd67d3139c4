#include "tuner/site/site.h"

#include "db/result/versions.h"
#include "models/regression/pooling.h"
#include "src/core/directory.h"
#include "src/core/units.h"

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

colltune_status ct_site_open(const char *directory, ct_access access, ct_site *site,
                             colltune_error *error)
{
    *site = (ct_site){0};
    CT_TRY(access == CT_SCRATCH ? ct_store_open(":memory:", true, &site->store, error)
                                : open_store(directory, access, site, error));
    CT_TRY(ct_store_load(site->store, &site->records, error));
    ct_site_refresh(site);
    return COLLTUNE_OK;
}

void ct_site_close(ct_site *site)
{
    ct_store_close(site->store);
    ct_records_free(&site->records);
    ct_proofs_free(&site->proofs);
    ct_application_free(&site->application);
    free(site->catalog.items);
    free(site->directory);
}

colltune_status ct_site_require_timings(const ct_site *site, colltune_error *error)
{
    return site->records.measurements.count + site->records.links.count > 0
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s holds no measurements. Run colltune calibrate or import first, "
                         "or give --dir",
                         site->directory);
}

colltune_status ct_site_load_application(ct_site *site, const char *path, unsigned assumptions,
                                         colltune_error *error)
{
    return path ? ct_application_load(path, assumptions, &site->application, error) : COLLTUNE_OK;
}

colltune_status ct_site_begin_run(ct_site *site, const ct_provenance *provenance,
                                  colltune_error *error)
{
    CT_TRY(ct_store_begin_run(site->store, provenance, error));
    CT_TRY(ct_records_name_mpi(&site->records, provenance->mpi, error));
    ct_site_refresh(site);
    return COLLTUNE_OK;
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
static ct_machine machine_of(const ct_records *records)
{
    ct_machine machine = ct_machine_fit(&records->links);
    const char *told = ct_fact_text(&records->facts, CT_FACT_LEAF_NODES);
    if (ct_parse_int(told, 1, CT_MAX_RANKS, &machine.switches.leaf_nodes, NULL) == COLLTUNE_OK)
        machine.switches.basis = CT_LEAF_SCHEDULER;
    return machine;
}

static void take_stock(ct_site *site)
{
    ct_site_review(site);
    free(site->catalog.items);
    site->adapter = ct_adapter_for_records(&site->records);
    site->catalog = ct_catalog_of(site->adapter, &site->records);
    site->common.catalog = &site->catalog;
    site->common.machine = machine_of(&site->records);
    site->catalog.leaf_nodes = site->common.machine.switches.leaf_nodes;
}

void ct_site_refresh(ct_site *site)
{
    take_stock(site);
    site->provisional = false;
    ct_common_fit(&site->common, &site->records.measurements);
}

void ct_site_update(ct_site *site)
{
    take_stock(site);
    site->provisional = true;
    ct_common_update(&site->common, &site->records.measurements);
}
