#include "db/dashboard/token.h"
#include "db/import/exchange.h"
#include "db/store/comparable.h"
#include "src/core/units.h"
#include "tests/unit/suite.h"
#include "tuner/install/block.h"

#include <unistd.h>

#define HEADER "mpi,collective,algorithm,nodes,ppn,bytes,time_us\n"

static colltune_status read_text(const char *text, colltune_layout layout, ct_records *records,
                                 colltune_error *error)
{
    char *copy = ct_format("%s", text);
    ct_import_hints hints = {layout, .choice = ct_choice_named("ring")};
    ct_import_file file = {.name = "f"};
    colltune_status status = ct_import_read(copy, &hints, &file, error);
    ct_records_append(records, &file.records);
    ct_select_comparable(records);
    ct_import_file_free(&file);
    free(copy);
    return status;
}

/* Each holds one timing: allreduce by ring on 4 x 2 ranks, 2048 bytes, 12.5 us. */
static const char *const SAME[] = {
    HEADER "openmpi-4.1.6,allreduce,ring,4,2,2048,12.5",
    "\xEF\xBB\xBFmpi;collective;algorithm;nodes;ppn;bytes;time_us\r\nx;allreduce;ring;4;2;2048;12,5\r\n",
    "Sweep of March,,\n\nTime (us)\tBytes\tPPN\tNodes\tAlgorithm\tCollective\tMPI\tNote\n"
    "12.5\t2K\t2\t4.0\tring\tMPI_Allreduce\tOpen MPI 4.1.6\tfine\n\t\t\n",
    HEADER "# a comment\r\"x\", \"allreduce\" ,ring ,4,2,2.048e3,\"12,5\",,\r,,,\r" HEADER,
    "srun: job 7 queued\n\n# OSU MPI Allreduce Latency Test v5.6.3\n# Size  Avg Latency(us)\n2048  12.50\n",
    "# OSU MPI Allreduce Latency Test v7.4\r\n# Datatype: MPI_INT.\r\n"
    "# Size  Avg Latency(us)  Min Latency(us)  Max Latency(us)  Iterations  Validation\r\n"
    "2048  11.0  9.0  12.5  1000  Pass\r\n",
    "# OSU MPI Allreduce Latency Test v5\n# Size Avg Latency(us)\n2048 12.5\n"
    "0.01user 0.00system 0:01.02elapsed 1%CPU\n0inputs+8outputs (0major+90minor)pagefaults\n",
    "# OSU MPI Allreduce Latency Test v7.5\n# Size  Avg Latency(us)  P50 Tail Lat(us)\n2048 12.5 3\n",
    "# Benchmarking Sendrecv\n# #processes = 8\n #bytes #repetitions t_min[usec]\n 2048 10 1.0\n"
    "# Benchmarking Allreduce\n# #processes = 8\n# ( 8 additional processes waiting in MPI_Barrier)\n"
    " #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n 0 1000 0.03 0.04 0.03\n"
    " 2048 1000 9.0 12.5 11.0\n 4096 out-of-mem.; needed X= 1 GB\n",
    "# Benchmarking March's sweep\nnote," HEADER
    "\"one\r\n\"\"two\"\"\n\",x,allreduce,ring,4,2,2048,12.5",
    HEADER
    "\xEF\xBB\xBFmpi,collective,algorithm,ppn,nodes,time_us,bytes\nx,allreduce,ring,2,4,12.5,2048",
    HEADER
    "collective,mpi,algorithm,nodes,ppn,bytes,time_us,kind\nallreduce,x,ring,4,2,2048,12.5,collective",
    HEADER "x,allreduce,ring,4,2,\"2,048\",12.5",
    HEADER "x,allreduce,ring\xC2\xA0,4,2,2\xE2\x80\xAF"
           "048,12.5",
    " 0: # OSU MPI Allreduce Latency Test v5\n 0: # Size Avg Latency(us)\n 0: 2048 12.5\n2026-03-01 12:00 done\n",
    "[1,0]<stdout>:# OSU MPI Allreduce Latency Test v5\n[1,0]<stdout>:# Size Avg Latency(us)\n[1,0]<stdout>:2048 12.5\n"
    "[node1:77] 3 more processes have sent help message\n",
    "\033[1;32m# OSU MPI Allreduce Latency Test v5\033[0m\n# Size Avg Latency(us)\n\033[m2048 12.5\033[m\n",
    "# OSU MPI_Put Latency Test v5\n# Size Latency (us)\n8 1\n"
    "# OSU MPI Allreduce Persistent Latency Test v7\n# Size Avg Latency(us)\n8 1\n"
    "# OSU MPI Allreduce Latency Test v7\n# Size Avg Latency(us)\n2048 12.5\n"
    "# OSU NCCL-CUDA Allreduce Latency Test v7\n# Size Avg Latency(us)\n8 1\n",
};

START_TEST(every_spelling_gives_the_same_timing)
{
    ct_records records = {0};
    colltune_error error;
    ASSERT_OK(read_text(SAME[_i], (colltune_layout){4, 2}, &records, &error), error);
    ck_assert_uint_eq(records.measurements.count, 1);
    ck_assert_uint_eq(records.links.count, 0);
    ct_measurement expected = {{COLLTUNE_ALLREDUCE, {4, 2}, 2048}, ct_choice_named("ring"), 0, 0};
    ck_assert_int_eq(ct_order_measurements(records.measurements.items, &expected), 0);
    ck_assert_double_eq_tol(records.measurements.items[0].time_s, 12.5e-6, 1e-15);
    ct_records_free(&records);
}

START_TEST(barriers_and_ping_pongs_have_their_own_columns)
{
    ct_records records = {0};
    colltune_error error;
    ASSERT_OK(
        read_text(
            "# OSU MPI Barrier Latency Test v5.8\n# Avg Latency(us) Min Latency(us) Max Latency(us)\n 2 1 3\n42\n"
            "# OSU MPI Latency Test v5.6.2\n# Size Latency (us)\n0 1.5\n"
            "# Benchmarking Barrier\n# #processes = 2\n #repetitions t_min[usec] t_max[usec]\n 1000 4 5\n"
            "# Benchmarking PingPong\n# #processes = 2\n #bytes #repetitions t[usec] Mbytes/sec\n 64 1000 7 9\n",
            (colltune_layout){4, 2}, &records, &error),
        error);
    ck_assert_uint_eq(records.measurements.count + records.links.count, 4);
    ck_assert_double_eq_tol(records.measurements.items[0].time_s, 3e-6, 1e-15);
    ck_assert_double_eq_tol(records.measurements.items[1].time_s, 5e-6, 1e-15);
    ck_assert_int_eq(records.measurements.items[1].call.layout.nodes, 1);
    ck_assert_double_eq_tol(records.links.items[0].time_s, 1.5e-6, 1e-15);
    ck_assert_double_eq_tol(records.links.items[1].time_s, 7e-6, 1e-15);
    ct_records_free(&records);
}

static const struct {
    colltune_collective collective;
    const char *text;
} NONBLOCKING[] = {
    {COLLTUNE_IBCAST,
     "# OSU MPI Non-blocking Broadcast Latency Test v7.5\n# Overall = Coll. Init + Compute\n\n"
     "# Size Overall(us) Compute(us) Pure Comm.(us) Overlap(%) Wait avg(us)\n64 9 5 4 0.0 3\n"},
    {COLLTUNE_IALLTOALL,
     "# OSU MPI Non-blocking All-to-All Latency Test\n"
     "# Size Overall(us) MPI_Wait(us) Pure Comm.(us) Min Comm.(us) Max Comm.(us) Overlap(%)\n64 9 5 3 2 4 0.0\n"},
    {COLLTUNE_IBARRIER, "# OSU MPI Non-blocking Barrier Latency Test v5.6.3\n"
                        " Overall(us) Compute(us) Pure Comm.(us) Overlap(%)\n 9 5 4 0.0\n"},
    {COLLTUNE_IALLREDUCE,
     "# Benchmarking Iallreduce\n# #processes = 8\n"
     " #bytes #repetitions t_ovrl[usec] t_pure[usec] t_CPU[usec] overlap[%]\n 64 1000 9 4 5 0.0\n"},
};

START_TEST(a_non_blocking_call_has_its_time_without_computation)
{
    ct_records records = {0};
    colltune_error error;
    ASSERT_OK(read_text(NONBLOCKING[_i].text, (colltune_layout){4, 2}, &records, &error), error);
    ck_assert_uint_eq(records.measurements.count, 1);
    ck_assert_int_eq(records.measurements.items[0].call.collective, NONBLOCKING[_i].collective);
    ck_assert_double_eq_tol(records.measurements.items[0].time_s, 4e-6, 1e-15);
    ct_records_free(&records);
}

START_TEST(a_ping_pong_inside_a_larger_job_is_between_its_first_two_ranks)
{
    static const char text[] =
        "# Benchmarking PingPong\n# #processes = 2\n# ( 2 additional processes waiting in MPI_Barrier)\n"
        " #bytes #repetitions t[usec] Mbytes/sec\n 64 1000 7 9\n"
        "# Benchmarking PingPong\n# #processes = 2\n #bytes #repetitions t[usec] Mbytes/sec\n 64 1000 7 9\n";
    ct_records records = {0};
    colltune_error error;
    ASSERT_OK(read_text(text, (colltune_layout){2, 2}, &records, &error), error);
    ASSERT_OK(read_text(text, (colltune_layout){4, 1}, &records, &error), error);
    ck_assert_uint_eq(records.links.count, 4);
    for (size_t i = 0; i < records.links.count; i++)
        ck_assert_int_eq(records.links.items[i].layout.nodes, i == 0 ? 1 : 2);
    ct_records_free(&records);
}

static const char *const REFUSED[][2] = {
    {"", "f: the file is empty"},
    {HEADER "Total,,,,,,12.5\n", "f:2: this row has no collective"},
    {"mpi,collective,algorithm,nodes,bytes,time_us\n", "no header row with the column \"ppn\""},
    {"mpi,collective,algorithm,nodes,ppn,bytes,time_us,Bytes\n",
     "two columns are called \"bytes\""},
    {HEADER "\nx,gossip,ring,4,2,8,1\n", "f:3: unknown collective \"gossip\""},
    {HEADER "x,bcast,ring,4,2,8,12,5\n", "f:2: 8 fields, but the header has 7"},
    {HEADER "x,bcast,ring,4,2,8\n", "time_us \"\" is not a plain number"},
    {HEADER "x,bcast,ring,4,2,8,nan\n", "is not a plain number"},
    {HEADER "x,bcast,ring,4,2,8,-1\n", "a time of -1 us"},
    {HEADER "x,bcast,ring,4,2,8,\"1,234\"\n", "ambiguous"},
    {HEADER "x,bcast,ring,4,2,1.000,1\n", "bytes \"1.000\" is ambiguous"},
    {HEADER "x,bcast,ring,4,2,8,1.5\nx,bcast,ring,4,2,8,\"1,5\"\n",
     "f:3: time_us \"1,5\" is ambiguous"},
    {"mpi;collective;algorithm;nodes;ppn;bytes;time_us\nx;scan;ring;4;2;8;12,345\nx;scan;ring;4;2;64;1,234,567\n",
     "f:3: time_us \"1,234,567\" is ambiguous"},
    {"algorithm_fault," HEADER "absent,x,bcast,ring,4,2,8,\n", "is not wrong, crashed or hung"},
    {HEADER "x,bcast,ring,1,1,8,1\n", "at least two ranks"},
    {HEADER "x,bcast,ring,100000,100000,8,1\n", "above the limit"},
    {HEADER "x,bcast,Total,4,2,8,1\n", "take out rows of totals"},
    {HEADER "x,bcast,=1+1,4,2,8,1\n", "algorithm \"=1+1\""},
    {HEADER "x,bcast,\"ring,4,2,8,1\nx,bcast,ring,4,2,8,1\n", "f:2: a quoted field"},
    {HEADER "x,bcast,ring,4,2,1.000,1.5\n", "bytes \"1.000\" is ambiguous"},
    {HEADER "mpi,collective,algorithm,nodes,bytes,time_us\n", "f:2: this header has no \"ppn\""},
    {HEADER "x,bcast,ring,4,2,8,1\ny,bcast,ring,4,2,8,1\n", "one directory holds one MPI"},
    {"# OSU MPI Allreduce Latency Test v5\n# Size Avg Latency(us)\n4 1\n",
     "f:1: the file does not say where"},
};

START_TEST(a_bad_row_is_named_with_its_cause)
{
    ct_records records = {0};
    colltune_error error;
    ck_assert_int_eq(read_text(REFUSED[_i][0], (colltune_layout){0}, &records, &error),
                     COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, REFUSED[_i][1]);
    ct_records_free(&records);
}

START_TEST(mangled_text_is_refused_or_gives_sound_timings)
{
    static const char letters[] = "\",;\t\r\n #=-.e0919K";
    ct_seed(_i);
    for (int trial = 0; trial < 500; trial++) {
        char *text = ct_format("%s", SAME[_i]);
        for (int change = ct_random(1, 4); change > 0; change--)
            text[ct_random(0, (int)strlen(SAME[_i]) - 1)] =
                letters[ct_random(0, sizeof letters - 1)];
        ct_records records = {0};
        colltune_error error = {""};
        if (read_text(text, (colltune_layout){4, 2}, &records, &error) != COLLTUNE_OK)
            ASSERT_SAYS(error, "f:");
        for (size_t i = 0; i < records.measurements.count; i++)
            ck_assert(records.measurements.items[i].time_s > 0 &&
                      ct_layout_ranks(records.measurements.items[i].call.layout) > 1);
        ct_records_free(&records);
        free(text);
    }
}

START_TEST(sizes_and_durations_are_read_as_typed)
{
    const char *sizes[] = {"1572864", "1536K", "1536 kb", "1.5MiB", "1.5 m"};
    const char *durations[] = {"5400", "5400s", "90m", "90 min", "1.5H", "90:00", "1:30:00"};
    const char *neither[] = {"", "K", "-1", "1x", "0x10", "inf", "1:60", "1:2:3:4", "1e99"};
    uint64_t bytes = 0;
    double seconds = 0;
    for (size_t i = 0; i < CT_LENGTH(sizes); i++)
        ck_assert_msg(!ct_parse_bytes(sizes[i], &bytes, NULL) && bytes == 1572864, "%s", sizes[i]);
    for (size_t i = 0; i < CT_LENGTH(durations); i++)
        ck_assert_msg(!ct_parse_duration(durations[i], &seconds, NULL) && seconds == 5400, "%s",
                      durations[i]);
    for (size_t i = 0; i < CT_LENGTH(neither); i++)
        ck_assert_msg(ct_parse_bytes(neither[i], &bytes, NULL) &&
                          ct_parse_duration(neither[i], &seconds, NULL),
                      "%s", neither[i]);
}

START_TEST(grouped_digits_are_read_where_they_can_mean_only_one_thing)
{
    static const char *const rows[] = {"1,048,576;5,042.5", "1.048.576;5.042,5",
                                       "1 048 576;5 042,5", "1'048'576;5'042.5"};
    for (size_t i = 0; i < CT_LENGTH(rows); i++) {
        char *text = ct_format(
            "mpi;collective;algorithm;nodes;ppn;bytes;time_us\nx;scan;ring;4;2;%s", rows[i]);
        ct_records records = {0};
        colltune_error error;
        ASSERT_OK(read_text(text, (colltune_layout){0}, &records, &error), error);
        ck_assert_uint_eq(records.measurements.items[0].call.bytes, 1 << 20);
        ck_assert_double_eq_tol(records.measurements.items[0].time_s, 5042.5e-6, 1e-15);
        ct_records_free(&records);
        free(text);
    }
}

START_TEST(a_block_leaves_no_trace_after_an_editor_has_changed_the_line_ends)
{
    char *installed = ct_block_append("a=1\nb=2", "c=3\n", (ct_made){0});
    char *saved = NULL;
    FILE *out = ct_text_stream(&saved);
    for (const char *letter = installed; *letter; letter++)
        fprintf(out, "%s%c", *letter == '\n' ? "\r" : "", *letter);
    fclose(out);
    ct_split_text split;
    colltune_error error;
    ASSERT_OK(ct_block_split(saved, &split, &error), error);
    ck_assert(!split.edited);
    ck_assert_str_eq(split.rest, "a=1\r\nb=2");
    ct_split_text_free(&split);
    free(saved);
    free(installed);
}

START_TEST(a_token_is_one_word_of_limited_length)
{
    ct_token token;
    colltune_error error;
    ASSERT_OK(ct_token_read(ct_temporary_file("\xEF\xBB\xBF secret \r\n\r\n"), &token, &error),
              error);
    ck_assert_str_eq(token.text, "secret");
    char *word = ct_format("%0*d", CT_TOKEN_SIZE, 0);
    ASSERT_OK(ct_token_parse(word + 1, "f", &token, &error), error);
    ck_assert_int_eq(ct_token_parse(word, "f", &token, &error), COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, "4095");
    free(word);
    const char *path = ct_temporary_file("");
    ck_assert_int_eq(truncate(path, (1 << 20) + 1), 0);
    ck_assert_int_eq(ct_token_read(path, &token, &error), COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, "limit of 1 MiB");
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_gives_the_same_timing, 0, CT_LENGTH(SAME));
    tcase_add_test(tests, barriers_and_ping_pongs_have_their_own_columns);
    tcase_add_loop_test(tests, a_non_blocking_call_has_its_time_without_computation, 0,
                        CT_LENGTH(NONBLOCKING));
    tcase_add_test(tests, a_ping_pong_inside_a_larger_job_is_between_its_first_two_ranks);
    tcase_add_loop_test(tests, a_bad_row_is_named_with_its_cause, 0, CT_LENGTH(REFUSED));
    tcase_add_loop_test(tests, mangled_text_is_refused_or_gives_sound_timings, 0, CT_LENGTH(SAME));
    tcase_add_test(tests, grouped_digits_are_read_where_they_can_mean_only_one_thing);
    tcase_add_test(tests, a_block_leaves_no_trace_after_an_editor_has_changed_the_line_ends);
    tcase_add_test(tests, a_token_is_one_word_of_limited_length);
    tcase_add_test(tests, sizes_and_durations_are_read_as_typed);
}
