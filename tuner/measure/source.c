#include "tuner/measure/source.h"

void ct_source_close(ct_source *source)
{
    if (!source)
        return;
    source->close(source);
    free(source->scope.items);
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        free(source->choices[each].items);
    free(source);
}

void ct_step_add(ct_step *step, const colltune_choice *choice, double expected_s)
{
    step->choices[step->count] = *choice;
    step->expected_s[step->count++] = expected_s;
}

colltune_status ct_source_take(ct_source *source, const ct_step *step, ct_site *site, bool *told,
                               colltune_error *error)
{
    ct_records results = {0};
    colltune_status status = source->measure(source, step, &results, error);
    *told = results.measurements.count + results.pairs.count + results.faults.count > 0;
    colltune_status stored = *told ? ct_site_add(site, &results, error) : COLLTUNE_OK;
    ct_records_free(&results);
    return status == COLLTUNE_OK ? stored : status;
}
