"""A directory under the next patch release of its MPI, on the virtual cluster."""
import contextlib
import json
import pathlib
import shutil
import sqlite3
import tempfile

from harness import HEADER, SOURCE, Case, rows_of
from logs import imb, osu
from virtual import VirtualSite, total

MACHINE = {"nodes": 4, "ppn": 1, "launch_s": 0.2}
FEW = "--collectives", "bcast,allreduce", "--min-bytes", "4K", "--max-bytes", "64K"
FIFTH = "--budget", "1.6s"
OLD, NEW = "openmpi-4.1.2", "openmpi-4.1.4"


class PatchRelease(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.first = VirtualSite(pathlib.Path(scratch.name) / "out", **MACHINE, patch=2)
        cls.first.calibrate(*FEW, "--budget", "8s")
        cls.first_gain = total(cls.first.truth("64K"), "shipped", layouts="whole")

    def setUp(self):
        super().setUp()
        self.site = VirtualSite(self.site.dir, **MACHINE, run=2)
        shutil.copytree(self.first.dir, self.site.dir)

    def sql(self, statement, site=None):
        with contextlib.closing(sqlite3.connect((site or self.site).dir / "colltune.db")) as store:
            return store.execute(statement).fetchall()

    def new_rows(self, columns, table):
        return self.sql(f"SELECT {columns} FROM {table} JOIN runs ON run = runs.id WHERE mpi = '{NEW}'")

    def shipped(self, target):
        table = json.loads((self.site.dir / "table.json").read_text())
        return {(collective, rule["algorithm"]) for collective, ruleset in table[target].items()
                for block in ruleset["blocks"] for rule in block["rules"] if rule["algorithm"] != "default"}

    def assert_proved_again(self, summary):
        self.assertEqual(summary["mpi"], NEW)
        self.assertEqual([summary[target]["unverified_rules"] for target in ("library", "selector")], [0, 0])
        self.assertGreater(total(self.site.truth("64K"), "shipped", layouts="whole"), 0.85 * self.first_gain)
        self.assertTrue(self.shipped("library"))
        for table, target in ("proofs", "selector"), ("proofs", "library"), ("conformance", "library"), \
                ("file_checks", "library"):
            self.assertLessEqual(self.shipped(target), set(self.new_rows("collective, algorithm", table)), table)

    def test_a_fifth_of_the_budget_proves_the_rules_again_and_loses_nothing(self):
        summary = self.site.calibrate(*FEW, *FIFTH)
        self.assert_proved_again(summary)
        self.assertEqual(summary["timings"], len(self.new_rows("1", "measurements")))
        timed = [row for row in self.site.export() if row["collective"] != "point_to_point"]
        self.assertEqual(len(timed), summary["timings"])
        self.assertEqual(rows_of(self.site.run("export", "--mpi", OLD).stdout), self.first.export())
        for table, in self.sql("SELECT name FROM sqlite_master WHERE type = 'table'"):
            before = self.sql(f"SELECT * FROM {table}", self.first)
            self.assertEqual(self.sql(f"SELECT * FROM {table}")[:len(before)], before)
        written = self.site.outputs()
        self.site.run("tune")
        self.assertEqual(self.site.outputs(), written)
        self.site.run("explain")
        self.site.run("report")

    def test_verify_is_a_health_check_that_changes_nothing(self):
        self.site.run("tune")
        before = self.site.outputs(), (self.site.dir / "colltune.db").read_bytes()
        self.assertRegex(self.site.launch("verify", *FIFTH).stderr, "(?s)only a health check.*colltune calibrate")
        harmed = self.site.launch("verify", *FIFTH, changed=",".join(self.first.favourites()), factor=20, status=1)
        self.assertIn("slower; uninstall it", harmed.stderr)
        self.assertEqual((self.site.outputs(), (self.site.dir / "colltune.db").read_bytes()), before)

    def test_a_run_that_was_stopped_leaves_the_old_tuning_and_is_taken_up(self):
        self.site.launch("calibrate", *FEW, stop_s=1.25, status=1)
        self.assertTrue(self.new_rows("1", "algorithms"))
        self.assertEqual(json.loads((self.site.dir / "table.json").read_text())["mpi"], OLD)
        self.assertIn("only a health check", self.site.launch("verify", *FIFTH).stderr)
        self.assert_proved_again(self.site.calibrate(*FEW, *FIFTH))

    def test_imported_logs_are_carried_and_never_pass_for_the_new_releases(self):
        shutil.rmtree(self.site.dir)
        rows = [(4096 << i, 100, 1., 20. + i, 9.) for i in range(5)]
        log = self.write("job.out", imb("Bcast", ["#processes = 4"], rows) + osu({4096: 7}, "Reduce "))
        self.site.run("import", "--mpi", OLD, "--nodes", 4, "--ppn", 1, log)
        before = self.site.export()
        summary = self.site.launch("calibrate", *FEW, *FIFTH, "--collectives", "allreduce").stdout
        # An average over the ranks is no prior for the slowest rank's time.
        self.assertIn(f"also rest on 5 timings of {OLD}", summary)
        self.assertEqual(rows_of(self.site.run("export", "--mpi", OLD).stdout), before)
        self.assertEqual(self.site.json("import", "--nodes", 4, "--ppn", 1, log)["collective_timings"], 0)

    def test_a_rule_that_the_release_made_bad_is_replaced(self):
        slowed = self.first.favourites()
        self.site.machine.update(changed=",".join(slowed), factor=20)
        self.site.calibrate(*FEW, *FIFTH)
        self.assertFalse({tuple(each.split(":")) for each in slowed} & self.shipped("selector"))
        whole = {"layouts": "whole", "target": "selector"}
        truth = self.site.truth("64K")
        self.assertGreater(total(truth, "shipped", **whole), 0.7 * total(truth, "best", **whole))

    def test_a_collective_has_no_rule_until_it_is_proved_again(self):
        self.site.calibrate(*FEW, *FIFTH, "--collectives", "bcast")
        self.site.run("tune")
        self.assertEqual({name for name, _ in self.shipped("selector") | self.shipped("library")}, {"bcast"})
        self.assert_proved_again(self.site.calibrate(*FEW, *FIFTH, "--collectives", "allreduce", run=3))

    def test_going_back_brings_the_old_proofs_back(self):
        rules = {each for each in self.shipped("selector") if each[0] == "allreduce"}
        self.assertTrue(rules)
        self.site.calibrate(*FEW, *FIFTH, "--collectives", "bcast")
        self.assertEqual(self.site.calibrate(*FEW, "--budget", "1s", "--collectives", "bcast", patch=2)["mpi"], OLD)
        self.assertLessEqual(rules, self.shipped("selector"))

    def test_a_bar_stays(self):
        collective, algorithm = min(self.shipped("library"))
        self.site.run("import", self.write("fault.csv", f"{HEADER},algorithm_fault\n"
                                                        f"{OLD},{collective},{algorithm},4,1,4096,,0,0,wrong"))
        self.site.calibrate(*FEW, *FIFTH)
        self.assertNotIn((collective, algorithm), self.shipped("library"))

    def test_another_minor_release_and_an_import_of_another_release_are_refused(self):
        before = (self.site.dir / "colltune.db").read_bytes()
        self.assertIn("another MPI", self.site.launch("calibrate", *FEW, minor=2, status=1).stderr)
        timings = self.write("timings.csv", f"{HEADER}\n{NEW},bcast,default,2,4,8,5,0,0")
        self.assertIn("one directory holds one MPI", self.site.run("import", timings, status=1).stderr)
        self.assertIn("no results from", self.site.run("export", "--mpi", NEW, status=1).stderr)
        self.assertEqual((self.site.dir / "colltune.db").read_bytes(), before)

    def test_a_store_of_the_first_format_is_carried(self):
        released = SOURCE / "tests/data/released/90f6b8d"
        shutil.copyfile(released / "colltune.db", self.site.dir / "colltune.db")
        self.assertEqual(self.site.calibrate(*FEW, *FIFTH, nodes=1, ppn=2, patch=6)["mpi"], "openmpi-4.1.6")
        self.assertEqual(rows_of(self.site.run("export", "--mpi", "Open MPI 4.1.4").stdout),
                         rows_of((released / "timings.csv").read_text()))
