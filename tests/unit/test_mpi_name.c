#include "tests/unit/suite.h"

#include "src/core/call.h"
#include "src/core/mpi_name.h"

static const struct {
    const char *version, *name;
} VERSIONS[] = {
    {"Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4, repo rev: v4.1.4, May 26, 2022",
     "openmpi-4.1.4"},
    /* HPC-X does not name itself. */
    {"Open MPI v4.1.7a1, package: Open MPI root@builder Distribution, ident: 4.1.7a1",
     "openmpi-4.1.7"},
    {"Open MPI v10.3.1.03rtm0, package: IBM Spectrum MPI, ident: IBM Spectrum MPI",
     "spectrummpi-10.3.1.03"},
    {"FUJITSU MPI Library 4.0.0 (4.0.1fj4.0.0)", "fujitsumpi-4.0.0"},
    {"MPICH Version:\t4.0.2\nMPICH Release date:\tThu Apr  7 12:34:45 CDT 2022\n", "mpich-4.0.2"},
    {"MPICH Version:      4.3.0rc1\nMPICH configure: --with-note=CRAY MPICH\n", "mpich-4.3.0"},
    {"MPI VERSION    : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)\nMPI BUILD INFO : Sun Feb 26",
     "craympich-8.1.25.17"},
    {"MVAPICH Version:        4.1\nMVAPICH configure: MPICHLIB_CFLAGS=-O2\n", "mvapich-4.1"},
    {"MVAPICH2 Version      :\t2.3.7\n", "mvapich2-2.3.7"},
    {"Intel(R) MPI Library 2021.17 for Linux* OS\n", "intelmpi-2021.17"},
    {"Intel(R) MPI Library 2019 Update 4 for Linux* OS", "intelmpi-2019.4"},
    {"HPE MPT 2.23  08/26/20 02:54:49-root", "hpempt-2.23"},
    {"SMPI Version 3.32. Copyright The SimGrid Team 2007-2022", "smpi-3.32"},
    {"Acme MPI", "acmempi-0"},
    {"7.1", "mpi-7.1"},
    {"", "mpi-0"},
};

START_TEST(each_mpi_has_its_own_name)
{
    char name[COLLTUNE_NAME_SIZE];
    ct_mpi_name_of(VERSIONS[_i].version, name);
    ck_assert_str_eq(name, VERSIONS[_i].name);
}
END_TEST

START_TEST(any_text_gives_a_name_that_files_can_hold)
{
    static const char letters[] = "aZv19. .\n(\"/\xc3\xa9-";
    ct_seed(1);
    for (int round = 0; round < 2000; round++) {
        char version[120] = "";
        for (int i = 0, length = ct_random(0, sizeof version - 1); i < length; i++)
            version[i] = letters[ct_random(0, round % 2 ? 5 : sizeof letters - 2)];
        char name[COLLTUNE_NAME_SIZE];
        ct_mpi_name_of(version, name);
        ck_assert_msg(ct_name_is_plain(name) && strchr(name, '-'), "%s gave %s", version, name);
    }
}
END_TEST

START_TEST(a_former_name_stands_only_for_the_mpi_that_had_it)
{
    ck_assert(ct_mpi_is_recorded_as("mvapich-4.1", "mvapich-4.1"));
    ck_assert(ct_mpi_is_recorded_as("mvapich-4.1", "smpi-4.1"));
    ck_assert(ct_mpi_is_recorded_as("craympich-8.1.25.17", "mpich-8.1.25.17"));
    ck_assert(!ct_mpi_is_recorded_as("mvapich-4.1", "smpi-4.0"));
    ck_assert(!ct_mpi_is_recorded_as("mvapich-4.1", "mpich-4.1"));
    ck_assert(!ct_mpi_is_recorded_as("mpich-4.1", "smpi-4.1"));
    ck_assert(!ct_mpi_is_recorded_as("smpi-4.1", "mvapich-4.1"));
}
END_TEST

START_TEST(a_series_is_a_family_and_two_numbers)
{
    ck_assert(ct_mpi_is_of_same_series("openmpi-4.1.4", "openmpi-4.1.10"));
    ck_assert(ct_mpi_is_of_same_series("mpich-4.0", "mpich-4.0.2"));
    ck_assert(!ct_mpi_is_of_same_series("openmpi-4.1.4", "openmpi-4.10.4"));
    ck_assert(!ct_mpi_is_of_same_series("intelmpi-2021.16", "intelmpi-2021.17"));
    ck_assert(!ct_mpi_is_of_same_series("mpich-4.1", "mvapich-4.1"));
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_mpi_has_its_own_name, 0, CT_LENGTH(VERSIONS));
    tcase_add_test(tests, any_text_gives_a_name_that_files_can_hold);
    tcase_add_test(tests, a_series_is_a_family_and_two_numbers);
    tcase_add_test(tests, a_former_name_stands_only_for_the_mpi_that_had_it);
}
