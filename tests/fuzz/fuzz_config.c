/* Configuration files, and through them sizes, durations and lists. */
#include "tests/fuzz/fuzz.h"
#include "tuner/options/options.h"

void ct_fuzz(char *text)
{
    char *words[] = {"calibrate", "--config", (char *)ct_fuzz_file("./config", text), NULL};
    ct_options options;
    colltune_error error = {""};
    if (!ct_accepted(ct_options_parse(3, words, CT_TAKES_BUDGET, NULL, &options, &error), &error))
        return;
    REQUIRE(options.budget_s > 0 && options.precision > 0 && options.precision < 1);
    REQUIRE(options.collectives && options.max_bytes <= CT_MAX_BYTES);
    REQUIRE(options.min_repeats >= 2 && options.min_repeats <= options.max_repeats);
    REQUIRE(options.segments.count > 0 && options.segments.count <= CT_MAX_LIST);
}
