/* What the unit tests share. Each test_*.c defines ct_add_tests and becomes a program. */
#ifndef CT_SUITE_H
#define CT_SUITE_H

#include "src/core/status.h"

#include <check.h>

void ct_add_tests(TCase *tests);

/* Seeded, so that a failure can be repeated. */
void ct_seed(int seed);
int ct_random(int least, int most);
double ct_random_share(void);

/* Writes a temporary file that is removed when the test ends, and returns its path. */
const char *ct_temporary_file(const char *text);

#define ASSERT_OK(call, error) ck_assert_msg((call) == COLLTUNE_OK, "%s", (error).message)

#define ASSERT_SAYS(error, part) \
    ck_assert_msg(strstr((error).message, part), "\"%s\" lacks \"%s\"", (error).message, part)

#endif
