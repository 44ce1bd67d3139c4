"""The whole of calibrate and verify on the virtual cluster, whose clock and truth are known."""
import contextlib
import json
import sqlite3
import unittest

from harness import HEADER, SANITIZED, Case
from virtual import VirtualSite, total

FEW = "--collectives", "bcast,allreduce", "--max-bytes", "64K", "--budget", "16s"
CALLS = [(collective, nodes, ppn, 2 ** power) for collective in FEW[1].split(",")
         for nodes, ppn in [(1, 4), (2, 1), (2, 2), (2, 4)] for power in range(3, 18)]
MANY_RUNS = "many runs take too long under sanitizers"


class Virtual(Case):
    def cluster(self, name="out", **settings):
        self.site = VirtualSite(self.scratch / name, **{"nodes": 2, "ppn": 4, **settings})
        return self.site

    def choices(self):
        return [(row["algorithm"], row["segment"]) for target in ("library", "selector")
                for row in self.site.select(CALLS, "--target", target)]

    def shipped_share(self):
        rows = self.site.truth("64K")
        formed = [row for row in rows if row["layouts"] != "more_nodes"]
        self.assertLessEqual(total(formed, "harmed"), 0.01 * total(formed, "tuned"))
        where = {"layouts": "whole", "target": "selector"}
        return total(rows, "shipped", **where) / total(rows, "best", **where)

    def reason(self, target, collective, nodes, ppn, size):
        return self.site.json("explain", collective, "--target", target, "--nodes", nodes, "--ppn", ppn,
                              "--bytes", size)["reason"]

    @unittest.skipIf(SANITIZED, MANY_RUNS)
    def test_the_gain_ships_whatever_the_site_is_like(self):
        for seed, rough in enumerate([{}, {"launch_s": 4}, {"burst_s": 3}, {"outage_s": 10}, {"noise": 0.15}], 1):
            with self.subTest(rough):
                summary = self.cluster(str(seed), seed=seed, **rough).calibrate(*FEW)
                self.assertGreater(self.shipped_share(), 0.85)
                self.assertEqual(summary["faults"], [])

    def test_the_summary_says_how_to_install_where_han_is_in_charge(self):
        site = self.cluster(nodes=4, ppn=1)
        site.calibrate("--collectives", "alltoall", "--assume", "same-types", *FEW[2:])
        with contextlib.closing(sqlite3.connect(site.dir / "colltune.db")) as store, store:
            store.execute("DELETE FROM facts WHERE name = 'component'")
            store.execute("INSERT INTO facts (name, text, run) VALUES ('component', 'han', 1)")
        self.assertIn("colltune install", site.json("tune", "--assume", "same-types")["library"]["install"])

    def test_a_node_that_fails_among_the_first_messages_costs_one_launch(self):
        said = self.cluster(nodes=8, seed=22, burst_s=3, launch_s=3, outage_s=200).launch("calibrate", *FEW).stderr
        self.assertLess(said.index("virtual launch 2"), said.index("searching"))

    def test_the_leaf_switch_is_learnt_and_survives_an_export(self):
        self.cluster(nodes=20, ppn=1, leaf=6, noise=0.02).calibrate("--collectives", "barrier", "--budget", "6s")
        switches = json.loads((self.site.dir / "result.json").read_text())["parameters"]["switches"]
        self.assertEqual([(row["basis"], row["leaf_nodes"]) for row in switches], [("a step in latency", 6)])
        exported = self.write("all.csv", self.site.run("export").stdout)
        self.assertEqual(self.cluster("copy").json("import", exported)["switches"], switches)

    @unittest.skipIf(SANITIZED, MANY_RUNS)
    def test_nothing_ships_where_nothing_gains(self):
        reasons = []
        for seed in range(1, 5):
            summary = self.cluster(str(seed), seed=seed, gains=0, burst_s=seed % 2 * 3).calibrate(*FEW)
            self.assertEqual([(summary[each]["rules"], summary[each]["overall_gain"])
                              for each in ("library", "selector")], [(0, 1), (0, 1)])
            reasons += [row["reason"] for row in summary["selector"]["collectives"]]
        # By chance, a tie's samples sometimes cannot rule a gain out.
        self.assertLessEqual(set(reasons), {"no gain", "too noisy"})
        self.assertGreaterEqual(reasons.count("no gain"), 0.75 * len(reasons))

    def test_two_launches_do_and_the_headline_counts_every_call(self):
        done = self.cluster().launch("calibrate", *FEW)
        self.assertEqual(done.stderr.count("virtual launch"), 2)
        summary = json.loads(done.stdout)
        self.assertEqual((summary["library"]["unverified_rules"], summary["selector"]["overall_calls"]), (0, 14))
        headline = json.loads((self.site.dir / "result.json").read_text())["headline"]
        for row in self.site.truth("64K"):
            low, mean, high = (headline[f"{row['target']}_overall_gain{end}"] for end in ("_low", "", "_high"))
            self.assertTrue(1 < low < mean < high)
            if row["layouts"] == "whole":
                self.assertAlmostEqual(mean / 2.718 ** (row["shipped"] / row["calls"]), 1, delta=0.1)

    def test_the_table_is_a_function_of_the_store_and_the_options(self):
        for options in [], ["--assume", "commutative-ops", "--max-nodes", "16"]:
            self.cluster().calibrate(*FEW, *options)
            written = self.site.outputs()
            (self.site.dir / "table.json").unlink()
            self.site.run("tune", *options)
            self.assertEqual(self.site.outputs(), written)

    def test_a_second_run_keeps_what_was_proved(self):
        self.cluster().calibrate(*FEW)
        for run, rough in enumerate([{}, {"burst_s": 2}, {"noise": 0.5, "outliers": 0.3}], 2):
            before = self.choices()
            self.site.calibrate(*FEW, "--budget", "6s", run=run, **rough)
            kept = [after[0] != "default" for earlier, after in zip(before, self.choices()) if earlier[0] != "default"]
            self.assertGreaterEqual(sum(kept), 0.95 * len(kept))

    def test_a_run_that_is_stopped_leaves_what_it_has_proved(self):
        said = self.cluster().launch("calibrate", *FEW, stop_s=9, status=1).stderr
        self.assertIn("all that was proved so far", said)
        self.assertGreater(self.shipped_share(), 0.7)

    def test_a_slow_second_launch_leaves_the_files_to_verify(self):
        summary = self.cluster().calibrate(*FEW, later_launch_s=100)
        self.assertEqual(summary["selector"]["unverified_rules"], 0)
        self.assertEqual(summary["library"]["unverified_rules"], summary["library"]["rules"])
        self.assertGreater(summary["library"]["rules"], 0)
        library = json.loads(self.site.launch("verify", run=2).stdout)["library"]
        self.assertEqual((library["unverified_rules"], library["rules"] > 0), (0, True))

    def test_files_that_the_mpi_ignores_are_found_out(self):
        done = self.cluster().launch("calibrate", *FEW, drops_files=1)
        self.assertIn("under the tuning files", done.stderr)
        rows = self.site.truth("64K")
        # The whole allocation is checked first, and small gains elsewhere can escape.
        for where, most in ({"layouts": "whole"}, 0.1), ({}, 0.25):
            self.assertLess(total(rows, "shipped", target="library", **where),
                            most * total(rows, "best", target="library", **where))
        self.site.calibrate(*FEW, "--budget", "8s", run=2)
        self.assertGreater(total(self.site.truth("64K"), "shipped", target="library", layouts="whole"), 1)

    def test_a_budget_that_launches_eat_up_fails_and_names_one_that_does(self):
        said = self.cluster(launch_s=9.5).launch("calibrate", *FEW, "--budget", "9.6s", status=1).stderr
        self.assertFalse((self.site.dir / "table.json").exists())
        self.site.calibrate(*FEW, "--budget", said.split("Give --budget ")[1].split()[0])
        self.assertGreater(self.shipped_share(), 0.85)

    def test_what_was_not_measured_says_so_and_its_budget_cures_it(self):
        slow = "--collectives", "alltoall", "--max-bytes", "1M"
        row, = self.cluster(nodes=8, ppn=16).calibrate(*slow, "--budget", "3s")["selector"]["collectives"]
        self.assertEqual(row["reason"], "not measured")
        self.assertRegex(self.reason("selector", "alltoall", 8, 16, "1M"), r"not measured: .*--budget \d+s")
        self.assertRegex(self.reason("selector", "alltoall", 64, 16, 8), "not measured: calibrate with these")
        self.site.calibrate(*slow, "--budget", f"{row['needed_budget_s']}s", run=2)
        self.assertNotIn("not measured", self.reason("selector", "alltoall", 8, 16, "256K"))

    def test_a_search_that_has_settled_asks_for_no_more_budget(self):
        summary = self.cluster(nodes=4, ppn=1).calibrate("--collectives", "alltoall", "--budget", "300s")
        self.assertIn("nothing left to gain", summary["search"])
        for size in range(1, 11):
            self.assertNotIn("not measured", self.reason("selector", "alltoall", 4, 1, 4 ** size))

    @unittest.skipIf(SANITIZED, MANY_RUNS)
    def test_noise_is_not_called_no_gain(self):
        noisy = 0
        for seed in range(1, 7):
            site = self.cluster(str(seed), seed=seed, noise=1.5, outliers=0.4)
            summary = site.calibrate("--collectives", "barrier,scan", "--max-bytes", "64")
            noisy += "too noisy" in {row.get("reason") for row in summary["library"]["collectives"]}
        self.assertGreaterEqual(noisy, 4)

    def test_an_assumption_or_a_bar_is_named_with_what_it_costs(self):
        rows = [f"openmpi-4.1.4,allreduce,{name},4,1,{size},{us * size / 4096},0,0," for size in (4096, 16384, 65536)
                for name, us in [("default", 300), ("recursive_doubling", 300), ("ring", 100)]]
        self.site.run("import", self.write("timings.csv", "\n".join([HEADER + ",algorithm_fault", *rows])))
        row, = self.site.json("tune")["library"]["collectives"]
        self.assertEqual((row["reason"], row["assumptions"]), ("needs an assumption", ["commutative-ops"]))
        self.assertEqual(self.reason("library", "allreduce", 4, 1, 16384),
                         "needs an assumption: with --assume commutative-ops, ring would gain up to 3.0x")
        self.site.run("import", self.write("fault.csv", f"{HEADER},algorithm_fault\n"
                                                        "openmpi-4.1.4,allreduce,ring,4,1,4096,,0,0,crashed"))
        self.assertIn("barred: ring would gain up to 3.0x", self.site.run("tune", "--assume=commutative-ops").stdout)

    def test_another_assumption_adds_rules_that_verify_then_tries(self):
        self.cluster(nodes=8, ppn=1).calibrate(*FEW)
        assumed = self.site.json("tune", "--assume", "matching-types,commutative-ops")
        self.assertGreater(assumed["library"]["unverified_rules"], 0)
        self.assertEqual(assumed["selector"]["unverified_rules"], 0)
        verified = json.loads(self.site.launch("verify", run=2, status=None).stdout)
        self.assertEqual(verified["library"]["unverified_rules"], 0)
        self.assertGreater(verified["library"]["overall_gain"], assumed["library"]["overall_gain"])
        written = self.site.outputs()
        self.site.run("tune", "--assume", "matching-types,commutative-ops")
        self.assertEqual(self.site.outputs(), written)

    def test_a_few_long_calls_of_a_workload_come_first(self):
        calls = [{"collective": "bcast", "nodes": 2, "ppn": 4, "bytes": 100_000_000, "count": 2, "element_bytes": 16},
                 *({"collective": "allreduce", "nodes": 2, "ppn": 4, "bytes": 8 * k, "count": 50}
                   for k in range(1, 40))]
        path = self.write("workload.json", json.dumps({"format": "colltune-workload", "version": 1, "run_us": 1e6,
                                                       "calls": calls}))
        selector = self.cluster().calibrate("--workload", path)["selector"]
        bcast, = (row for row in selector["collectives"] if row["collective"] == "bcast")
        self.assertIn(100_000_000, [call["bytes"] for call in bcast["races"]])
        gain = selector["application"]
        self.assertGreater(gain["gain"], 1.1)
        headline = json.loads((self.site.dir / "result.json").read_text())["headline"]
        self.assertAlmostEqual(headline["selector_saved_s"], gain["default_s"] - gain["tuned_s"], delta=1e-5)
        self.assertAlmostEqual(headline["selector_saved_share"], headline["selector_saved_s"], delta=1e-5)
