/* What is imported can be exported, and comes back as it was. */
#include "db/import/benchmark_output.h"
#include "tests/fuzz/fuzz.h"

static char *exported(const ct_records *records)
{
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    ct_write_measurement_csv(out, records);
    fclose(out);
    return text;
}

/* The first line serves as the value of --columns. */
static void read_with_own_columns(const char *text)
{
    char *option = ct_format("%.*s", (int)strcspn(text, "\n"), text);
    char *copy = ct_format("%s", text);
    ct_headings headings = {0};
    ct_import_hints hints = {{0, 2}, .collective = "bcast", .headings = &headings};
    ct_import_file file = {.name = "f"};
    colltune_error error = {""};
    if (ct_headings_add(&headings, option, &error) == COLLTUNE_OK)
        ct_accepted(ct_import_read(copy, &hints, &file, &error), &error);
    for (size_t i = 0; i < file.records.measurements.count; i++)
        ct_require_sound_call(&file.records.measurements.items[i].call);
    ct_import_file_free(&file);
    free(copy);
    free(option);
}

void ct_fuzz(char *text)
{
    read_with_own_columns(text);
    ct_records first = {0};
    ct_records second = {0};
    colltune_error error = {""};
    if (ct_accepted(ct_read_measurement_csv("f", text, &first, &error), &error)) {
        char *written = exported(&first);
        REQUIRE(!ct_has_benchmark_output(written));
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
