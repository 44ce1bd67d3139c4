/* The output of OSU and IMB. */
#include "db/import/exchange.h"
#include "tests/fuzz/fuzz.h"

void ct_fuzz(char *text)
{
    static const colltune_layout said[] = {{4, 2}, {0, 2}, {0, 0}, {CT_MAX_RANKS, CT_MAX_RANKS}};
    ct_import_hints hints = {said[strlen(text) % CT_LENGTH(said)], ct_choice_named(CT_DEFAULT)};
    ct_records records = {0};
    colltune_error error = {""};
    int passed_over = 0;
    if (ct_is_benchmark_output(text))
        ct_accepted(ct_read_benchmark_output("f", text, &hints, &records, &passed_over, &error),
                    &error);
    for (size_t i = 0; i < records.measurements.count; i++) {
        ct_require_sound_call(&records.measurements.items[i].call);
        REQUIRE(records.measurements.items[i].time_s > 0);
    }
    for (size_t i = 0; i < records.links.count; i++)
        REQUIRE(records.links.items[i].time_s > 0);
    ct_records_free(&records);
}
