"""The I_MPI_ADJUST variables, as Intel MPI itself reads them."""
import contextlib
import itertools
import pathlib
import re
import shlex
import shutil
import sqlite3
import tempfile
import unittest

from battery import Battery
from harness import BIN, COLLTUNE, KIN, PROGRAMS, Case, Site, installed_mpi, mpirun, run
from test_installing import MODULES

SIZES = [64 * 4 ** k for k in range(6)]
WHOLE, RING = "preset_1", "preset_8"


def settings(site):
    return dict(line.split("=", 1) for line in (site.dir / "intelmpi.conf").read_text().splitlines()[1:])


def pieces(launcher, *calls, **how):
    """For each (ranks, bytes), the part of the vector that is reduced at a time."""
    out = run(*launcher, PROGRAMS / "pieces", *(f"{ranks}:{size}" for ranks, size in calls), **how).stdout
    return [int(piece) / size for piece, (_, size) in zip(out.split(), calls, strict=True)]


def timings(rank_counts, ring_wins):
    for ranks, size in itertools.product(rank_counts, SIZES):
        time = 1 + size / 4096
        yield "allreduce", "default", 1, ranks, size, 100 * time
        yield "allreduce", WHOLE, 1, ranks, size, (300 if ring_wins(ranks, size) else 50) * time
        yield "allreduce", RING, 1, ranks, size, (50 if ring_wins(ranks, size) else 300) * time


@unittest.skipUnless(KIN == "intelmpi", "needs a build for Intel MPI")
class IntelMpi(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="colltune test ")
        cls.addClassCleanup(scratch.cleanup)
        cls.real = Site(pathlib.Path(scratch.name) / "real")
        cls.summary = cls.real.json("calibrate", "--budget", "8s", "--collectives", "allreduce,scatter",
                                    "--max-bytes", "16K", "--", *mpirun(2), env={"I_MPI_ADJUST_ALLREDUCE": "3"})

    def rigged(self, rows):
        """What the probe found out about the install, with made-up timings."""
        self.site.dir.mkdir()
        shutil.copy(self.real.dir / "colltune.db", self.site.dir)
        self.site.forget_timings()
        return self.rig(rows, "--json")

    def test_a_calibration_times_presets_and_ships_only_proved_rules(self):
        self.assertRegex(self.summary["mpi"], r"^intelmpi-20\d\d\.\d+$")
        self.assertEqual((self.summary["mpi"], self.summary["library"]["unverified_rules"]), (installed_mpi(), 0))
        timed = {(row["collective"], row["algorithm"]) for row in self.real.export()}
        self.assertLessEqual({("allreduce", WHOLE), ("scatter", "preset_1")}, timed)
        self.assertNotIn(("scatter", "preset_2"), timed)
        self.assertIn("I_MPI_ADJUST_ALLREDUCE was shut out", str(self.summary))

    def test_rules_by_size_switch_the_preset_at_the_tables_threshold(self):
        summary = self.rigged(timings([2, 4], lambda ranks, size: size >= 4096)).stdout
        sizes = range(32, 8192, 32)
        chosen = self.site.select([("allreduce", 1, 4, size) for size in sizes])
        first = next(size for size, row in zip(sizes, chosen) if row["algorithm"] == RING)
        switch_on = re.search(r'"switch_on":\s*"(env .*)mpirun"', summary)[1]
        launcher = ["sh", "-c", switch_on + '"$@"', "sh", *mpirun(4)]
        self.assertEqual(pieces(launcher, (4, 32), (4, first - 32), (4, first), (2, 1 << 20)), [1, 1, 1 / 4, 1 / 2])
        with Battery(mpirun(5), "tuned", self.site.dir) as battery:
            self.assertEqual(battery.failures_beyond_default(["allreduce"], default_fails={}), {})

    def test_rules_by_rank_count_switch_it_too(self):
        self.rigged(timings([2, 3, 4], lambda ranks, size: ranks == 3))
        self.assertRegex(settings(self.site)["I_MPI_ADJUST_ALLREDUCE"], "^1:.*@1-2;8:.*@3-3;1:.*@4-")
        self.assertEqual(pieces(mpirun(4), (2, 960), (3, 960), (4, 960), env=settings(self.site)), [1, 1 / 3, 1])

    def test_verify_races_the_file_against_launches_without_it(self):
        self.rigged(timings([2], lambda ranks, size: size >= 4096))
        self.site.run("verify", "--budget", "8s", "--", *mpirun(2), status=None)
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            raced = {name for name, in store.execute("SELECT algorithm FROM proofs")}
            tested = {name for name, in store.execute("SELECT algorithm FROM conformance")}
        self.assertLessEqual({WHOLE, RING}, raced & tested)

    def test_bench_launches_each_preset(self):
        done = self.site.run("bench", "allreduce", "--bytes", "4K", "--algorithm", f"default,{WHOLE},{RING}",
                             "--", *mpirun(2))
        self.assertEqual(set(re.findall(r"default|preset_\d+", done.stdout)), {"default", WHOLE, RING})

    @unittest.skipUnless(MODULES.exists(), "needs environment-modules")
    def test_a_module_is_the_only_way_in(self):
        self.rigged(timings([2], lambda ranks, size: True))
        module = self.scratch / "modules/tuned"
        self.assertIn("unverified", self.site.run("install", "--yes", "--module", module, status=1).stderr)
        table = self.site.dir / "table.json"
        table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))
        for place in ["--user"], ["--prefix", BIN.parent]:
            self.assertIn("use --module", self.site.run("install", "--dry-run", *place, status=1).stderr)
        self.site.run("install", "--yes", "--module", module)
        shutil.rmtree(self.site.dir)

        def after(steps):
            shell = ["bash", "-c", f'. {MODULES} && module use "$0" && {steps} && exec "$@"', module.parent]
            return pieces([*shell, *mpirun(2)], (2, 4000))
        self.assertEqual(after("module load tuned"), [1 / 2])
        self.assertEqual(after("module load tuned && module unload tuned"), [1])
        uninstall = shlex.join([str(COLLTUNE), "uninstall", "--yes", "--module", str(module)])
        self.assertEqual(after(f"module load tuned && {uninstall} >&2 && module unload tuned"), [1])
