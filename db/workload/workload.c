#include "db/workload/workload.h"

static int by_call(const void *a, const void *b)
{
    return ct_call_compare(&((const ct_workload_entry *)a)->call,
                           &((const ct_workload_entry *)b)->call);
}

void ct_workload_settle(ct_workload *workload)
{
    CT_SORT(workload->entries, by_call);
    ct_workload_entry *entries = workload->entries.items;
    size_t kept = 0;
    for (size_t i = 0; i < workload->entries.count; i++) {
        if (kept == 0 || by_call(&entries[kept - 1], &entries[i]) != 0) {
            entries[kept++] = entries[i];
        } else {
            entries[kept - 1].count += entries[i].count;
            entries[kept - 1].time_s += entries[i].time_s;
            if (entries[i].element_bytes > entries[kept - 1].element_bytes)
                entries[kept - 1].element_bytes = entries[i].element_bytes;
        }
    }
    workload->entries.count = kept;
}

const ct_workload_entry *ct_workload_find(const ct_workload *workload, const colltune_call *call)
{
    ct_workload_entry key = {.call = *call};
    size_t i = CT_LOWER_BOUND(workload->entries, &key, by_call);
    bool found = i < workload->entries.count && by_call(&workload->entries.items[i], &key) == 0;
    return found ? &workload->entries.items[i] : NULL;
}

void ct_workload_free(ct_workload *workload)
{
    free(workload->entries.items);
    *workload = (ct_workload){0};
}
