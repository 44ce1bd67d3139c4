#include "db/profile.h"
#include "tests/fuzz/fuzz.h"

void ct_fuzz(char *text)
{
    ct_workload workload;
    colltune_error error = {""};
    if (!ct_accepted(ct_workload_read(ct_fuzz_file("workload", text), &workload, &error), &error))
        return;
    for (size_t i = 0; i < workload.entries.count; i++) {
        const ct_workload_entry *entry = &workload.entries.items[i];
        ct_require_sound_call(&entry->call);
        REQUIRE(entry->count > 0 && ct_workload_find(&workload, &entry->call) == entry);
    }
    ct_workload_free(&workload);
}
