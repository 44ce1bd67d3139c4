"""Open MPI's non-blocking and persistent collectives, whose algorithm the selector picks for each call."""
import contextlib
import json
import os
import pathlib
import shutil
import sqlite3
import unittest

from battery import Battery
from harness import MPIRUN, PROGRAMS, SANITIZED, SOURCE, Case, Site, installed_mpi, mpirun, rows_of, run
from selector import SelectorCase, block, rule, summary_of

SOURCES = SOURCE / "tests/programs/nonblocking"
STARTED = PROGRAMS / "started"
DEBIANS = MPIRUN.startswith("/usr/bin/") and not SANITIZED
PYTHON = "/usr/bin/python3"
RISKY = {"iallreduce": "ring", "ibcast": "chain", "ireduce": "chain", "iallgather": "recursive_doubling",
         "iscan": "recursive_doubling", "iexscan": "recursive_doubling"}


def rounding_of(done):
    return {(name, int(count)): digest for name, count, digest in map(str.split, done.stdout.splitlines())}


class Steering(SelectorCase):
    def setUp(self):
        super().setUp()
        self.write_table({collective: [block(rule(name))] for collective, name in RISKY.items()})

    def test_from_its_threshold_a_rule_runs_what_open_mpi_runs_when_forced(self):
        self.write_table({collective: [block(rule("default"), rule(name, 2048))] for collective, name in RISKY.items()})
        command = *mpirun(7), STARTED, "rounding"
        plain = rounding_of(run(*command))
        forced = rounding_of(run(*command, env={f"OMPI_MCA_coll_libnbc_{collective}_algorithm": name
                                                for collective, name in RISKY.items()}))
        self.assertEqual(len(plain), 10)
        self.assertFalse([call for call in plain if plain[call] == forced[call]])
        self.assertEqual(rounding_of(self.with_selector(*command)),
                         {(name, count): (forced if count == 2048 and name != "bare" else plain)[name, count]
                          for name, count in plain})

    def test_a_first_call_finds_its_layout_and_waits_for_no_one(self):
        self.write_table({"iallreduce": [block(rule("ring")), block(rule("recursive_doubling"), ranks=5)],
                          "barrier": [block(rule("colltune.dissemination"))]})
        calls = summary_of(self.with_selector(*mpirun(5), STARTED, "first-use", timeout=60))
        self.assertEqual({name: count for (collective, name), count in calls.items() if collective == "iallreduce"},
                         {"default": 1, "ring": 1, "recursive_doubling": 1})

    def test_calls_that_break_a_forced_algorithm_stay_right(self):
        self.assertEqual(summary_of(self.with_selector(*mpirun(5), STARTED, "ordered", "types", timeout=60)),
                         {("iallreduce", "default"): 1, ("ireduce", "default"): 1,
                          ("ibcast", "chain"): 5, ("ibcast", "default"): 1})

    def test_a_job_with_threads_keeps_the_default_and_is_told_once(self):
        done = self.with_selector(*mpirun(2), STARTED, "threads", timeout=60)
        self.assertEqual(summary_of(done), {("iallreduce", "default"): 50})
        self.assertEqual(done.stderr.count("MPI_THREAD_MULTIPLE"), 1)

    @unittest.skipUnless(shutil.which("gfortran") and not SANITIZED, "needs gfortran")
    def test_fortran(self):
        # Modules can be read only by the compiler that made them.
        for binding in ("MPIF_H", "MPI_F08") if DEBIANS else ("MPIF_H",):
            with self.subTest(binding):
                run(MPIRUN.replace("mpirun", "mpifort"), f"-DWITH_{binding}", "-fallow-argument-mismatch", "-w",
                    *(["-DWITH_EXTENSION"] if installed_mpi() < "openmpi-5" else []),
                    f"-Wl,-rpath,{pathlib.Path(MPIRUN).parents[1]}/lib", SOURCES / "started.F90",
                    "-o", self.scratch / "fortran")
                self.assertEqual(summary_of(self.with_selector(*mpirun(4), self.scratch / "fortran")),
                                 {choice: 1 + (choice[0] in ("iallreduce", "ibcast")) for choice in RISKY.items()})

    @unittest.skipUnless(DEBIANS and os.path.exists(PYTHON)
                         and run(PYTHON, "-c", "import mpi4py", status=None).returncode == 0, "needs mpi4py")
    def test_mpi4py(self):
        done = self.with_selector(*mpirun(3), PYTHON, SOURCES / "started.py",
                                  env={"MPI4PY_RC_THREAD_LEVEL": "serialized"})
        self.assertEqual(summary_of(done), {("iallreduce", "ring"): 1, ("ibcast", "chain"): 1})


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
        self.assertFalse(self.planned() & set(RISKY))
        self.assertEqual(self.planned("--collectives", "nonblocking"), set(RISKY))
        workload = self.write("workload.json", json.dumps({"format": "colltune-workload", "version": 1, "calls": [
            {"collective": name, "nodes": 1, "ppn": 2, "bytes": 8, "count": 9} for name in ("ibcast", "ibarrier")]}))
        self.assertEqual(self.planned("--workload", workload), {"ibcast"})

    def test_a_calibration_times_and_tests_the_algorithms(self):
        done = self.site.run("calibrate", "--collectives", "MPI_Iscan,ialltoall", *self.SMALL)
        self.assertIn("no choice of algorithm for ialltoall", done.stderr)
        algorithms = {("iscan", "linear"), ("iscan", "recursive_doubling")}
        self.assertEqual(self.stored("measurements"), {*algorithms, ("iscan", "default")})
        self.assertEqual(self.stored("conformance"), algorithms)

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
