"""import, on job logs and on other people's CSV files."""
import shutil

from harness import ASSUME_ALL, SOURCE
from logs import LAYOUT, LOGS, MPI, Importing, imb, osu, osu_rows

TIMES = {1024: 10, 2048: 20, 4096: 40}
ROWS = list(TIMES.items())
OWN_COLUMNS = ("--columns", "bytes=MessageSize,time_us=Latency", "--collective", "bcast")


class Tables(Importing):
    def test_another_tools_output_is_not_read(self):
        self.assertEqual(self.read("osu-then-nccl.txt", "bytes"), [(1024, 10), (65536, 80)])

    def test_a_table_that_cannot_be_used_is_named_and_the_rest_is_read(self):
        self.assertEqual(self.read("imb-24-per-node.txt", "nodes", "ppn", layout=("--ppn", 24)),
                         [(1, 2, 4), (1, 2, 6), (1, 16, 32), (1, 16, 34), (2, 24, 96), (2, 24, 98)])
        self.assertRegex(self.notes, "txt:21: passed over .*Allreduce.*32 ranks")
        omission, = self.site.json("import", "--ppn", 24, LOGS / "imb-24-per-node.txt")["passed_over"]
        self.assertEqual((omission["line"], omission["count"]), (21, 1))

    def test_a_table_that_failed_validation_never_counts(self):
        columns = "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] defects"
        sound, defective = (imb(name, ["#processes = 8"], [(4, 9, 1., 3., 2., 0.), (8, 9, 1., 4., 2., wrong)], columns)
                            for name, wrong in [("Bcast", 0.), ("Allreduce", 2.)])
        for log in "osu-validation-fail.txt", defective:
            self.assertIn("validation failed", self.add(log, status=1))
        self.assertFalse(self.site.dir.exists())
        self.assertEqual(self.read(defective + sound, "collective"), [("bcast", 3), ("bcast", 4)])

    def test_mapped_ranks_are_placed_on_their_nodes(self):
        self.assertEqual(self.read("imb-map.txt", "nodes", "ppn", layout=("--ppn", 2)), [(2, 2, 2.6), (2, 2, 4.7)])


class LikeWithLike(Importing):
    def test_device_buffers_are_passed_over(self):
        self.assertEqual(self.read("osu-host-then-gpu.txt"), [(1.5,), (2,), (9,)])
        self.assertRegex(self.notes, "txt:8: passed over .*GPU")

    def test_one_datatype_is_kept_also_across_imports(self):
        self.assertEqual(self.read("osu-types.txt", "datatype", words=("--datatype", "float")), [("MPI_FLOAT", 650)])
        self.assertEqual(self.read("osu-types.txt", "datatype"), [("MPI_INT", 700)])
        self.assertRegex(self.notes, "passed over .*MPI_CHAR")
        self.assertIn("has it with MPI_INT", self.add(osu(TIMES, datatype="MPI_CHAR"), "--algorithm", 4, status=1))
        self.assertIn("derived datatype", self.add("osu-ddt.txt", status=1))
        self.assertEqual(self.stored(), [(700,)])

    def test_averages_are_compared_where_some_table_has_nothing_else(self):
        imports = [("bcast-default-avg.txt",), ("bcast-binomial-full.txt", "--algorithm", "binomial")]
        for order in imports, imports[::-1]:
            self.start_afresh()
            self.assertIn("by its averages", [self.add(*words) for words in order][1])
            stored = self.stored("algorithm", "bytes")
            self.assertCountEqual([row for row in stored if 1024 in row],
                                  [("binomial", 1024, 14), ("default", 1024, 20)])
            self.site.run("tune")
            self.assertEqual(self.site.choice("bcast", 2, 4, 4096), "binomial")
        exported = self.site.run("export").stdout
        self.add(exported)
        self.assertEqual(self.site.run("export").stdout, exported)
        self.start_afresh()
        self.add(exported)
        self.assertEqual(self.site.run("export").stdout, exported)

    def test_an_average_never_meets_a_time_that_has_none(self):
        slowest = "collective,bytes,time_us\n" + "".join(f"bcast,{size},{3 * time}\n" for size, time in ROWS)
        for words, choice in [((), "default"), (("--statistic", "average"), "binomial")]:
            self.start_afresh()
            self.add(osu(TIMES, "Broadcast "), "--algorithm", "binomial")
            notes = self.add(slowest, "--algorithm", "default", *words)
            self.assertEqual("no decision rests on them" in notes, choice == "default")
            self.site.run("tune")
            self.assertEqual(self.site.choice("bcast", 2, 4, 2048), choice)
            self.assertEqual(len(self.stored()), 6)
            exported = self.site.json("export")
            unused = [(row["rank_statistic"], row["datatype"], row["time_us"]) for row in exported["incomparable"]]
            self.assertEqual(unused, [("average", "MPI_INT", time) for _, time in ROWS if choice == "default"])
            self.assertEqual(len(exported["measurements"]) + len(unused), 6)

    def test_a_sum_of_chars_is_not_set_against_an_unknown_datatype(self):
        self.add("allreduce-default.txt")
        self.assertIn("reduce MPI_CHAR", self.add(osu(TIMES, datatype="MPI_CHAR"), "--algorithm", 3))
        self.assertEqual(self.site.json("tune")["timings"], 4)


class Algorithms(Importing):
    def test_a_number_is_the_mpis_own(self):
        self.add("allreduce-default.txt", "--algorithm", 0)
        self.add("allreduce-forced.txt", "--algorithm", 3)
        self.site.run("tune")
        self.assertEqual(self.site.choice("allreduce", 2, 4, 4096), "recursive_doubling")
        self.assertIn("has no algorithm 99", self.add("allreduce-forced.txt", "--algorithm", 99, status=1))
        self.assertEqual(self.read("collective,algorithm,bytes,time_us\nbcast,6,8,1", "algorithm"), [("binomial", 1)])

    def test_each_mpi_has_its_own_numbers(self):
        for mpi, name in ("intelmpi-2021.17", "preset_3"), ("mpich-4.0.2", 3):
            self.assertEqual(self.read(osu({8: 1}), "algorithm", words=("--mpi", mpi, "--algorithm", 3)), [(name, 1)])
        self.assertEqual(self.read(osu({8: 1}, "Non-blocking Allreduce "), "algorithm", words=("--algorithm", 1)),
                         [("ring", 1)])

    def test_a_sweep_in_one_log_is_told_apart(self):
        self.assertEqual(self.read("osu-sweep-in-one-log.txt", "algorithm"),
                         [("recursive_doubling", 10), ("recursive_doubling", 400), ("ring", 90), ("ring", 100)])
        self.assertEqual(self.read("osu-sweep-in-one-log.txt", words=("--algorithm", "ring")), [(90,), (100,)])
        self.assertIn("--algorithm says ring", self.notes)
        self.assertRegex(self.add(osu(TIMES) + osu({1024: 90})), "count as repeats.*algorithm ring")

    def test_what_a_log_was_taken_to_force_is_said(self):
        self.assertIn("say that it timed allreduce by Fast\n", self.add("ALGO = Fast\n" + osu(TIMES)))
        self.assertEqual(self.add(osu(TIMES)), "")


class Growth(Importing):
    def test_a_log_cut_anywhere_adds_each_row_once(self):
        log = osu(TIMES) + "algorithm 4\n" + osu(TIMES) + osu({8: 1.25, 16: 1.5}, "")
        self.add("bcast-default-avg.txt")
        for end in range(log.index("2048"), len(log) + 23, 23):
            self.add(log[:end])
        self.add(log.replace("\n", "\r\n"))
        grown = self.stored("collective", "algorithm", "bytes")
        self.start_afresh()
        self.add("bcast-default-avg.txt")
        self.add(log)
        self.assertEqual(grown, self.stored("collective", "algorithm", "bytes"))

    def test_another_run_may_start_with_the_same_times(self):
        self.add(osu(TIMES))
        self.add(osu({**TIMES, 4096: 41}))
        self.assertEqual(len(self.stored()), 6)

    def test_a_csv_may_grow_too(self):
        self.add("bcast-default-avg.txt")
        text = "collective,algorithm,bytes,time_us\n"
        for row in "scan,linear,8,1\n", "scan,default,8,2\n", "scan,linear,8,1\n":
            text += row
            self.add(text)
        self.assertEqual(self.stored()[:-3], [(1,), (2,), (1,)])

    def test_a_released_store_takes_a_growing_log_and_keeps_its_own(self):
        self.site.dir.mkdir()
        shutil.copyfile(SOURCE / "tests/data/released/90f6b8d/colltune.db", self.site.dir / "colltune.db")
        before = self.stored("collective", "algorithm", "bytes")
        for log in osu(TIMES), osu(TIMES) + osu_rows({8192: 80}):
            self.site.run("import", *LAYOUT, "-", text=log)
        added = [("allreduce", "default", *row) for row in [*ROWS, (8192, 80)]]
        self.assertCountEqual(self.stored("collective", "algorithm", "bytes"), before + added)


class OwnColumns(Importing):
    def test_the_refusal_names_the_options_that_read_it(self):
        refusal = self.add("own-columns.csv", layout=(), status=1)
        for option in "--columns bytes=", "--columns time_us=", "--collective", "--nodes", "--ppn", "ranks=":
            self.assertIn(option, refusal)
        for layout, nodes, ppn in [(("--ppn", 2), 2, 2), (("--columns", "ranks=Processes", "--nodes", 4), 4, 1),
                                   (("--columns", "nodes=Processes", "--ppn", 8), 4, 8)]:
            self.assertEqual(self.read("own-columns.csv", "collective", "algorithm", "nodes", "ppn", "bytes",
                                       words=OWN_COLUMNS, layout=layout),
                             [("bcast", "chain", nodes, ppn, 1024, 2.5), ("bcast", "chain", nodes, ppn, 4096, 5.5)])

    def test_units_and_a_spreadsheets_habits(self):
        text = "\ufeffMarch;;\r\nOp;Size, KiB;Time\r\nMPI_Bcast;0,5;0,0025\r\nMPI_Bcast;4;1,5\r\n"
        words = ("--columns", "collective=op,kib=Size, KiB,time_ms=Time", "--algorithm", "binomial", "--segment", "1K")
        self.assertEqual(self.read(text, "bytes", "segment", words=words), [(512, 1024, 2.5), (4096, 1024, 1500)])
        self.site.run("tune", *ASSUME_ALL)

    def test_rows_that_only_an_unread_column_tells_apart_are_named(self):
        text = "MessageSize,Latency,Buffer\n4,12,host\n4,130,cuda\n"
        self.assertIn("name it with --columns", self.add(text, *OWN_COLUMNS, "--algorithm", "default"))

    def test_a_slip_is_named(self):
        for words, status, cause in [(("--columns", "Latency=time_us"), 2, "is not as in bytes=HEADING"),
                                     ((*OWN_COLUMNS, "--columns", "ppn=Cores", *LAYOUT), 1, 'the column "Cores"'),
                                     ((*OWN_COLUMNS, "--columns", "ranks=Processes"), 1, "give --ppn"),
                                     ((*OWN_COLUMNS, "--ppn", 3), 1, "csv:2: 4 ranks do not fill"),
                                     ((*OWN_COLUMNS, *LAYOUT, "--statistic", "mode"), 1, "not slowest or average")]:
            self.assertIn(cause, self.site.run("import", *MPI, *words, LOGS / "own-columns.csv", status=status).stderr)
