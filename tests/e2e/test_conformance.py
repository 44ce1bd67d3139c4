"""No rule for Open MPI breaks a legal call, whatever the timings favour."""
import collections
import contextlib
import itertools
import sqlite3

from battery import Battery, takes_segments
from harness import ASSUME_ALL, PROGRAMS, Case, Site, installed_mpi, mpirun, run

SIZES = [4 * 8 ** k for k in range(6)]


def favouring(winners, rank_counts, sizes=SIZES):
    """`winners` has (collective, algorithm, segment)."""
    for (collective, name, segment), ranks, size in itertools.product(winners, rank_counts, sizes):
        yield collective, "default", ranks, 1, size, 100 + size / 40
        yield collective, name, ranks, 1, size, 10 + size / 400, segment


def tuned(site, ranks):
    return ["env", f"OMPI_MCA_mca_base_envar_file_prefix={site.dir}/openmpi.conf", *mpirun(ranks)]


class KnownHazards(Case):
    def test_a_transpose_stays_right(self):
        self.rig(favouring([("alltoall", "modified_bruck", 0)], [8]))
        self.assertEqual(run(*tuned(self.site, 8), PROGRAMS / "columns", "alltoall").stdout, "0 wrong\n")
        self.assertRegex(self.site.run("explain", "alltoall", "--nodes", 8, "--ppn", 1, "--bytes", 8).stdout,
                         "modified_bruck .* needs same-types")

        self.site.run("tune", "--assume", "same-types")
        self.assertEqual(self.site.choice("alltoall", 8, 1, 8), "modified_bruck")
        if installed_mpi() < "openmpi-5":
            self.assertEqual(run(*tuned(self.site, 8), PROGRAMS / "columns", "alltoall").stdout, "112 wrong\n")
            self.assertIn("[unless --assume same-types]",
                          self.site.run("check", self.site.dir / "openmpi.rules", status=1).stdout)

    def test_a_scatter_of_over_2_gib_stays_right(self):
        self.rig(favouring([("scatter", "binomial", 0)], [8], [4 * 8 ** k for k in range(10)]))
        for assumptions, small in ("none", "default"), ("full-arguments", "binomial"):
            self.site.run("tune", "--assume", assumptions)
            self.assertEqual([self.site.choice("scatter", 8, 1, size) for size in (64, 2 ** 28 - 1, 2 ** 28)],
                             [small, small, "default"])
            self.assertEqual(run(*tuned(self.site, 8), PROGRAMS / "huge", "scatter", 8, 300 << 17).stdout, "right\n")

    def test_whichever_algorithm_wins_the_battery_passes_under_the_files(self):
        choices = collections.defaultdict(list)
        with Battery(mpirun(2), "search") as battery:
            for collective, name in battery.algorithms:
                if not name.startswith("colltune.") and not collective.startswith("i"):
                    choices[collective] += [(name, 0), (name, 24)][:1 + takes_segments(collective, name)]
        shipped = set()
        for turn in range(max(map(len, choices.values()))):
            site = Site(self.scratch / f"turn {turn}")
            winners = [(collective, *each[turn]) for collective, each in choices.items() if turn < len(each)]
            self.rig(favouring(winners, range(2, 9)), site=site)
            ruled = {(collective, rule["algorithm"]) for collective in choices for block in site.blocks(collective)
                     for rule in block["rules"] if rule["algorithm"] != "default"}
            shipped |= ruled
            if ruled:
                # Some collectives call others, and so meet their rules.
                with self.subTest(winners), Battery(mpirun(8), "tuned", site.dir) as battery:
                    self.assertEqual(battery.failures_beyond_default(choices), {})
        self.assertGreater(len(shipped), 40)


class SiteBattery(Case):
    SMALL = "--collectives", "alltoall,allgather", "--max-bytes", "16", "--max-repeats", "6", "--budget", "10m"
    SABOTAGED = "--", *mpirun(3, "--mca", "odls_base_sigkill_timeout", 0,
                              "-x", f"LD_PRELOAD={PROGRAMS}/libderived_saboteur.so")
    SABOTEURS = [("alltoall", "pairwise", 0), ("allgather", "ring", 0)]

    def outcomes(self):
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            return store.execute("SELECT * FROM conformance").fetchall()

    def chosen(self):
        return {name for collective, name, _ in self.SABOTEURS if self.site.choice(collective, 3, 1, 2048) == name}

    def test_calibrate_catches_faults_that_no_list_knows_and_pays_once(self):
        said = self.site.run("calibrate", *self.SMALL, *self.SABOTAGED).stderr
        self.assertIn("alltoall pairwise returned wrong data in a call with a derived datatype", said)
        # On an odd number of ranks, neighbor falls back to ring.
        self.assertEqual({(row["algorithm"], row["trial"]) for row in self.site.json("faults")["failed_trials"]},
                         {("pairwise", "derived"), ("ring", "types-by-side"), ("neighbor", "types-by-side")})
        self.site.forget_timings()
        self.rig(favouring(self.SABOTEURS, [3]))
        self.assertEqual(self.chosen(), set())
        self.site.run("tune", *ASSUME_ALL)
        self.assertEqual(self.chosen(), {"ring"})

        before = self.outcomes()
        self.site.run("calibrate", *self.SMALL, *self.SABOTAGED)
        self.assertEqual(self.outcomes(), before)

    def test_verify_tests_what_imported_timings_chose(self):
        self.rig(favouring(self.SABOTEURS, [3]))
        self.assertEqual(self.chosen(), {"pairwise", "ring"})
        self.assertIn("made allgather wrong", self.site.run("verify", *self.SABOTAGED, status=1).stderr)
        self.assertEqual(self.chosen(), set())
