/* The output of OSU and IMB. Imported again, it adds nothing. */
#include "db/import/datatypes.h"
#include "db/import/repeats.h"
#include "tests/fuzz/fuzz.h"

static bool is_algorithm(const char *word)
{
    return strcmp(word, "ring") == 0;
}

static void require_sound(const ct_records *records)
{
    for (size_t i = 0; i < records->benchmarked.count; i++) {
        const ct_benchmark_timing *t = &records->benchmarked.items[i];
        ct_require_sound_call(&t->timing.call);
        REQUIRE(t->timing.time_s > 0 && (!t->lacks_slowest || t->average_s > 0));
        REQUIRE(ct_name_is_plain(t->timing.choice.algorithm));
        REQUIRE(!t->datatype[0] || ct_name_is_plain(t->datatype));
    }
    for (size_t i = 0; i < records->links.count; i++)
        REQUIRE(records->links.items[i].time_s > 0);
}

void ct_fuzz(char *text)
{
    static const colltune_layout said[] = {{4, 2}, {0, 2}, {0, 0}, {CT_MAX_RANKS, CT_MAX_RANKS}};
    ct_import_hints hints = {said[strlen(text) % CT_LENGTH(said)], .is_algorithm = is_algorithm};
    ct_import_file files[2] = {{.name = "f"}, {.name = "f"}};
    colltune_error error = {""};
    if (ct_accepted(ct_import_read(text, &hints, &files[0], &error), &error)) {
        require_sound(&files[0].records);
        ct_keep_one_datatype(files, 1, &(ct_records){0}, NULL);
        ct_records_append(&files[1].records, &files[0].records);
        files[1].is_log = files[0].is_log;
        ct_drop_repeats(files, 2, &(ct_records){0});
        REQUIRE(files[0].repeats == 0 && ct_records_count_timings(&files[1].records) == 0);
    }
    ct_import_file_free(&files[0]);
    ct_import_file_free(&files[1]);
}
