"""What result.json holds, and how report.html follows from it."""
import contextlib
import json
import math
import sqlite3

from dashboard import small_result
from harness import ASSUME_ALL, HEADER, SOURCE, Case

REPLAY = ("--recording", SOURCE / "tests/data/simulated-fat-tree.csv", "--budget", "0.2s")
SUBJECT = "collective, nodes, ppn, bytes, algorithm, segment, fanout, radix"


class Result(Case):
    def result(self):
        return json.loads((self.site.dir / "result.json").read_text())

    def verdict(self, collective):
        return next(row for row in self.result()["verification"]["library"]["collectives"]
                    if row["collective"] == collective)

    def test_it_holds_every_timing_and_the_files_as_written(self):
        self.site.run("calibrate", *REPLAY, env={"A_SECRET": "open-sesame"})
        result = self.result()
        held = {(each["name"], each["candidates"][candidate]["algorithm"], layout["nodes"], layout["ppn"], size): us
                for each in result["collectives"] for layout in each["layouts"]
                for candidate, size, us, _ in layout["measured"]}
        rows = self.site.export()
        self.assertEqual((len(held), result["timings"], result["thinned"]), (len(rows), len(rows), []))
        for row in rows:
            key = (row["collective"], row["algorithm"], int(row["nodes"]), int(row["ppn"]), int(row["bytes"]))
            self.assertAlmostEqual(held[key] / float(row["time_us"]), 1, delta=1e-3)
        for file in result["files"]:
            self.assertEqual(file["text"], (self.site.dir / file["name"]).read_text())
        self.assertNotIn("open-sesame", json.dumps(result))

    def test_each_block_with_rules_has_a_layout(self):
        self.site.run("calibrate", *REPLAY, "--collectives", "bcast")
        self.prove([(1001, 64, 127)])
        self.site.run("tune")
        layouts = [(each["nodes"], each["ppn"]) for each in self.result()["collectives"][0]["layouts"]]
        self.assertEqual([(nodes, ppn) for nodes, ppn in layouts if nodes * ppn > 1000], [(1001, 1)])

    def test_explain_tells_a_proved_call_from_the_others_of_its_rule(self):
        self.site.run("calibrate", *REPLAY, "--collectives", "bcast")
        self.prove([(1000, 64, 127)])
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            store.execute(f"INSERT INTO file_checks ({SUBJECT}, passed, run) SELECT {SUBJECT}, 1, run FROM claims")
        self.site.run("tune")
        said = [self.site.json("explain", "bcast", "--nodes", 1000, "--bytes", size) for size in (64, 100)]
        self.assertEqual([each["evidence"] for each in said], ["proved", "predicted"])
        self.assertIn("of other calls", said[1]["reason"])

    def test_an_algorithm_that_no_file_can_name_is_not_said_to_have_failed(self):
        self.rig(("bcast", name, 4, 1, size, us) for name, us in [("default", 9), ("homemade", 1)] for size in (8, 64))
        self.site.run("tune", *ASSUME_ALL)
        self.assertRegex(self.verdict("bcast")["advice"], "^barred: homemade .* has no name in tuning files$")

    def test_a_workloads_saving_is_bounded_by_its_run_and_its_costliest_call_is_explained(self):
        self.rig((collective, name, 4, 1, size, us) for size in (8, 64) for collective, name, us in [
            ("bcast", "default", 9), ("bcast", "binomial", 3), ("allreduce", "default", 90), ("allreduce", "ring", 30)])
        calls = [{"collective": name, "nodes": 4, "ppn": 1, "bytes": 64, "count": 1000}
                 for name in ("bcast", "allreduce")]
        for most_us, saved_s in (50000, 0.006), (2000, 0.002):
            said = self.site.run("tune", "--workload", self.write("workload.json", json.dumps({
                "format": "colltune-workload", "version": 1, "run_us": 1e5, "split": {}, "most_saved_us": most_us,
                "calls": calls}))).stdout
            self.assertAlmostEqual(self.result()["headline"]["library_saved_s"], saved_s, delta=1e-4)
            self.assertRegex(said, r"with 91% of that work, keeps the default:\s+needs an assumption")

    def test_report_needs_only_the_result_and_keeps_the_page_if_that_is_bad(self):
        small_result(self.scratch)
        page = self.site.dir / "report.html"
        written = page.read_bytes()
        for file in self.site.dir.iterdir():
            if file.name != "result.json":
                file.unlink()
        self.assertEqual(self.site.run("report").stdout, f"{page}\n")
        self.assertEqual(page.read_bytes(), written)
        (self.site.dir / "result.json").write_text('{"format": "colltune-result", "version": 2}')
        self.assertIn("version 2", self.site.run("report", status=1).stderr)
        (self.site.dir / "result.json").unlink()
        self.assertIn("Run colltune calibrate", self.site.run("report", status=1).stderr)
        self.assertEqual(page.read_bytes(), written)

    def prove(self, rules):
        """Stands in for paired samples, which a recording cannot have. A rule is (ranks, from bytes, to bytes)."""
        choice = next(rule["algorithm"] for block in self.site.blocks("bcast") for rule in block["rules"]
                      if rule["algorithm"] != "default" and len(rule) == 4)
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            for claim, (ranks, least, most) in enumerate(rules, 1):
                subject = "bcast", ranks, 1, least, choice, 0, 0, 0
                store.execute(f"INSERT INTO claims VALUES ({'?,' * 15} 1, 0)",
                              (*subject, claim, 1, 2 ** 24, ranks, ranks, least, most))
                store.executemany(f"INSERT INTO proofs ({SUBJECT}, launch, default_s, tuned_s, run, at)"
                                  f" VALUES ({'?,' * 8} 1, 3e-5, 2e-5, 1, 1767323045)",
                                  [subject] * (12 if claim == 1 else 2))

    def test_a_verdict_stays_with_its_date(self):
        self.site.run("calibrate", *REPLAY, "--collectives", "bcast", "--cluster", "named once")
        self.assertEqual(self.verdict("bcast")["result"], "not verified")
        self.assertNotIn("library_gain", self.result()["headline"])
        self.prove([(1000, 64, 127)])
        for words in ("calibrate", *REPLAY, "--collectives", "reduce"), ("tune",):
            self.site.run(*words)
            self.assertEqual([self.verdict("bcast")[key] for key in ("gain", "raced")], [1.5, "2026-01-02T03:04:05Z"])
            self.assertEqual((self.result()["cluster"], self.result()["headline"]["library_gain"]), ("named once", 1.5))
        self.assertEqual([each["name"] for each in self.result()["collectives"]], ["bcast", "reduce"])

    def test_warnings_are_published_and_other_facts_are_not(self):
        small_result(self.scratch)
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            store.executemany("INSERT INTO facts (name, text, run) VALUES (?, ?, 1)",
                              [("warnings", "One link is slow.\nSo is another.\n"), ("other", "private")])
        self.assertIn("Warning: So is another.", self.site.run("tune").stdout)
        self.assertEqual(self.result()["warnings"], ["One link is slow.", "So is another."])
        self.assertNotIn("private", json.dumps(self.result()))

    def test_the_headline_follows_the_latest_ping_pong(self):
        for latency in 2, 2, 3:
            self.rig([("point_to_point", "pingpong_half_rtt", 2, 1, 8 << k, latency + (8 << k) / 1e4)
                      for k in range(18)])
            headline = self.result()["headline"]
            self.assertAlmostEqual(headline["latency_us"], latency, delta=0.01)
            self.assertAlmostEqual(headline["bandwidth_mb_per_s"], 1e4, delta=10)

    def test_the_rules_of_thousands_of_layouts_are_thinned_to_those_shown(self):
        self.site.run("calibrate", *REPLAY, "--collectives", "bcast")
        self.prove((ranks, 1000 * k + ranks, 1000 * k + ranks + 99) for ranks in range(200, 2000) for k in range(9))
        self.site.run("tune")
        result = self.result()
        self.assertGreater(len(self.site.blocks("bcast")), 1800)
        self.assertLessEqual(len(result["decisions"]["library"]["bcast"]["blocks"]),
                             len(result["collectives"][0]["layouts"]))
        self.assertIn("decisions: only those for the layouts shown.", result["thinned"])

    def test_a_large_store_is_thinned_and_says_so(self):
        lines = [f"vendor-1,bcast,{name},{nodes},1,{8 << k},{factor * math.log2(nodes) * (2 + (8 << k) / 1e4)}"
                 for name, factor in [("default", 2), ("tree", 1)] for nodes in range(2, 102) for k in range(0, 20, 4)]
        self.site.run("import", self.write("large.csv", "\n".join([HEADER, *lines])))
        self.site.run("tune")
        nodes = [layout["nodes"] for layout in self.result()["collectives"][0]["layouts"]]
        self.assertEqual((len(nodes), nodes[0], nodes[-1]), (40, 2, 101))
        self.assertEqual(self.result()["thinned"], ["bcast: an even sample of 400 of its 1000 timings."])
