"""Open MPI's non-blocking and persistent collectives, whose algorithm the selector picks for each call."""
import os
import pathlib
import shutil
import unittest

from harness import MPIRUN, PROGRAMS, SANITIZED, SOURCE, installed_mpi, mpirun, run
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
