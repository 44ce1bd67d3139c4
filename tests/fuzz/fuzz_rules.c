/* A rules file as each generation of Open MPI reads it, and a lookup in what it makes of it. */
#include "tests/fuzz/fuzz.h"
#include "tuner/mpi/openmpi/outcome.h"

static void read_as(const char *version, const char *text)
{
    ct_release release;
    ct_reading reading;
    colltune_error error = {""};
    REQUIRE(ct_release_named(version, &release, &error) == COLLTUNE_OK);
    if (ct_accepted(ct_rules_read(text, &release, 0, &reading, &error), &error)) {
        for (size_t i = 0; i < reading.findings.count; i++)
            REQUIRE(reading.findings.items[i].line > 0);
        ct_is_han_rules(text, &reading);
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            ct_outcome outcome =
                ct_rules_outcome(&reading, &(colltune_call){each, {3, 2}, 4096}, 4);
            REQUIRE(!outcome.rule || !ct_reading_first(&reading, CT_DROPS_FILE));
            REQUIRE(!outcome.aborts || ct_reading_fault(&reading));
        }
    }
    ct_reading_free(&reading);
    ct_release_free(&release);
}

void ct_fuzz(char *text)
{
    read_as("4.1.4", text);
    read_as("5.0.7", text);
    read_as("6", text);
}
