"""How colltune profile splits the time of runs whose split is known."""
import json
import os
import pathlib
import shutil
import unittest

from harness import (COLLTUNE, HAS_HOSTS, MPICH, MPIRUN, NETLAB, PROGRAMS, SANITIZED, SOURCE, Case, mpirun, run)

PACED = PROGRAMS / "paced"
PYTHON = "/usr/bin/python3"
HAS_MPI4PY = (MPIRUN.startswith("/usr/bin/") and not MPICH and not SANITIZED and os.path.exists(PYTHON)
              and run(PYTHON, "-c", "import mpi4py", status=None).returncode == 0)


class SplitCase(Case):
    """The programs sleep, and a busy machine can only add to that. So the parts are held to lower bounds,
    at 60% of their true times; test_arrivals has the exact ones."""

    def assert_split(self, summary, **true_us):
        self.assertEqual(sum(summary["split"].values()), summary["run_us"])
        for part, time_us in true_us.items():
            self.assertGreater(summary["split"][part + "_us"], 0.6 * time_us, summary["split"])

    def split_of(self, *program):
        return self.site.json("profile", "--", *mpirun(2), *program)

    def counts(self, summary):
        return {row["collective"]: row["count"] for row in summary["collectives"]}


class KnownAnswers(SplitCase):
    def test_a_late_rank_is_waited_for_and_no_tuning_helps(self):
        for name, counts in [("straggler", {"allreduce": 4}), ("late_at_the_end", {}), ("late_threads", {"barrier": 8}),
                             ("late_for_a_request", {"iallreduce": 4}),
                             ("late_for_a_persistent_request", {"iallreduce": 4})]:
            with self.subTest(name):
                summary = self.split_of(PACED, name)
                self.assert_split(summary, computation=100000, waiting=100000)
                self.assertLess(summary["most_saved_us"], summary["run_us"] - 150000)
                self.assertEqual(self.counts(summary), counts)

    def test_a_wait_for_a_message_is_point_to_point(self):
        self.assert_split(self.split_of(PACED, "late_sender"), computation=100000, point_to_point=100000)

    def test_a_loop_of_collectives_could_all_be_saved(self):
        summary = self.split_of(PACED, "requests")
        self.assert_split(summary, collectives=200000)
        self.assertGreater(summary["most_saved_us"], 0.6 * 200000)
        self.assertLessEqual(summary["most_saved_us"], summary["run_us"])
        written = json.loads((self.site.dir / "workload.json").read_text())
        self.assertEqual((written["split"], written["most_saved_us"]), (summary["split"], summary["most_saved_us"]))
        self.assertEqual([(call["collective"], call["bytes"]) for call in written["calls"]], [("iallreduce", 1 << 18)])

    def test_a_ping_pong_beside_a_released_workload(self):
        shown = self.site.run("profile", "--compare", SOURCE / "tests/data/released/90f6b8d/workload.json", "--",
                              *mpirun(2), PACED, "ping_pong").stdout
        self.assertRegex(shown, r"Before, it took 147 ms(.*\n)+  computation .*\n  point-to-point .*\n"
                                r"  collectives .*\n  waiting for late ranks .*\n\nTuning could save at most 0 ")
        self.assert_split(json.loads((self.site.dir / "workload.json").read_text()), point_to_point=200000)

    @unittest.skipUnless(HAS_HOSTS and not MPICH and run("unshare", "--time", "true", status=None).returncode == 0,
                         "needs root, iproute2 and time namespaces")
    def test_hosts_whose_clocks_are_hours_apart(self):
        skewed = ["sh", "-c", 'exec unshare --time --monotonic "${OMPI_COMM_WORLD_RANK}0000" "$@"', "-"]
        done = run(NETLAB, "-n", 2, "-s", 2, "--", COLLTUNE, "profile", "--json", "--dir", self.site.dir, "--",
                   *mpirun(4), *skewed, PACED, "late_in_a_grid")
        self.assert_split(json.loads(done.stdout), computation=50000, waiting=150000)


class Languages(SplitCase):
    def assert_both_waits(self, summary, sums):
        self.assert_split(summary, computation=100000, point_to_point=50000, waiting=50000)
        self.assertEqual(self.counts(summary), {"iallreduce": sums})

    @unittest.skipUnless(shutil.which("gfortran") and MPIRUN.startswith("/usr/bin/") and not SANITIZED,
                         "needs the gfortran that made the MPI's modules")
    def test_fortran(self):
        for binding in "MPI", "MPI_F08":
            with self.subTest(binding):
                run(MPIRUN.replace("mpirun", "mpifort"), f"-DWITH_{binding}", "-fallow-argument-mismatch", "-w",
                    f"-Wl,-rpath,{pathlib.Path(MPIRUN).parents[1]}/lib", SOURCE / "tests/programs/paced.F90",
                    "-o", self.scratch / "fortran")
                self.assert_both_waits(self.split_of(self.scratch / "fortran"), 2)

    @unittest.skipUnless(HAS_MPI4PY, "needs mpi4py")
    def test_mpi4py(self):
        self.assert_both_waits(self.split_of(PYTHON, SOURCE / "tests/programs/paced.py"), 1)
