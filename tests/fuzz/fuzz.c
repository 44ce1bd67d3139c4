#include "tests/fuzz/fuzz.h"

#include <unistd.h>

void ct_fuzz_fail(const char *file, int line, const char *claim)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, claim);
    abort();
}

const char *ct_fuzz_file(const char *name, const char *text)
{
    /* Some file systems flush a file that is written over. */
    unlink(name);
    FILE *file = fopen(name, "wx");
    REQUIRE(file && fputs(text, file) >= 0);
    REQUIRE(fclose(file) == 0);
    return name;
}

bool ct_accepted(colltune_status status, const colltune_error *error)
{
    REQUIRE(status == COLLTUNE_OK || error->message[0]);
    return status == COLLTUNE_OK;
}

void ct_require_sound_call(const colltune_call *call)
{
    REQUIRE(call->collective < COLLTUNE_COLLECTIVE_COUNT);
    REQUIRE(call->layout.nodes > 0 && call->layout.ppn > 0);
    REQUIRE(ct_layout_ranks(call->layout) >= 2 && ct_layout_ranks(call->layout) <= CT_MAX_RANKS);
    REQUIRE(call->bytes <= CT_MAX_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    REQUIRE(text);
    ct_fuzz(text);
    free(text);
    return 0;
}
