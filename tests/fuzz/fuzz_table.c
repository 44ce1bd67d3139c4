/* Any table that loads can be looked up in. */
#include "tests/fuzz/fuzz.h"

#include <math.h>

void ct_fuzz(char *text)
{
    static const colltune_call calls[] = {
        {0, {1, 1}, 0}, {0, {4, 1}, 520}, {0, {3, 2}, 1 << 20}, {0, {INT32_MAX, 1}, UINT64_MAX}};
    colltune_table *table = NULL;
    colltune_error error = {""};
    if (!ct_accepted(colltune_table_load(ct_fuzz_file("table", text), &table, &error), &error))
        return;
    for (size_t i = 0; i < CT_LENGTH(calls) * COLLTUNE_COLLECTIVE_COUNT; i++) {
        colltune_call call = calls[i % CT_LENGTH(calls)];
        call.collective = i / CT_LENGTH(calls);
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
            REQUIRE(
                ct_name_is_plain(colltune_table_lookup(table, target, &call)->choice.algorithm));
            double time_us = colltune_table_predict_us(table, target, &call);
            REQUIRE(isfinite(time_us) && time_us >= 0);
        }
    }
    colltune_table_free(table);
}
