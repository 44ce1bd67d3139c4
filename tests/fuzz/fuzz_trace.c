/* A trace, or a list of the files "a" and "b", whose texts follow after form feeds. */
#include "db/trace/source.h"
#include "db/trace/workload.h"
#include "tests/fuzz/fuzz.h"

void ct_fuzz(char *text)
{
    /* A list must not lead out of the scratch folder. */
    if (strchr(text, '/'))
        return;
    static const char *const names[] = {"trace", "a", "b"};
    for (size_t i = 0; i < CT_LENGTH(names); i++)
        ct_fuzz_file(names[i], text ? strsep(&text, "\f") : "");
    ct_workload workload;
    colltune_error error = {""};
    ct_accepted(ct_trace_read_workload(names[0], 1, &workload, &error), &error);
    for (size_t i = 0; i < workload.entries.count; i++)
        ct_require_sound_call(&workload.entries.items[i].call);
    ct_workload_free(&workload);
    ct_trace_source source;
    ct_accepted(ct_trace_source_open(names[0], 0, &source, &error), &error);
    ct_trace_source_close(&source);
}
