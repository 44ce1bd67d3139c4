"""colltune profile, on real programs."""
import json
import os
import shutil
import signal
import subprocess
import unittest.mock

from harness import COLLTUNE, HAS_HOSTS, NETLAB, PROGRAMS, SANITIZED, SOURCE, Case, installed_mpi, mpirun, run

ASSUMPTIONS = "commutative-ops", "matching-types", "same-types", "full-arguments"


class ProfileCase(Case):
    def workload(self, name="workload.json"):
        return json.loads((self.site.dir / name).read_text())

    def counts(self):
        return {(call["collective"], call["nodes"], call["ppn"], call["bytes"]): call["count"]
                for call in self.workload()["calls"]}

    def habits(self, *names):
        return self.site.json("profile", "--", *mpirun(4), PROGRAMS / "habits", *names)


class Recording(ProfileCase):
    def test_each_call_counts_once_at_its_size_and_layout(self):
        names = ("allgather allgatherv allreduce alltoall alltoallv bcast exscan gather reduce reduce_scatter "
                 "reduce_scatter_block scan scatter gatherv scatterv").split()
        names += ["i" + name for name in names]
        done = self.site.run("profile", "--", *mpirun(4), PROGRAMS / "caller", *(f"{name}:3:1200" for name in names),
                             "barrier:4:0", "bcast:2:44", "bcast:2:44", "bcast:1:8")
        self.assertEqual(self.counts(), {**{(name, 1, 3, 1200): 1 for name in names},
                                         ("barrier", 1, 4, 0): 1, ("bcast", 1, 2, 44): 2})
        self.assertRegex(done.stdout, r"(?s)^begin\n.*\n  bcast +3 .*full-arguments +met\n")
        self.assertEqual([path.name for path in self.site.dir.iterdir()], ["workload.json"])

    def test_uneven_blocks_go_by_their_mean_and_waiting_counts(self):
        summary = self.habits("uneven", "latecomer")
        self.assertEqual(self.counts(), {("allgatherv", 1, 4, 10): 1, ("reduce_scatter", 1, 4, 40): 1,
                                         ("gatherv", 1, 4, 10): 1, ("barrier", 1, 4, 0): 1})
        # Three of the four ranks wait for 0.2 s.
        self.assertGreater(summary["collective_us"], 100000)
        self.assertLess(summary["collective_us"], summary["run_us"] - 45000)
        self.assertAlmostEqual(sum(call["time_us"] for call in self.workload()["calls"]), summary["collective_us"],
                               delta=1)

    def test_many_sizes_give_a_small_file_and_lose_no_call(self):
        self.assertLess(self.habits("many_sizes")["size_error"], 0.02)
        counts = self.counts()
        self.assertEqual(counts.pop(("allreduce", 1, 4, 4004)), 1)
        self.assertEqual(sum(counts.values()), 20000)
        self.assertLess(len(counts), 1000)

    def test_the_jobs_of_a_script_add_up(self):
        script = self.write("job.sh", f'for i in 1 2; do "$@" "{PROGRAMS}/caller" bcast:2:8; done\n')
        self.site.run("profile", "--", "sh", script, *mpirun(2))
        self.assertEqual(self.counts(), {("bcast", 1, 2, 8): 2})

    @unittest.skipUnless(HAS_HOSTS, "needs root and iproute2")
    def test_layouts_follow_the_hosts(self):
        run(NETLAB, "-n", 3, "-s", 2, "--", COLLTUNE, "profile", "--dir", self.site.dir, "--",
            *mpirun(6, "--map-by", "node"), PROGRAMS / "caller", "allreduce:3:800", "allreduce:6:800")
        self.assertEqual(self.counts(), {("allreduce", 3, 1, 800): 1, ("allreduce", 3, 2, 800): 1})

    @unittest.skipUnless(shutil.which("gfortran") and not SANITIZED, "needs gfortran")
    def test_fortran(self):
        for binding in "MPIF_H", "MPI", "MPI_F08":
            with self.subTest(binding):
                run("mpifort", f"-DWITH_{binding}", "-fallow-argument-mismatch", "-w",
                    SOURCE / "tests/programs/collectives.F90", "-o", self.scratch / "fortran")
                summary = self.site.json("profile", "--", *mpirun(3), self.scratch / "fortran")
                self.assertEqual([row["count"] for row in summary["collectives"]], [1] * 16)
                self.assertEqual(summary["assumptions"], dict(zip(ASSUMPTIONS, ("met", "met", "met", "not met"))))


class Assumptions(ProfileCase):
    def test_met_is_said_only_where_it_is_known(self):
        for habit, verdicts in [("careful", ("met", "met", "met", "met")),
                                ("farewell", ("met", "met", "met", "met")),
                                ("ordered", ("not met", "met", "met", "met")),
                                ("offset_reduction", ("not met", "met", "met", "met")),
                                ("mixed_types", ("met", "not met", "met", "met")),
                                ("two_sides", ("met", "not met", "not met", "met")),
                                ("backward", ("met", "met", "not met", "met")),
                                ("null_arguments", ("met", "met", "met", "not met")),
                                ("stale_arguments", ("met", "met", "met", "unknown")),
                                ("two_groups", ("met", "unknown", "unknown", "unknown"))]:
            with self.subTest(habit):
                self.habits(habit, "careful")
                self.assertEqual(self.workload()["assumptions"], dict(zip(ASSUMPTIONS, verdicts)))


class WithTheSelector(ProfileCase):
    def write_table(self, mpi):
        rule = {"from_bytes": 0, "algorithm": "colltune.pipeline", "basis": "measured"}
        (self.site.dir / "table.json").write_text(json.dumps({
            "format": "colltune-table", "version": 1, "mpi": mpi, "assumptions": [], "library": {},
            "selector": {"bcast": {"blocks": [{"from_ppn": 1, "from_ranks": 1, "rules": [rule]}], "predictions": []}}}))

    def test_a_run_is_compared_with_one_without(self):
        job = ["--", *mpirun(3), PROGRAMS / "caller", "bcast:3:64"]
        self.assertIn("needs the table", self.site.run("profile", "--selector", *job, status=1).stderr)
        plain = self.site.json("profile", *job)
        self.write_table(installed_mpi())
        done = self.site.run("profile", "--json", "--selector", "--summary", "--compare",
                             self.site.dir / "workload.json", *job)
        self.assertRegex(done.stderr, r"bcast +colltune.pipeline +1 calls")
        self.assertAlmostEqual(json.loads(done.stdout)["collectives"][0]["before_us"] /
                               plain["collectives"][0]["time_us"], 1, places=2)
        self.assertEqual((self.workload()["selector"], self.workload("workload-selector.json")["selector"]),
                         (False, True))
        self.write_table("othermpi-1.0")
        self.assertIn("stood aside", self.site.run("profile", "--selector", *job).stderr)
        self.assertFalse(self.workload("workload-selector.json")["selector"])


class Failures(ProfileCase):
    def setUp(self):
        super().setUp()
        # With no launcher, the library is preloaded into programs that lack the sanitizer.
        patch = unittest.mock.patch.dict(os.environ, ASAN_OPTIONS="detect_leaks=0:verify_asan_link_order=0")
        patch.start()
        self.addCleanup(patch.stop)

    def test_a_failed_run_leaves_the_old_file(self):
        self.site.dir.mkdir()
        (self.site.dir / "workload.json").write_text("old")
        for job, cause in [(["sh", "-c", "exit 7"], "status 7"), (["true"], "must call MPI_Init"),
                           (["no-such-launcher"], "cannot run")]:
            self.assertIn(cause, self.site.run("profile", "--", *job, status=1).stderr)
        self.assertEqual({path.name: path.read_text() for path in self.site.dir.iterdir()}, {"workload.json": "old"})

    def test_misuse_is_found_before_the_job_starts(self):
        job = ["--", "touch", self.scratch / "ran"]
        self.site.run("profile", status=2)
        self.site.run("profile", "--output", self.scratch, *job, status=2)
        self.site.run("profile", "--output", self.write("file", "") / "workload.json", *job, status=1)
        self.site.run("profile", "--compare", self.write("table.json", "{}"), *job, status=1)
        self.assertFalse((self.scratch / "ran").exists())

    def test_a_signal_reaches_the_job(self):
        with subprocess.Popen([COLLTUNE, "profile", "--dir", self.site.dir, "--", "sh", "-c", "echo; exec sleep 20"],
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as colltune:
            colltune.stdout.readline()
            colltune.send_signal(signal.SIGTERM)
            self.assertIn("signal 15", colltune.communicate(timeout=10)[1])
        self.assertEqual(list(self.site.dir.iterdir()), [])

    def test_hydra_gets_its_own_options_once(self):
        hydra = self.write("mpiexec.hydra", '#!/bin/sh\necho "$@"\n')
        hydra.chmod(0o755)
        self.assertRegex(self.site.run("run", "--", hydra, "a", ":", "b").stdout,
                         r"^-genv COLLTUNE_TABLE .*table.json -genv LD_PRELOAD \S*libcolltune_mpi.* a : b$")
        self.site.run("run", "--", hydra, "-genv", "LD_PRELOAD", "other.so", "a", status=2)
