"""The decision trees, as MPICH or MVAPICH itself reads them."""
import collections
import contextlib
import itertools
import json
import pathlib
import shutil
import sqlite3
import tempfile
import unittest

from battery import Battery
from harness import AWKWARD, KIN, PROGRAMS, THOROUGH, Case, Site, installed_mpi, mpirun, run

SIZES = [8 * 4 ** k for k in range(7)]
OWN_NODES = {"MPIR_CVAR_NOLOCAL": "1"}
UNSAFE = {("allgather", "k_brucks"), ("allgatherv", "ring"), ("allgatherv", "recursive_doubling"),
          ("iallgatherv", "sched_ring"), ("iallgatherv", "sched_recursive_doubling"),
          *([("alltoall", "brucks"), ("iallgather", "sched_recursive_doubling")]
            if not "mpich-5" <= installed_mpi() < "mpich-9" else [])}
BY_NODE = "iallreduce", "sched_smp"
# The untuned MPI breaks so many calls of the other non-blocking ones that a battery on files says little.
SOUND_UNTUNED = ("iallreduce", "ibcast", "ireduce", "iscan") if THOROUGH else ("iallreduce",)
# An allreduce that the default is not. For 8 KiB, the first message of each.
RIVAL, RIVAL_BYTES, DEFAULT_BYTES = (("reduce_scatter_allgather", 4096, 8192) if KIN == "mvapich" else
                                     ("recursive_doubling", 8192, 4096))
TWO_NODES = {"MPIR_CVAR_NUM_CLIQUES": "2", "MPIR_CVAR_CLIQUES_BY_BLOCK": "1"}


def settings(site):
    return dict(line.split("=", 1) for line in (site.dir / f"{KIN}.conf").read_text().splitlines()[1:])


def messages(ranks, env, *calls):
    """The sizes that rank 0 sends in each (collective, ranks, bytes)."""
    out = run(*mpirun(ranks), PROGRAMS / "caller", *(":".join(map(str, call)) for call in calls),
              env={"SHOW_MESSAGES": "1", **env}).stdout
    return [list(map(int, part.split("end\n")[0].split()[1::2])) for part in out.split("begin\n")[1:]]


def winning(winners, layouts, sizes=SIZES, least=0):
    for (collective, name), layout, size in itertools.product(winners.items(), layouts, sizes):
        time = 1 + size / 4096
        yield collective, "default", *layout, size, 100 * time
        yield collective, name, *layout, size, (10 if size >= least else 300) * time


@unittest.skipUnless(KIN in ("mpich", "mvapich"), "needs a build for MPICH or MVAPICH")
class Mpich(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="colltune test ")
        cls.addClassCleanup(scratch.cleanup)
        cls.real = Site(pathlib.Path(scratch.name) / "real")
        cls.summary = cls.real.json("calibrate", "--budget", "8s", "--max-bytes", "16K")
        cls.listed = collections.defaultdict(list)
        with contextlib.closing(sqlite3.connect(cls.real.dir / "colltune.db")) as store:
            for collective, name in store.execute("SELECT collective, name FROM algorithms"):
                if not name.startswith("colltune.") and (collective, name) not in {*UNSAFE, BY_NODE}:
                    cls.listed[collective].append(name)

    def rigged(self, name, rows):
        """What the probe found out about the install, with made-up timings."""
        site = Site(self.scratch / name)
        site.dir.mkdir()
        shutil.copy(self.real.dir / "colltune.db", site.dir)
        site.forget_timings()
        self.rig(rows, site=site)
        return site

    def test_a_calibration_times_every_algorithm_and_writes_complete_files(self):
        timed = {(row["collective"], row["algorithm"]) for row in self.real.export()}
        listed = {(collective, name) for collective, names in self.listed.items() for name in names
                  if not collective.startswith("i")}
        self.assertGreaterEqual(len(listed), 21)
        self.assertEqual((listed - timed, self.summary["faults"], self.summary["mpi"]), (set(), [], installed_mpi()))
        self.assertGreaterEqual(len(json.loads(self.real.outputs()[f"{KIN}.json"])), 44)
        self.assertEqual(self.summary["library"]["unverified_rules"], 0)
        self.real.run("verify", "--budget", "4s", status=None)
        run(*mpirun(3), *AWKWARD, env=settings(self.real))

    def test_a_threshold_switches_the_algorithm_and_other_calls_stay_as_they_were(self):
        winners = {"allreduce": RIVAL, "bcast": "scatter_ring_allgather", "allgather": "ring",
                   "alltoall": "pairwise" if ("alltoall", "brucks") in UNSAFE else "brucks",
                   "reduce_scatter": "recursive_doubling"}
        if KIN == "mvapich":  # Each alltoall that it admits sends the same messages as its default.
            del winners["alltoall"]
        site = self.rigged("out", winning(winners, [(4, 1), (8, 1)], least=2048))
        for collective, ranks in itertools.product(winners, (4, 8)):
            sizes = range(32, 8192, 32)
            chosen = site.select([(collective, ranks, 1, size) for size in sizes])
            first = next(size for size, row in zip(sizes, chosen) if row["algorithm"] != "default")
            calls = [(collective, ranks, size) for size in (first - 32, first, 1 << 18)]
            with self.subTest(calls[1]):
                plain, tuned = (messages(ranks, {**OWN_NODES, **env}, *calls) for env in ({}, settings(site)))
                self.assertEqual([a == b for a, b in zip(plain, tuned, strict=True)], [True, False, True])

    def test_a_rule_gets_past_the_device_layer_and_only_on_its_own_layout(self):
        site = self.rigged("out", winning({"allreduce": RIVAL}, [(2, 2), (4, 2)]))
        call = ("allreduce", 4, 8192)
        # Version 5 sends nothing through UCX inside a node.
        sent = set(messages(4, {**TWO_NODES, **settings(site)}, call)[0])
        self.assertIn(sent, [{2048}, {4096}, {2048, 4096}] if KIN == "mvapich" else [{8192}])
        self.assertIn(DEFAULT_BYTES, messages(4, TWO_NODES, call)[0])
        self.assertEqual(messages(4, {**OWN_NODES, **settings(site)}, call), messages(4, OWN_NODES, call))

    def test_a_non_blocking_rule_by_node_holds_only_where_there_are_two_levels(self):
        site = self.rigged("out", winning(dict([BY_NODE]), [(2, 2), (4, 2)]))
        call = ("iallreduce", 4, 8192)
        plain, tuned, forced = (messages(4, {**TWO_NODES, **env}, call) for env in (
            {}, settings(site), {"MPIR_CVAR_IALLREDUCE_INTRA_ALGORITHM": "sched_smp"}))
        self.assertTrue(plain != tuned == forced, (plain, tuned, forced))
        self.assertEqual(messages(4, settings(site), call), messages(4, {}, call))

    def test_every_algorithm_runs_as_when_forced_and_keeps_awkward_calls_right(self):
        for turn in range(max(map(len, self.listed.values()))):
            winners = {collective: names[turn % len(names)] for collective, names in self.listed.items()}
            site = self.rigged(f"turn {turn}", winning(winners, [(ranks, 1) for ranks in range(2, 10)]))
            calls = [(collective, 8, 0 if collective == "barrier" else 2048) for collective in winners]
            forced = {"MPIR_CVAR_DEVICE_COLLECTIVES": "none", "MPIR_CVAR_BCAST_TREE_PIPELINE_CHUNK_SIZE": "0",
                      "MPIR_CVAR_ALLREDUCE_TREE_KVAL": "4", "MPIR_CVAR_IREDUCE_TREE_PIPELINE_CHUNK_SIZE": "0"}
            for collective, name in winners.items():
                forced[f"MPIR_CVAR_{collective.upper()}_INTRA_ALGORITHM"] = name
                for kind in "BRUCKS", "RECEXCH", "DISSEM", "RECURSIVE_MULTIPLYING":
                    forced[f"MPIR_CVAR_{collective.upper()}_{kind}_KVAL"] = "4"
            tuned = {**OWN_NODES, **settings(site)}
            with self.subTest(winners):
                self.assertEqual([site.choice(collective, 8, 1, size) for collective, _, size in calls],
                                 list(winners.values()))
                self.assertEqual(messages(8, tuned, *calls), messages(8, {**OWN_NODES, **forced}, *calls))
                with Battery(["env", *map("=".join, tuned.items()), *mpirun(8)], "tuned", site.dir) as battery:
                    self.assertEqual(battery.failures_beyond_default(
                        [each for each in winners if not each.startswith("i") or each in SOUND_UNTUNED]), {})
                self.assertEqual(run(*mpirun(3), PROGRAMS / "columns", "allgather", env=tuned).stdout, "0 wrong\n")
