#include "tuner/site/application.h"

#include "db/trace/workload.h"
#include "db/workload/profile.h"
#include "src/core/hash.h"
#include "src/table/table.h"

#include <math.h>

static colltune_status load_profile(const char *path, unsigned assumptions,
                                    ct_application *application, colltune_error *error)
{
    ct_profile profile;
    CT_TRY(ct_profile_read(path, &profile, error));
    application->workload = profile.workload;
    application->ranks = profile.ranks;
    application->run_s = profile.selector ? 0 : profile.run_s;
    application->profiled_s = profile.selector ? 0 : profile.collective_s - profile.unlisted_s;
    application->has_split = profile.has_split && !profile.selector;
    application->split = profile.split;
    application->most_saved_s = profile.most_saved_s;
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if ((assumptions & profile.broken_assumptions) >> bit & 1)
            return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                           "the run in %s broke %s, so that cannot be assumed", path,
                           ct_assumption_names[bit]);
    return COLLTUNE_OK;
}

static void summarise(ct_application *application)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < application->workload.entries.count; i++) {
        const ct_workload_entry *entry = &application->workload.entries.items[i];
        const colltune_call *call = &entry->call;
        const uint64_t values[] = {call->collective, (uint64_t)call->layout.nodes,
                                   (uint64_t)call->layout.ppn, call->bytes,
                                   (uint64_t)fmin(entry->count, 1e18)};
        for (size_t k = 0; k < CT_LENGTH(values); k++)
            hash = ct_stir(hash, values[k]);
        application->collectives |= 1U << call->collective;
    }
    application->digest = 1 + (int)(hash % INT32_MAX);
}

colltune_status ct_application_load(const char *path, unsigned assumptions,
                                    ct_application *application, colltune_error *error)
{
    ct_workload *workload = &application->workload;
    application->is_trace = ct_looks_like_trace(path);
    CT_TRY(application->is_trace ? ct_trace_read_workload(path, 1, workload, error)
                                 : load_profile(path, assumptions, application, error));
    size_t kept = 0;
    for (size_t i = 0; i < workload->entries.count; i++) {
        const colltune_call *call = &workload->entries.items[i].call;
        application->ranks = (int)fmax(application->ranks, ct_layout_ranks(call->layout));
        if (ct_layout_ranks(call->layout) > 1 &&
            (call->bytes > 0 || ct_is_barrier(call->collective)))
            workload->entries.items[kept++] = workload->entries.items[i];
    }
    workload->entries.count = kept;
    summarise(application);
    return kept > 0 ? COLLTUNE_OK
                    : CT_FAIL(error, COLLTUNE_ERR_INPUT,
                              "%s holds no collective call on two ranks or more", path);
}

void ct_application_free(ct_application *application)
{
    ct_workload_free(&application->workload);
    free(application->demands.items);
}

unsigned ct_application_collectives(const ct_application *application)
{
    return application->collectives ? application->collectives : CT_ALL_COLLECTIVES;
}

bool ct_application_has(const ct_application *application, colltune_collective collective)
{
    return application->collectives >> collective & 1;
}

const ct_demand *ct_application_demand(const ct_application *application, const colltune_call *call)
{
    size_t i = CT_LOWER_BOUND(application->demands, call, ct_order_calls);
    bool found = i < application->demands.count &&
                 ct_call_compare(&application->demands.items[i].call, call) == 0;
    return found ? &application->demands.items[i] : NULL;
}

double ct_application_share(const ct_application *application, const colltune_call *call)
{
    const ct_demand *demand = ct_application_demand(application, call);
    return demand ? demand->share : 0;
}

double ct_application_calls(const ct_application *application, const ct_workload_entry *entry)
{
    return entry->count * ct_layout_ranks(entry->call.layout) / application->ranks;
}

/* Rounding down keeps the real call inside a rule that starts at the probed size. */
colltune_call ct_call_probed(const colltune_call *call)
{
    colltune_call probed = *call;
    uint64_t unit = CT_ELEMENT_BYTES;
    if (ct_splits_vector(call->collective))
        unit *= (uint64_t)ct_layout_ranks(call->layout);
    probed.bytes = call->bytes < unit ? unit : call->bytes / unit * unit;
    if (ct_is_barrier(call->collective))
        probed.bytes = 0;
    return probed;
}
