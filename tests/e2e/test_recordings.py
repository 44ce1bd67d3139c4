"""The search and the decisions, on a recorded sweep and on imported timings."""
import contextlib
import re
import sqlite3

from harness import ASSUME_ALL, COLLTUNE, HEADER, SOURCE, Case, Site, rows_of, run

FAT_TREE = SOURCE / "tests/data/simulated-fat-tree.csv"
KEY = ("collective", "algorithm", "nodes", "ppn", "bytes")
LATENCY = "# OSU MPI Latency Test v5.6.3\n# Size  Latency (us)\n" + "".join(
    f"{2 ** k}  {2 + 2 ** k / 1e4:.3f}\n" for k in range(23))


def price(rows):
    return sum(5e-6 * float(row["time_us"]) + 5e-3 for row in rows)


def key(row):
    return tuple(row[column] for column in KEY)


class Recordings(Case):
    def replay(self, site, recording, budget):
        return site.json("calibrate", *ASSUME_ALL, "--recording", recording, "--budget", budget)

    def test_a_tenth_of_the_sweep_finds_nearly_the_best(self):
        out = run(SOURCE / "tests/benchmarks/score", COLLTUNE, FAT_TREE, "--share", 0.1,
                  "--at-most", 1.02).stdout
        self.assertLessEqual(float(re.search(r"([\d.]+)% of \d+ cases harmed", out)[1]), 1)

    def test_three_percent_and_noisy_timings_come_close_too(self):
        for options, most in [(["--share", 0.03], 1.03), (["--share", 0.1, "--noise", 0.1], 1.035)]:
            run(SOURCE / "tests/benchmarks/score", COLLTUNE, FAT_TREE, *options, "--at-most", most,
                "--harmed-at-most", 0.025)

    def test_sixteen_nodes_choose_well_for_128(self):
        run(SOURCE / "tests/benchmarks/score", COLLTUNE, FAT_TREE, "--up-to-nodes", 16,
            "--at-most", 1.05)

    def test_rows_that_were_not_paid_for_make_no_difference(self):
        self.replay(self.site, FAT_TREE, "1s")
        paid = self.site.export()
        self.assertTrue(0.9 < price(paid) <= 1)
        seen = set(map(key, paid))
        for factor in 1e-3, 1e3:
            rows = rows_of(FAT_TREE.read_text())
            for row in rows:
                if key(row) not in seen:
                    row["time_us"] = str(float(row["time_us"]) * factor)
            text = "\n".join(",".join(line) for line in [rows[0].keys(), *(r.values() for r in rows)])
            other = Site(self.scratch / str(factor))
            self.replay(other, self.write("changed.csv", text), "1s")
            self.assertEqual(other.export(), paid)
            self.assertEqual((other.dir / "table.json").read_text(),
                             (self.site.dir / "table.json").read_text())

    def test_a_second_call_buys_only_new_rows(self):
        first = self.replay(self.site, FAT_TREE, "0.5s")["timings"]
        self.replay(self.site, FAT_TREE, "0.5s")
        rows = self.site.export()
        self.assertGreater(len(rows), 1.5 * first)
        self.assertEqual(len(set(map(key, rows))), len(rows))

    def test_the_search_stops_early_and_spares_hopeless_candidates(self):
        lines = [f"vendor-1,bcast,{name},{nodes},1,{8 * 4 ** k},{factor * (5 + 4 ** k / 100)}"
                 for name, factor in [("default", 2), ("secret", 1), ("hopeless", 30)]
                 for nodes in (4, 8, 16, 32) for k in range(9)]
        summary = self.replay(self.site, self.write("r.csv", "\n".join([HEADER, *lines])), "1h")
        self.assertIn("nothing left to gain", summary["search"])
        self.assertLess(sum(row["algorithm"] == "hopeless" for row in self.site.export()), 12)
        self.assertEqual(self.site.choice("bcast", 16, 1, 2048), "secret")

    def test_calibrating_one_collective_leaves_the_others_as_tune_has_them(self):
        self.replay(self.site, FAT_TREE, "1s")
        self.site.run("calibrate", *ASSUME_ALL, "--recording", FAT_TREE, "--budget", "0.2s", "--collectives", "bcast")
        before = self.site.blocks("reduce")
        self.assertTrue(before)
        self.site.run("tune", *ASSUME_ALL)
        self.assertEqual(self.site.blocks("reduce"), before)

    def test_a_config_is_read_as_people_type_it_and_flags_win(self):
        config = self.write("my.conf", "\ufeff# mine\r\n[calibrate]\r\nBudget: 2 min\r\n"
                            "  COLLECTIVES = 'MPI_Bcast; reduce'  # two\r\nmax_bytes=1 KiB\r\n")
        plan = self.site.json("calibrate", "--max-bytes", "4K", "--config", config, "--dry-run",
                              "--recording", FAT_TREE)
        self.assertEqual(plan["budget_s"], 120)
        self.assertEqual([(row["collective"], row["max_bytes"]) for row in plan["collectives"]],
                         [("bcast", 4096), ("reduce", 4096)])


class Imports(Case):
    def test_export_gives_back_what_was_imported(self):
        self.site.run("import", FAT_TREE)
        self.site.run("import", self.write("latency.txt", LATENCY))
        rows = self.site.export()
        self.assertEqual({key(row): float(row["time_us"]) for row in rows[23:]},
                         {key(row): float(row["time_us"]) for row in rows_of(FAT_TREE.read_text())})
        other = Site(self.scratch / "other")
        other.run("import", self.write("all.csv", self.site.run("export").stdout))
        self.assertEqual(other.export(), rows)

    def test_one_bad_row_imports_nothing(self):
        good = self.write("good.csv", f"{HEADER}\nx,bcast,Default,4,1,8,2\n")
        bad = self.write("bad.csv", f"{HEADER}\nx,bcast,a,4,1,8,2\nx,bcast,a,4,1,8,fast\n")
        self.site.run("import", good)
        self.assertIn("bad.csv:3: time_us", self.site.run("import", good, bad, status=1).stderr)
        self.assertIn("another MPI", self.site.run("import", FAT_TREE, status=1).stderr)
        self.assertEqual([row["algorithm"] for row in self.site.export()], ["default"])

    def test_a_latency_file_alone_gives_parameters_and_predictions(self):
        piece, = self.site.json("import", self.write("latency.txt", LATENCY))["hockney"]
        self.assertAlmostEqual(piece["alpha_us"], 2, delta=0.01)
        self.assertAlmostEqual(piece["beta_ns_per_byte"], 0.1, delta=0.001)
        explained = self.site.json("explain", "allgather", "--nodes", 9, "--bytes", 10000)
        ring, = (row for row in explained["candidates"] if row["algorithm"] == "ring")
        self.assertAlmostEqual(ring["hockney_us"], 8 * 3, delta=0.1)
        self.site.run("tune", "--max-nodes", 16)
        answer, = self.site.select([("bcast", 16, 1, 8)])
        self.assertEqual(answer["algorithm"], "default")
        self.assertTrue(8 <= float(answer["predicted_us"]) <= 32, answer)

    def test_explain_sets_predictions_beside_measurements(self):
        self.site.run("import", FAT_TREE)
        self.site.run("tune", *ASSUME_ALL)
        call = ("allreduce", "--nodes", 32, "--ppn", 4, "--bytes", "64")
        explained = self.site.json("explain", *call)
        self.assertEqual((explained["algorithm"], explained["basis"]), ("rdb", "measured"))
        best = explained["candidates"][0]
        self.assertEqual((best["remark"], best["hops"], best["local_hops"]), ("chosen", 5, 2))
        for figure in "predicted_us", "low_us", "high_us":
            self.assertAlmostEqual(best[figure], best["measured_us"], places=2)
        errors, = explained["errors"]
        self.assertLess(errors["with_residual"], errors["refitted"])
        self.assertIn("falls back to redbcast", self.site.run("explain", *call).stdout)

    def test_a_store_that_is_missing_damaged_or_newer_is_refused(self):
        self.assertIn("Run colltune calibrate first", self.site.run("export", status=1).stderr)
        self.site.run("import", self.write("latency.txt", LATENCY))
        store = self.site.dir / "colltune.db"
        with contextlib.closing(sqlite3.connect(store)) as connection:
            connection.execute("PRAGMA user_version = 99")
        self.assertIn("needs a newer colltune", self.site.run("tune", status=1).stderr)
        store.write_text("not a database, but somebody's notes " * 99)
        self.assertIn("not a database", self.site.run("import", FAT_TREE, status=1).stderr)
        self.assertTrue(store.read_text().startswith("not a database"))

    def test_every_command_has_help_with_examples(self):
        commands = re.findall(r"^  (\w+)  +[A-Z]", run(COLLTUNE, "--help").stdout, re.M)
        self.assertIn("calibrate", commands)
        for command in commands:
            self.assertIn(f"colltune {command}", run(COLLTUNE, command, "-h").stdout.split("Examples:")[1])
        self.assertIn("unknown command", run(COLLTUNE, "frobnicate", status=2).stderr)
