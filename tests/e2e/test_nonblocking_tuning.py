"""Timing, testing and deciding Open MPI's non-blocking collectives."""
import contextlib
import json
import sqlite3

from battery import Battery
from harness import Case, Site, mpirun, rows_of

TUNABLE = {"iallgather", "iallreduce", "ibcast", "iexscan", "ireduce", "iscan"}


class Probing(Case):
    def test_every_algorithm_passes_the_battery_as_the_selector_runs_it(self):
        with Battery(mpirun(5), "search") as battery:
            choices = [choice for choice in battery.algorithms if choice[0].startswith("i")]
            self.assertGreaterEqual(len(choices), 17)
            # The last cases are long enough to be cut into segments.
            self.assertEqual({choice: failed for choice in choices if (failed := battery.failures(*choice, cases=47))},
                             {})

    def test_each_round_is_timed_again_with_computation(self):
        with Battery(mpirun(2), "search") as battery:
            heard, _ = battery.ask("pair iallreduce 65536 8 0 5 1 default 0 0 0 ring 0 0 0")
        times = {(kind, *map(int, rest[:2])): float(rest[2]) for kind, *rest in heard
                 if kind in ("round", "overlapped")}
        for choice, turn in [(choice, turn) for choice in range(2) for turn in range(5)]:
            self.assertGreater(times["overlapped", choice, turn], times["round", 0, turn])


class Commands(Case):
    SMALL = "--max-bytes", "16", "--max-repeats", "6", "--budget", "1m", "--", *mpirun(2)

    def stored(self, table):
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            return set(store.execute(f"SELECT collective, algorithm FROM {table}"))

    def planned(self, *words):
        plan = self.site.json("calibrate", "--dry-run", *words, *self.SMALL)
        return {row["collective"] for row in plan["collectives"]}

    def test_they_are_calibrated_when_named_or_in_the_workload(self):
        self.assertFalse(self.planned() & TUNABLE)
        self.assertEqual(self.planned("--collectives", "nonblocking"), TUNABLE)
        workload = self.write("workload.json", json.dumps({"format": "colltune-workload", "version": 1, "calls": [
            {"collective": name, "nodes": 1, "ppn": 2, "bytes": 8, "count": 9} for name in ("ibcast", "ibarrier")]}))
        self.assertEqual(self.planned("--workload", workload), {"ibcast"})

    def test_a_calibration_times_and_tests_the_algorithms(self):
        done = self.site.run("calibrate", "--collectives", "MPI_Iscan,ialltoall", *self.SMALL)
        self.assertIn("no choice of algorithm for ialltoall", done.stderr)
        algorithms = {("iscan", "linear"), ("iscan", "recursive_doubling")}
        self.assertEqual(self.stored("measurements"), {*algorithms, ("iscan", "default")})
        self.assertEqual(self.stored("conformance"), algorithms)
        self.site.run("verify", "--budget", "1m", "--", *mpirun(2), status=None)
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            tried = {name for name, in store.execute("SELECT collective FROM campaigns")}
        self.assertEqual((tried & TUNABLE, "bcast" in tried), ({"iscan"}, False))

    def test_bench_times_each_algorithm(self):
        rows = rows_of(self.site.run("bench", "ibcast", "--algorithm", "all", "--bytes", 64, "--max-repeats", 6,
                                     "--csv", "--", *mpirun(2)).stdout)
        self.assertEqual({row["algorithm"] for row in rows}, {"default", "linear", "binomial", "chain", "knomial"})

    def test_imported_timings_give_rules_for_the_selector_alone(self):
        self.rig(("iallreduce", name, 8, 1, size, time) for size in (64, 512, 4096)
                 for name, time in [("default", size), ("ring", size / 4)])
        call = "iallreduce", 8, 1, 512
        self.assertEqual([self.site.select([call], "--target", target)[0]["algorithm"]
                          for target in ("library", "selector")],
                         ["default", "ring"])
        self.assertRegex(self.site.run("explain", "iallreduce", "--target", "selector", "--nodes", 8, "--ppn", 1,
                                       "--bytes", 512).stdout, "ring .* chosen")
        self.assertNotIn("iallreduce", (self.site.dir / "openmpi.rules").read_text())
        other = Site(self.scratch / "other")
        other.run("import", "-", text=self.site.run("export").stdout)
        self.assertEqual(other.export(), self.site.export())

    def test_a_faster_choice_that_loses_overlap_is_left_out_and_explained(self):
        self.rig(("ibcast", name, 8, 1, size, time) for size in (64, 512, 4096)
                 for name, time in [("default", size), ("chain", size / 2)])
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            store.executemany("INSERT INTO proofs (collective, nodes, ppn, bytes, algorithm, segment, fanout, radix,"
                              " launch, default_s, tuned_s, default_overlapped_s, tuned_overlapped_s, run)"
                              " VALUES ('ibcast', 8, 1, 512, 'chain', 0, 0, 0, 1, 4e-4, 2e-4, 5e-4, 6e-4, 1)", [()] * 9)
        self.site.run("tune")
        said = self.site.run("explain", "ibcast", "--target", "selector", "--nodes", 8, "--ppn", 1, "--bytes", 512)
        self.assertRegex(said.stdout, "(?s)gets default.*but loses overlap.*chain .* loses overlap")
