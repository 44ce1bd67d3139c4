/* What is imported can be exported, and comes back as it was. */
#include "db/import/exchange.h"
#include "tests/fuzz/fuzz.h"

static char *exported(const ct_records *records)
{
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    ct_write_measurement_csv(out, records);
    fclose(out);
    return text;
}

void ct_fuzz(char *text)
{
    ct_records first = {0};
    ct_records second = {0};
    colltune_error error = {""};
    if (ct_accepted(ct_read_measurement_csv("f", text, &first, &error), &error)) {
        char *written = exported(&first);
        REQUIRE(!ct_is_benchmark_output(written));
        REQUIRE(ct_read_measurement_csv("f", written, &second, &error) == COLLTUNE_OK);
        REQUIRE(first.links.count == second.links.count);
        REQUIRE(first.excluded.count == second.excluded.count);
        REQUIRE(first.measurements.count == second.measurements.count);
        for (size_t i = 0; i < first.measurements.count; i++) {
            const ct_measurement *m = &first.measurements.items[i];
            ct_require_sound_call(&m->call);
            REQUIRE(m->time_s > 0 && ct_order_measurements(m, &second.measurements.items[i]) == 0);
        }
        free(written);
    }
    ct_records_free(&first);
    ct_records_free(&second);
}
