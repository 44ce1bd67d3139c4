/* What the fuzzers share. Each fuzz_*.c defines ct_fuzz and becomes a program. */
#ifndef CT_FUZZ_H
#define CT_FUZZ_H

#include "src/core/call.h"
#include "src/core/memory.h"
#include "src/core/status.h"

#include <string.h>

/* The text may be cut up. It holds no NUL, since no reader gets to see one. */
void ct_fuzz(char *text);

/* Writes a file in the current directory, which is a scratch folder, and returns its name. */
const char *ct_fuzz_file(const char *name, const char *text);

/* Whether the status is a success. A failure must come with a message. */
bool ct_accepted(colltune_status status, const colltune_error *error);

void ct_require_sound_call(const colltune_call *call);

#define REQUIRE(claim) ((claim) ? (void)0 : ct_fuzz_fail(__FILE__, __LINE__, #claim))
_Noreturn void ct_fuzz_fail(const char *file, int line, const char *claim);

#endif
