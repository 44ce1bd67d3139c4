/* Job logs, as launchers, schedulers and scripts leave them. */
#include "db/import/exchange.h"
#include "tests/unit/suite.h"

#include <inttypes.h>

#define TITLE(name) "# OSU " name "Latency Test v7.4\n"
#define HEADING "# Size       Avg Latency(us)\n"
#define OSU(name) TITLE("MPI " name " ") "# Datatype: MPI_INT.\n" HEADING
#define ROW_1 "1024                   10.00\n"
#define ROW_2 "2048                   20.00\n"
#define ROW_3 "4096                   40.00\n"
#define ALLREDUCE OSU("Allreduce") ROW_1
#define LATENCY TITLE("MPI ") "# Size Latency (us)\n8 1.50\n"
#define IMB(name, comments) "#------\n# Benchmarking " name " \n" comments "#------\n"
#define IMB_HEADING "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n"
#define IMB_ROW IMB_HEADING "4 1000 1.00 3.00 2.00\n"
#define IMB_BCAST IMB("Bcast", "# #processes = 8 \n") IMB_ROW
#define IMB_PING_PONG "#bytes #repetitions t[usec] Mbytes/sec\n4 1000 1.50 2.67\n"
#define GROUPS(first, second)                                                      \
    "# ( 2 groups of 2 processes each running simultaneous ) \n# Group  0: " first \
    "\n# \n# Group  1: " second "\n"
#define DEFAULT "allreduce default 2x4 "

static bool is_algorithm(const char *word)
{
    return strcmp(word, "ring") == 0 || strcmp(word, "recursive_doubling") == 0;
}

/* As in "allreduce ring 2x4 1024:10 2048:20; passed over: why". */
static char *reading_of(const char *log, colltune_layout layout)
{
    char *text = ct_format("%s", log);
    ct_import_file file = {.name = "f"};
    colltune_error error;
    ASSERT_OK(ct_import_read(text, &(ct_import_hints){layout, .is_algorithm = is_algorithm}, &file,
                             &error),
              error);
    free(text);
    FILE *out = ct_text_stream(&text);
    for (size_t i = 0; i < file.records.benchmarked.count; i++) {
        const ct_measurement *m = &file.records.benchmarked.items[i].timing;
        if (i == 0 || m->call.bytes <= file.records.benchmarked.items[i - 1].timing.call.bytes) {
            fprintf(out, "%s%s %s", i ? "; " : "", ct_collectives[m->call.collective].name,
                    m->choice.algorithm);
            if (m->choice.segment_bytes)
                fprintf(out, "/%d", m->choice.segment_bytes);
            fprintf(out, " %dx%d", m->call.layout.nodes, m->call.layout.ppn);
        }
        fprintf(out, " %" PRIu64 ":%g", m->call.bytes, 1e6 * m->time_s);
    }
    for (size_t i = 0; i < file.records.links.count; i++) {
        const ct_link_sample *s = &file.records.links.items[i];
        fprintf(out, "link %dx%d %g;", s->layout.nodes, s->layout.ppn, 1e6 * s->time_s);
    }
    for (size_t i = 0; i < file.passed_over.count; i++)
        fprintf(out, " (%s)", file.passed_over.items[i].why);
    fclose(out);
    ct_import_file_free(&file);
    return text;
}

/* What follows a "(" in `expected` need only be part of a reason. */
static void expect(const char *log, colltune_layout layout, const char *expected)
{
    char *reading = reading_of(log, layout);
    size_t timings = strcspn(expected, "(");
    bool agrees = expected[timings] ? strncmp(reading, expected, timings + 1) == 0 &&
                                          strstr(reading, expected + timings + 1)
                                    : strcmp(reading, expected) == 0;
    ck_assert_msg(agrees, "%s\ngave: %s\nand not: %s", log, reading, expected);
    free(reading);
}

static const char *const LOGS[][2] = {
    /* Where a table ends. */
    {ALLREDUCE
     "slurmstepd: error: 2 tasks are slow\n[n1:77] 3 more processes have sent help\n" ROW_2,
     DEFAULT "1024:10 2048:20"},
    {ALLREDUCE "-----\nThe port is down.\n-----\n" ROW_2, DEFAULT "1024:10 2048:20"},
    {ALLREDUCE "2048      slurmstepd: error: late\n20.00\n" ROW_3,
     DEFAULT "1024:10 4096:40 (do not go on"},
    {ALLREDUCE "# another tool\n" ROW_2, DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE "bytes MB/s\n" ROW_2, DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE "STREAM\n2048 9.50\n", DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE "\n48151623 0.52\n", DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE "1 0.52\n" ROW_2, DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE "2048 512 float 20.00\n", DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE HEADING ROW_2, DEFAULT "1024:10 (do not go on"},
    {ALLREDUCE "2048                   2", DEFAULT "1024:10 (cut short"},
    {ALLREDUCE "2048                   20.\nsrun: Job step aborted\n",
     DEFAULT "1024:10 (cut short"},
    {ALLREDUCE "2048                   20.00", DEFAULT "1024:10 2048:20"},
    {ALLREDUCE "\nreal\t0m1.0s\n0.01user 0.00system\n2026-03-01 12:00\n", DEFAULT "1024:10"},
    {"starting..." ALLREDUCE, DEFAULT "1024:10"},
    {OSU("Broadcast") "Segmentation fault\n" ALLREDUCE, DEFAULT "1024:10 (no row"},
    {TITLE("MPI Allreduce ") "#  (B) (elements) (us)\n1024 256 31.00\n", " (no heading"},
    {IMB_BCAST "8 time-out.; Time limit is over\n16 10 1.00 4.00 2.00\n",
     "bcast default 2x4 4:3 16:4"},
    {IMB_BCAST "\n100 10 1.00 4.00 2.00\n", "bcast default 2x4 4:3 100:4"},
    {"# Message lengths were user defined\n" IMB_BCAST "3 10 1.00 4.00 2.00\n",
     "bcast default 2x4 4:3; bcast default 2x4 3:4"},

    /* Several writers. */
    {"[0] " TITLE(
         "MPI Allreduce ") "[0] # Size    [0]    Avg Latency(us)[0] \n[0] 4         [0]              18.07[0] \n"
                           "[3] 8 1.00\n[0] 8 19.00\n",
     DEFAULT "4:18.07 8:19"},
    {"a: " TITLE("MPI Allreduce ") "b: " TITLE(
         "MPI Reduce ") "a: " HEADING "b: " HEADING "b: 1024 5.00\na: " ROW_1 "b: 2048 6.00\n",
     DEFAULT "1024:10; reduce default 2x4 1024:5 2048:6"},
    {ALLREDUCE OSU("Reduce") "1024 5.00\n" ROW_2 "2048 6.00\n", DEFAULT "1024:10 (mixed"},

    /* What is not alike, or not right. */
    {TITLE("MPI-ROCM Allreduce ") HEADING ROW_1, " (GPU"},
    {TITLE("MPI-CUDA ") "# Send Buffer on HOST (H) and Receive Buffer on MANAGED (MD)\n" HEADING
         ROW_1,
     " (GPU"},
    {"#    Intel(R) MPI Benchmarks 2021.7, MPI-1 part (GPU)\n" IMB_BCAST
     "#    Intel(R) MPI Benchmarks 2021.7, MPI-1 part\n" IMB_BCAST,
     "bcast default 2x4 4:3 (GPU"},
    {"# IMB-MPI1 -contig_type resize_vec bcast\n" IMB_BCAST, " (derived"},
    {TITLE("MPI ") HEADING "# Datatype: MPI_CHAR.\n8 1.50\n# Datatype: MPI_INT.\n8 1.60\n",
     "link 2x1 1.5; (another datatype"},
    {ALLREDUCE "2048 20.00 Fail\n", " (validation"},
    {IMB_BCAST "Process 5: Got invalid buffer:\n8 1000 1.00 3.00 2.00\n", " (validation"},
    {TITLE("MPI Multi ") HEADING ROW_1, " (neither"},
    {IMB("Reduce_scatter", "# #processes = 8\n") IMB_ROW, " (some releases"},

    {TITLE(
         "MPI Non-blocking Allreduce ") "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"
                                        "# Size Overall(us) Compute(us) Pure Comm.(us) Overlap(%)\n4 16.44 8.71 7.75 0.33\n",
     "iallreduce default 2x4 4:7.75"},
    {TITLE(
         "MPI Non-Blocking Barrier ") "# Overall(us) Coll. Init(us) Pure Comm.(us) Min Comm.(us) Max Comm.(us)\n16.4 5.2 7.75 7.5 7.97\n",
     "ibarrier default 2x4 0:7.97"},
    {IMB("Ibcast", "# #processes = 8\n") "#bytes #repetitions t_ovrl[usec] t_pure[usec]\n4 2 2.50 1.97\n" IMB(
         "Ibcast_pure", "# #processes = 8\n") IMB_ROW,
     "ibcast default 2x4 4:1.97; ibcast default 2x4 4:3"},

    /* Where the ranks ran. */
    {IMB("Bcast",
         "# #processes = 2; rank order (rowwise): \n#     0    4\n# \n# ( 6 additional processes waiting in MPI_Barrier)\n")
         IMB_ROW,
     "bcast default 2x1 4:3"},
    {IMB("Bcast", "# #processes = 3; rank order (rowwise): \n#     0    4\n#     1\n") IMB_ROW,
     " (evenly"},
    {IMB("PingPong",
         "# #processes = 2; rank order (rowwise): \n#  0  4\n# ( 6 additional processes waiting in MPI_Barrier)\n")
         IMB_PING_PONG,
     "link 2x1 1.5;"},
    {IMB("Multi-Bcast", GROUPS("0 1", "2 3")) IMB_ROW, "bcast default 1x2 4:3"},
    {IMB("Multi-Bcast",
         GROUPS("0 4",
                "1 5")) "Group " IMB_HEADING
                        "\n0 4 9 1.00 3.00 2.00\n1 4 9 1.00 5.00 2.00\n\n0 8 9 1.00 3.00 2.00\n",
     "bcast default 2x1 4:5"},
    {IMB("Multi-Bcast", GROUPS("0 1", "3 4")) IMB_ROW, " (evenly"},
    {IMB("Multi-PingPong", GROUPS("0 4", "1 5")) IMB_PING_PONG, " (shared the link"},
    {IMB("Bcast", "# #processes = 16\n") IMB_ROW, " (do not fit on 2 nodes"},
    {"+ srun -N1 -n2 ./osu_latency\n" LATENCY "+ srun --nodes=2 -n 2 ./osu_latency\n" LATENCY,
     "link 1x2 1.5;link 2x1 1.5;"},
    {"mpirun -np 4 osu_allreduce\n" ALLREDUCE "mpirun -np 8 osu_allreduce\n" ALLREDUCE,
     DEFAULT "1024:10 (another layout"},

    /* Sweeps. */
    {"=== Algorithm: ring ===\n" ALLREDUCE ALLREDUCE
     "Finished algorithm 2\n=== default ===\n" ALLREDUCE,
     "allreduce ring 2x4 1024:10; allreduce ring 2x4 1024:10; " DEFAULT "1024:10"},
    {"Running allreduce with algorithm recursive doubling\n" ALLREDUCE OSU("Reduce") ROW_1,
     "allreduce recursive_doubling 2x4 1024:10; reduce default 2x4 1024:10"},
    {"# alg=5 segsize=8K\n" ALLREDUCE "# alg=4\n" ALLREDUCE,
     "allreduce 5/8192 2x4 1024:10; allreduce 4 2x4 1024:10"},
    {"algorithm 3\n" ALLREDUCE OSU("Reduce") ROW_1, "allreduce 3 2x4 1024:10 (only for allreduce"},
    {"mpirun --mca coll_tuned_allreduce_algorithm 5 --mca coll_tuned_allreduce_algorithm_segmentsize 64 osu_allreduce\n" ALLREDUCE
     "mpirun osu_allreduce\n" ALLREDUCE,
     "allreduce 5/64 2x4 1024:10; " DEFAULT "1024:10"},
    {"+ I_MPI_ADJUST_ALLREDUCE=3\n+ mpirun osu_allreduce\n" ALLREDUCE
     "+ mpirun osu_allreduce\n" ALLREDUCE,
     "allreduce 3 2x4 1024:10; " DEFAULT "1024:10"},
    {"+ export OMPI_MCA_coll_tuned_allreduce_algorithm=4\n+ OMPI_MCA_coll_tuned_allreduce_algorithm=4\n+ srun osu_reduce\n"
     "+ srun osu_allreduce\n" ALLREDUCE
     "+ unset OMPI_MCA_coll_tuned_allreduce_algorithm\n" ALLREDUCE,
     "allreduce 4 2x4 1024:10; " DEFAULT "1024:10"},
    {"algorithm 4\n+ mpirun --mca coll_tuned_allreduce_algorithm 4 osu_allreduce\n" ALLREDUCE
     "+ mpirun osu_allreduce\n" ALLREDUCE "+ mpirun osu_reduce\n" OSU("Reduce") ROW_1,
     "allreduce 4 2x4 1024:10; " DEFAULT "1024:10; reduce default 2x4 1024:10"},
    {"+ export I_MPI_ADJUST_ALLREDUCE=4\nalgorithm 4\n" ALLREDUCE
     "+ unset I_MPI_ADJUST_ALLREDUCE\n" ALLREDUCE "algorithm 5\n" ALLREDUCE,
     "allreduce 4 2x4 1024:10; " DEFAULT "1024:10; allreduce 5 2x4 1024:10"},
    {"[0] MPI startup(): Intel(R) MPI Library, Version 2021.17\n"
     "[0] MPI startup(): I_MPI_ADJUST_ALLREDUCE=3\n" ALLREDUCE
     "[0] MPI startup(): Intel(R) MPI Library, Version 2021.17\n" ALLREDUCE,
     "allreduce 3 2x4 1024:10; " DEFAULT "1024:10"},
    {"#!/bin/sh\n# export I_MPI_ADJUST_ALLREDUCE=3\nmpirun osu_allreduce\n"
     "#mpirun -genv I_MPI_ADJUST_ALLREDUCE 4 osu_allreduce\n" ALLREDUCE
     "# mpirun -genv I_MPI_ADJUST_ALLREDUCE 5 osu_allreduce\n" ALLREDUCE,
     DEFAULT "1024:10; allreduce 5 2x4 1024:10"},
    {"MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=smp\n" ALLREDUCE, "allreduce smp 2x4 1024:10"},
    {"I_MPI_ADJUST_ALLREDUCE=3:0-1024;4\n" ALLREDUCE, " (for all sizes"},
    {"mpirun --mca coll_tuned_allreduce_algorithm $alg osu_allreduce\nhash algorithm: sha256\nNCCL INFO Algo 1\n"
     "Warning: algorithm 3 is slow\nBy default, ports are not used\n" ALLREDUCE,
     DEFAULT "1024:10"},
};

START_TEST(each_log_gives_its_timings_and_names_the_rest)
{
    expect(LOGS[_i][0], (colltune_layout){2, 4}, LOGS[_i][1]);
}

START_TEST(commands_give_the_layout_that_the_options_leave_open)
{
    expect("srun -N 2 --ntasks-per-node=4 osu_allreduce\n" ALLREDUCE
           "mpirun -np 6 -N 2 osu_allreduce\n" ALLREDUCE,
           (colltune_layout){0}, DEFAULT "1024:10; allreduce default 3x2 1024:10");
    expect("srun -N 2 --tasks-per-node=4 osu_allreduce\n" ALLREDUCE
           "mpirun -np 6 --map-by ppr:2:node:pe=4 osu_allreduce\n" ALLREDUCE,
           (colltune_layout){0}, DEFAULT "1024:10; allreduce default 3x2 1024:10");
}

/* Each has a place for a number that changes from line to line. */
static const char *const PREFIXES[][2] = {
    {"Jan  2 14:57:", " "},
    {"2027-01-02T14:57:06.", "Z "},
    {"[2027-01-02 14:57:", "] [0] "},
    {"17000000", " "},
    {"1700000000.", "  0: "},
    {"[  12.", "] node07: "},
    {"Sat Jan  2 14:57:", " 2027[1,0]<stdout>:"},
    {"[Sat Jan  2 14:57:", " 2027][prterun-n1-77@1,0]<stdout>: "},
    {"\033[32m00:00:", "\033[0m\t"},
};

START_TEST(a_prefix_and_other_line_ends_change_nothing)
{
    for (size_t i = 0; i < CT_LENGTH(LOGS); i++) {
        if (strstr(LOGS[i][0], "starting...") || strstr(LOGS[i][0], "[3] 8"))
            continue;
        char *log = NULL;
        FILE *out = ct_text_stream(&log);
        int second = 10;
        for (const char *letter = LOGS[i][0]; *letter; letter++) {
            if (letter == LOGS[i][0] || letter[-1] == '\n')
                fprintf(out, "%s%d%s", PREFIXES[_i][0], second++, PREFIXES[_i][1]);
            fprintf(out, "%s%c", *letter == '\n' && _i % 2 ? "\r" : "", *letter);
        }
        fclose(out);
        expect(log, (colltune_layout){2, 4}, LOGS[i][1]);
        free(log);
    }
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_log_gives_its_timings_and_names_the_rest, 0, CT_LENGTH(LOGS));
    tcase_add_test(tests, commands_give_the_layout_that_the_options_leave_open);
    tcase_add_loop_test(tests, a_prefix_and_other_line_ends_change_nothing, 0, CT_LENGTH(PREFIXES));
}
