#include "tests/unit/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned short random_state[3];
static char temporary_path[] = "/tmp/colltune-test-XXXXXX";
static bool has_temporary;

void ct_seed(int seed)
{
    random_state[0] = 0x330E;
    random_state[1] = (unsigned short)seed;
    random_state[2] = (unsigned short)(seed * 40503);
}

double ct_random_share(void)
{
    return erand48(random_state);
}

int ct_random(int least, int most)
{
    return least + (int)(ct_random_share() * (most - least + 1.0));
}

const char *ct_temporary_file(const char *text)
{
    if (!has_temporary)
        close(mkstemp(temporary_path));
    has_temporary = true;
    FILE *file = fopen(temporary_path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
    return temporary_path;
}

static void remove_temporary(void)
{
    if (has_temporary)
        unlink(temporary_path);
}

int main(int argc, char **argv)
{
    (void)argc;
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, remove_temporary);
    ct_add_tests(tests);
    Suite *suite = suite_create(basename(argv[0]));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
