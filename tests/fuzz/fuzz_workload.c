#include "db/workload/profile.h"
#include "tests/fuzz/fuzz.h"

void ct_fuzz(char *text)
{
    ct_profile profile;
    colltune_error error = {""};
    if (!ct_accepted(ct_profile_read(ct_fuzz_file("workload", text), &profile, &error), &error))
        return;
    for (size_t i = 0; i < profile.workload.entries.count; i++) {
        const ct_workload_entry *entry = &profile.workload.entries.items[i];
        ct_require_sound_call(&entry->call);
        REQUIRE(entry->count > 0 && ct_workload_find(&profile.workload, &entry->call) == entry);
    }
    ct_workload_free(&profile.workload);
}
