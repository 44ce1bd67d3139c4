"""Open MPI 5, where han comes before tuned."""
import itertools
import shlex
import unittest

from battery import Battery
from harness import COLLTUNE, HAS_HOSTS, MPIRUN, NETLAB, PROGRAMS, Case, context, installed_mpi, rows_of, run

HOSTS = (NETLAB, "-n", 3, "-s", 2, "-r", "10gbit", "--")
SIZES = [8 * 4 ** k for k in range(7)]
# What han gets wrong with no tuning.
HAN_FAILS = {"allgather": ["types-by-side", "types-by-both"], "gather": ["types-by-side", "types-by-both"],
             "reduce": ["columns", "negative-stride", "offset"], "allreduce": ["negative-stride", "offset"],
             "scatter": [], "bcast": []}


@unittest.skipUnless(HAS_HOSTS and installed_mpi() >= "openmpi-5", "needs Open MPI 5, root and iproute2")
class Han(Case):
    def tuned(self, *words):
        """Runs a program by the very line that colltune gives."""
        line = shlex.split(self.site.json("tune")["library"]["switch_on"])
        return run(*HOSTS, *line, *context(6), *words)

    def traced(self, *calls):
        out = self.tuned("-x", f"LD_PRELOAD={PROGRAMS}/libtracer.so", PROGRAMS / "caller", *calls).stdout
        return [part.split("end\n")[0] for part in out.split("begin\n")[1:]]

    def timed(self):
        """Each algorithm, and whether han had a say on the layout."""
        return {(row["algorithm"], row["nodes"] > "1" and row["ppn"] > "1") for row in self.site.export()}

    def rig_anew(self, winners):
        self.site.forget_timings()
        self.rig((collective, name, nodes, 2, size, us * (1 + size / 4096))
                 for (collective, (winner, least)), nodes, size in itertools.product(winners.items(), (2, 3), SIZES)
                 for name, us in (("default", 100), (winner, 10 if size >= least else 300)))

    def test_simple_algorithms_are_not_offered_where_their_variable_is_read_only(self):
        done = run(*HOSTS, COLLTUNE, "bench", "--dir", self.site.dir, "allreduce", "--algorithm", "all", "--csv",
                   "--bytes", 64, "--max-repeats", 6, "--", MPIRUN,
                   *context(6, "-x", f"LD_PRELOAD={PROGRAMS}/libread_only.so",
                            "-x", "READ_ONLY=coll_han_use_allreduce_algorithm"))
        timed = {row["algorithm"] for row in rows_of(done.stdout)}
        self.assertEqual(timed & {"han_simple", "han_bypassed"}, {"han_bypassed"})

    def test_each_call_goes_where_the_table_says_and_stays_right(self):
        run(*HOSTS, COLLTUNE, "calibrate", "--dir", self.site.dir, "--budget", "10s", "--collectives", "allreduce",
            "--max-bytes", "4K", "--", MPIRUN, *context(6))
        self.assertNotIn(("han_simple", False), self.timed())
        # Which algorithms a search gets to in its budget depends on the machine.
        run(*HOSTS, COLLTUNE, "bench", "--dir", self.site.dir, "allreduce", "--algorithm", "all", "--bytes", 64,
            "--max-repeats", 6, "--", MPIRUN, *context(6))
        self.assertLessEqual({("han_simple", True), ("han_bypassed", True)}, self.timed())

        self.rig_anew({"bcast": ("chain", 2048), "allreduce": ("han_simple", 2048)})
        self.assertEqual([self.site.choice("bcast", 3, 2, size) for size in (512, 8192)], ["default", "chain"])
        self.assertEqual(["bcast_intra_chain" in names for names in self.traced("bcast:6:512", "bcast:6:8192")],
                         [False, True])
        log = self.tuned("--mca", "coll_han_verbose", 30, PROGRAMS / "caller", "allreduce:6:512",
                         "allreduce:6:8192").stderr
        self.assertRegex(log, "allreduce size:8192 algorithm:2 simple")
        self.assertRegex(log, "allreduce size:512 algorithm:0")
        verified = run(*HOSTS, COLLTUNE, "verify", "--dir", self.site.dir, "--budget", "5s", "--", MPIRUN, *context(6),
                       status=None)
        self.assertNotIn("holds no tuning files", verified.stderr)

        for winner in "han_simple", "han_bypassed":
            self.rig_anew({**{name: (winner, 0) for name in ("bcast", "reduce", "allreduce")},
                           **{name: ("han_bypassed", 0) for name in ("gather", "scatter", "allgather", "barrier")}})
            for mapping in "slot", "node":
                with self.subTest(winner=winner, mapping=mapping):
                    self.assertEqual(self.site.choice("reduce", 3, 2, 64), winner)
                    self.tuned("--map-by", mapping, PROGRAMS / "awkward")
                    with Battery([*HOSTS, MPIRUN, "--map-by", mapping, *context(6)], "tuned", self.site.dir) as battery:
                        self.assertEqual(battery.failures_beyond_default(HAN_FAILS, default_fails=HAN_FAILS), {})
