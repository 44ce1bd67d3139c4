"""libcolltune_mpi inside real programs."""
import os
import pathlib
import re
import shutil
import unittest

from harness import (AWKWARD, CACHE, COLLTUNE, HAS_HOSTS, MPICH, MPIRUN, NETLAB, PML, PROGRAMS, SANITIZED, SOURCE,
                     THOROUGH, context, mpirun, run)
from selector import LIBRARY, SelectorCase, block, own_algorithms, rule, summary_of

DEBIANS_OPEN_MPI = not MPICH and MPIRUN.startswith("/usr/bin/")
PYTHON = "/usr/bin/python3"


class OwnAlgorithms(SelectorCase):
    def assert_all_right(self, out, sizes):
        self.assertEqual(out.splitlines(), [f"done with {ranks} ranks" for ranks in sizes])

    def test_each_agrees_with_the_mpi_on_1_to_17_ranks(self):
        jobs = [(17, 1, 8)] if THOROUGH else [(6, 1, 5), (17, 17, 1)]
        for seed, nodes in enumerate([{}, {"PRETEND_NODES": "2"}, {"PRETEND_NODES": "4"}]):
            for ranks, least, trials in jobs[:1 if seed == 1 else None]:
                with self.subTest(nodes, ranks=ranks):
                    done = run(*mpirun(ranks), PROGRAMS / "own_algorithms", seed, trials, least, env=nodes, timeout=900)
                    self.assert_all_right(done.stdout, range(least, ranks + 1))

    @unittest.skipUnless("HWLOC_FOUND:INTERNAL=1" in CACHE and {0, 1} <= os.sched_getaffinity(0),
                         "needs hwloc, and the first two processors")
    def test_ranks_are_seated_by_the_socket_and_the_cache_that_they_are_bound_to(self):
        for topology, seats in [("pack:2 l3:1 pu:1", "1.1 2.2 1.1 0.0"), ("pack:1 l3:2 pu:1", "1.1 1.2 1.1 1.0")]:
            self.assertEqual(run(*mpirun(4), PROGRAMS / "seats", topology).stdout.split(), seats.split())

    @unittest.skipUnless((PROGRAMS / "own_algorithms_smpi").exists() and DEBIANS_OPEN_MPI and not SANITIZED,
                         "needs SimGrid, and is the same for every MPI")
    def test_each_agrees_with_the_simulator_on_many_ranks(self):
        # The simulator's cleverer algorithms go wrong when ranks use different types, and its own allgather is slow.
        plain = [f"--cfg=smpi/{name}" for name in (
            "allgather:GB", "allreduce:redbcast", "alltoall:ring", "bcast:flattree", "gather:ompi_basic_linear",
            "reduce:ompi_basic_linear", "scatter:ompi_basic_linear")]
        # No send is buffered, so an algorithm that counts on it hangs.
        plain += ["--cfg=smpi/send-is-detached-thresh:0", "--cfg=surf/precision:1e-4"]
        for ranks, least in [(17, 15), (33, 32), (64, 64), (130, 130)] if THOROUGH else [(33, 33), (66, 66)]:
            self.write("hosts", "".join(f"n{rank * rank % 23}\n" for rank in range(ranks)))
            done = run("smpirun", "-np", ranks, "-platform", SOURCE / "configs/fat-tree.xml", "-hostfile", "hosts",
                       "--cfg=smpi/simulate-computation:no", "--log=root.thres:error", *plain,
                       PROGRAMS / "own_algorithms_smpi", ranks, 1 + THOROUGH, least,
                       cwd=self.scratch, timeout=400)
            self.assert_all_right(done.stdout, range(least, ranks + 1))

    def test_only_a_first_call_allocates(self):
        counts = [line.split() for line in run(*mpirun(5), PROGRAMS / "steady").stdout.splitlines()]
        self.assertEqual([(int(first) > 0, int(later)) for first, later in counts], [(True, 0)] * 5)


class Semantics(SelectorCase):
    def test_awkward_calls_stay_right(self):
        self.force_own()
        # Its reductions do not commute, so of those only recursive doubling is colltune's.
        self.assert_served(self.with_selector(*mpirun(6), *AWKWARD), "allgather", "allreduce", "alltoall",
                           "barrier", "bcast", "gather", "scatter")

    def test_threads_errors_communicators_and_addresses(self):
        for turn, kind in enumerate(["errors", "threads", "communicators", "addresses", "crowds", "fortran-types"]):
            with self.subTest(kind):
                self.force_own(turn, skipped="shared" if kind == "addresses" else "")
                if kind == "errors":
                    self.write_table({"bcast": [block(rule("colltune.binomial"))],
                                      "allreduce": [block(rule("colltune.ring"))]})
                self.assert_served(self.with_selector(*mpirun(4), PROGRAMS / "demanding", kind), "allreduce")

    def demand(self, *kinds, **how):
        self.force_own()
        return self.with_selector(*mpirun(5), PROGRAMS / "demanding", *kinds, timeout=60, **how)

    def test_buffers_that_are_constant_absent_or_backwards(self):
        served = set()
        for turn in range(0, len(own_algorithms()["bcast"]), 10):
            self.force_own(turn)
            served |= set(summary_of(self.with_selector(*mpirun(5), PROGRAMS / "demanding", "constants")))
        self.assertEqual({("bcast", name) for name in own_algorithms()["bcast"]}, served)
        self.assert_served(self.demand("empty-types"), "gatherv", "scatterv")
        # Those in shared memory would pass these calls on to the MPI, which fails them.
        self.force_own(skipped="shared")
        self.assert_served(self.with_selector(*mpirun(5), PROGRAMS / "demanding", "backwards"), "allreduce", "reduce")

    def test_a_first_call_beside_the_making_of_a_communicator(self):
        # Open MPI has no sessions over UCX.
        done = self.demand("pending-copy", "threaded-copy", *(["sessions"] if PML == "ob1" else []))
        self.assertNotIn(("allreduce", "default"), summary_of(done))
        self.assert_served(done, "allreduce")

    def test_calls_from_callbacks_that_clean_up(self):
        done = self.demand("farewells", "last-words")
        self.assertNotIn(("allreduce", "default"), summary_of(done))
        self.assert_served(done, "allreduce")

    @unittest.skipIf(MPICH and MPIRUN.startswith("/usr/bin/"), "Debian's MPICH cannot spawn")
    def test_a_communicator_with_another_job_goes_to_the_mpi(self):
        done = self.demand("spawn", env={"OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"})
        self.assertIn(("allreduce", "default"), summary_of(done))
        self.assert_served(done, "allreduce")

    def test_a_buffer_over_2_gib_goes_to_the_mpi(self):
        self.force_own()
        done = self.with_selector(*mpirun(2), PROGRAMS / "demanding", "huge")
        self.assertEqual(summary_of(done), {("bcast", "default"): 1})

    def test_a_choice_follows_the_size_and_the_rank_count(self):
        self.write_table({"bcast": [block(rule("default")),
                                    block(rule("colltune.binomial"), rule("colltune.pipeline", 4096), ranks=3)]})
        done = self.with_selector(*mpirun(4), PROGRAMS / "caller", "bcast:2:8192", "bcast:3:4092", "bcast:3:4096",
                                  "bcast:4:8192", "reduce:4:8")
        self.assertEqual(summary_of(done), {("bcast", "default"): 1, ("bcast", "colltune.binomial"): 1,
                                            ("bcast", "colltune.pipeline"): 2, ("reduce", "default"): 1})

    @unittest.skipUnless(HAS_HOSTS or MPICH, "needs root and iproute2")
    def test_a_choice_follows_each_communicators_placement(self):
        self.write_table({"allreduce": [block(rule("colltune.ring")), block(rule("colltune.node_ring"), ppn=2)]})
        nodes = ["env", "MPIR_CVAR_NUM_CLIQUES=3"] if MPICH else [NETLAB, "-n", 3, "-s", 2, "--"]
        done = run(*nodes, COLLTUNE, "run", "--dir", self.site.dir, "--summary", "--",
                   *mpirun(5, *([] if MPICH else ["--map-by", "node"])),
                   PROGRAMS / "caller", "allreduce:3:800", "allreduce:5:800")
        self.assertEqual(summary_of(done), {("allreduce", "colltune.ring"): 1, ("allreduce", "colltune.node_ring"): 1})

    def test_each_program_of_a_job_gets_the_selector(self):
        self.force_own()
        program = [PROGRAMS / "caller", "allreduce:3:800"]
        second = context(2)
        self.assert_served(self.with_selector(*mpirun(1), *program, ":", *second, *program), "allreduce")
        self.with_selector(*mpirun(2), "sh", "-c", "exit 7", status=7)


class FallingBack(SelectorCase):
    def assert_falls_back(self, reason, first, others=None, preload=LIBRARY):
        def part(ranks, table):
            return [*context(ranks, "-x", f"LD_PRELOAD={preload}", "-x", "COLLTUNE_SUMMARY=1",
                             *(["-x", f"COLLTUNE_TABLE={table}"] if table else [])), PROGRAMS / "caller", "bcast:3:64"]
        done = run(*mpirun(1)[:1 if MPICH else 2], *part(1, first), ":", *part(2, others or first))
        lines = [line for line in done.stderr.splitlines() if line.startswith("colltune:")]
        self.assertEqual(len(lines), 1, done.stderr)
        self.assertIn(reason, lines[0])

    def test_the_job_runs_and_one_line_says_why(self):
        def table(name, algorithm, **more):
            return self.write_table({"bcast": [block(rule(algorithm))]}, name, **more)
        good = table("good.json", "colltune.binomial")
        self.assert_falls_back("COLLTUNE_TABLE is not set", None)
        self.assert_falls_back("No such file", good, self.scratch / "absent.json")
        self.assert_falls_back("not valid JSON", self.write("torn.json", good.read_text()[:90]))
        self.assert_falls_back("is for mpich-3.2", table("other.json", "colltune.binomial", mpi="mpich-3.2"))
        self.assert_falls_back("cannot run", table("newer.json", "colltune.teleport"))
        self.assert_falls_back("different tables", good, table("changed.json", "colltune.pipeline"))


@unittest.skipIf(SANITIZED, "these programs are not built with the sanitizer")
class OtherPrograms(SelectorCase):
    def both_ways(self, command, read, *collectives):
        """What `read` makes of a run without the selector, and of one with own algorithms only."""
        self.force_own()
        plain = read(run(*command, cwd=self.scratch))
        done = self.with_selector(*command, cwd=self.scratch)
        self.assert_served(done, *collectives)
        return plain, read(done)

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_fortran(self):
        self.force_own()
        # Modules can be read only by the compiler that made them.
        for binding in ("MPIF_H", "MPI", "MPI_F08") if MPIRUN.startswith("/usr/bin/") else ("MPIF_H",):
            with self.subTest(binding):
                run(MPIRUN.replace("mpirun", "mpifort"), f"-DWITH_{binding}", "-fallow-argument-mismatch", "-w",
                    f"-Wl,-rpath,{pathlib.Path(MPIRUN).parents[1]}/lib",
                    SOURCE / "tests/programs/collectives.F90", "-o", self.scratch / "fortran")
                self.assert_served(self.with_selector(*mpirun(5), self.scratch / "fortran"), *own_algorithms())

    @unittest.skipUnless(DEBIANS_OPEN_MPI and os.path.exists(PYTHON)
                         and run(PYTHON, "-c", "import mpi4py", status=None).returncode == 0,
                         "needs mpi4py")
    def test_mpi4py(self):
        plain, tuned = self.both_ways([*mpirun(5), PYTHON, SOURCE / "tests/programs/with_mpi4py.py"],
                                      lambda done: done.stdout, "bcast", "allreduce", "alltoall", "allgather")
        self.assertRegex(plain, "^[0-9a-f]{64}$")
        self.assertEqual(tuned, plain)

    @unittest.skipUnless(DEBIANS_OPEN_MPI and shutil.which("hpcc"), "needs hpcc")
    def test_hpcc(self):
        def read(_):
            report = self.scratch / "hpccoutf.txt"
            values = dict(re.findall(r"^(\w+)=(\S+)$", report.read_text(), re.M))
            report.unlink()
            return {name: values[name] for name in ("Success", "HPL_RnormI", "HPL_XnormI", "PTRANS_residual",
                                                    "MPIFFT_maxErr", "MPIRandomAccess_Errors")}
        # Where its input cannot be read, hpcc sizes its problems from this file.
        self.write("hpccmemf.txt", "Total=8\n")
        self.write("hpccinf.txt", "")
        plain, tuned = self.both_ways([*mpirun(4), "hpcc"], read, "bcast", "allreduce", "alltoall", "reduce")
        self.assertEqual((tuned, plain["Success"]), (plain, "1"))

    @unittest.skipUnless(DEBIANS_OPEN_MPI and shutil.which("lmp"), "needs LAMMPS")
    def test_lammps(self):
        def read(done):
            table = done.stdout.split("\nStep ")[1].split("\nLoop time")[0]
            return [[float(value) for value in line.split()] for line in table.splitlines()[1:]]
        melt = pathlib.Path("/usr/share/lammps/examples/melt/in.melt")
        if not melt.exists():
            self.skipTest("needs LAMMPS's examples")
        plain, tuned = self.both_ways([*mpirun(6), "lmp", "-in", melt], read, "bcast", "allreduce", "barrier")
        self.assertEqual((len(plain), tuned), (6, plain))
