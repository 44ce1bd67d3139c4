/* Whatever a settings file holds, uninstalling gives back what was there before installing. */
#include "tests/fuzz/fuzz.h"
#include "tuner/install/block.h"
#include "tuner/mpi/settings.h"

static void install_and_uninstall(const char *before)
{
    char *installed = ct_block_append(before, "colour=blue\n", (ct_made){0});
    ct_settings settings = ct_settings_of(installed);
    const ct_setting *winner = ct_settings_find(&settings, "colour");
    REQUIRE(winner && strcmp(winner->value, "blue") == 0);
    ct_split_text split;
    REQUIRE(ct_block_split(installed, &split, NULL) == COLLTUNE_OK);
    REQUIRE(!split.edited && strcmp(split.rest, before) == 0);
    ct_split_text_free(&split);
    ct_settings_free(&settings);
    free(installed);
}

void ct_fuzz(char *text)
{
    ct_split_text split;
    colltune_error error = {""};
    if (ct_accepted(ct_block_split(text, &split, &error), &error))
        install_and_uninstall(split.rest);
    ct_split_text_free(&split);
}
