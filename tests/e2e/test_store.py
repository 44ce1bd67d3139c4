"""A directory that an older or a newer colltune wrote, and one on a file system without locks."""
import concurrent.futures
import contextlib
import errno
import json
import os
import re
import shutil
import sqlite3
import subprocess
import time
import unittest
import unittest.mock

from dashboard import HAS_SERVER, DashboardCase, small_result
from harness import COLLTUNE, HEADER, PROGRAMS, SOURCE, Case, installed_mpi, mpirun, rows_of

RELEASED = SOURCE / "tests/data/released/90f6b8d"
RECORDED = ("--recording", SOURCE / "tests/data/simulated-fat-tree.csv", "--collectives", "bcast", "--budget", "1s")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class StoreCase(Case):
    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            return store.execute(statement).fetchall()

    def timings(self, mpi, sizes):
        rows = [f"{mpi},bcast,default,3,7,{size},5,0,0" for size in sizes]
        return self.write(f"from {sizes[0]}.csv", "\n".join([HEADER, *rows]))


class Released(StoreCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASED, self.site.dir, copy_function=shutil.copyfile)
        self.site.dir.chmod(0o755)
        self.stored = rows_of((RELEASED / "timings.csv").read_text())

    def test_it_gives_the_same_answers_and_reading_changes_nothing(self):
        for target, answers in ("selector", "choices.csv"), ("library", "library-choices.csv"):
            chosen = rows_of(self.site.run("select", "--target", target, RELEASED / "calls.csv").stdout)
            expected = rows_of((RELEASED / answers).read_text())
            self.assertEqual([{name: row[name] for name in expected[0]} for row in chosen], expected)
        self.assertEqual(self.site.export(), self.stored)
        self.assertEqual(self.site.json("faults")["faults"], [])
        self.site.run("explain")
        self.assertEqual(contents(self.site.dir), contents(RELEASED))

    def test_its_result_and_its_workload_still_serve(self):
        self.site.run("report")
        created = json.loads((RELEASED / "result.json").read_text())["created"]
        self.assertIn(created, (self.site.dir / "report.html").read_text())
        self.site.run("tune", "--workload", self.site.dir / "workload.json")

    def test_its_tuning_is_flagged_until_it_is_decided_again(self):
        rules = self.site.dir / "openmpi.rules"
        for words in ("check", rules), ("verify", "--", *mpirun(2)), ("install", "--module", self.scratch / "module"), \
                ("export", "--openmpi-json"):
            done = self.site.run(*words, status=1)
            self.assertRegex(done.stdout + done.stderr, "written by an earlier colltune.* Run colltune tune")
        self.assertEqual(contents(self.site.dir), contents(RELEASED))
        self.assertGreater(self.site.json("tune")["library"]["unverified_rules"], 0)
        self.assertNotRegex((self.site.dir / "table.json").read_text(), r'"verified":\s*true')
        self.site.run("check", rules)

    def test_the_first_write_upgrades_the_store_and_keeps_every_row(self):
        tables = [name for name, in self.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
        before = {name: self.sql(f"SELECT * FROM {name}") for name in tables}
        self.site.run("import", self.timings("openmpi-4.1.4", [8]))
        self.assertEqual(self.sql("PRAGMA user_version"), [(3,)])
        for name, rows in before.items():
            self.assertEqual(self.sql(f"SELECT * FROM {name}")[:len(rows)], rows)
        self.assertEqual([row for row in self.site.export() if row["ppn"] != "7"], self.stored)


class Version2(StoreCase):
    def test_its_pairs_are_read_and_outlast_the_upgrade(self):
        self.site.run("import", self.timings("openmpi-4.1.4", [8]))
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            store.executescript(
                "ALTER TABLE proofs DROP COLUMN default_overlapped_s;"
                "ALTER TABLE proofs DROP COLUMN tuned_overlapped_s; PRAGMA user_version = 2;"
                "INSERT INTO proofs (collective, nodes, ppn, bytes, algorithm, segment, fanout, radix, launch,"
                " default_s, tuned_s, run) VALUES ('bcast', 8, 1, 64, 'binomial', 0, 0, 0, 1, 2e-5, 1e-5, 1)")
        pair, = self.sql("SELECT * FROM proofs")
        self.site.run("export")
        self.site.run("import", self.timings("openmpi-4.1.4", [16]))
        self.assertEqual((self.sql("PRAGMA user_version"), self.sql("SELECT * FROM proofs")), ([(3,)], [(*pair, 0, 0)]))
        self.site.run("export")


class Newer(StoreCase):
    def assert_refused(self, name, kind, *commands):
        self.site.run("import", self.timings(installed_mpi(), [8]))
        self.site.run("tune")
        path = self.site.dir / name
        kept = path.read_bytes() if path.exists() else b""
        path.write_text(json.dumps({"format": kind, "version": 99}))
        before = contents(self.site.dir)
        for words in commands:
            self.assertIn(f"{name}: format version 99 needs a newer colltune", self.site.run(*words, status=1).stderr)
        self.assertFalse((self.scratch / "launched").exists())
        self.assertEqual(contents(self.site.dir), before)
        path.write_bytes(kept)

    def test_no_file_of_a_newer_format_is_replaced_and_nothing_is_launched(self):
        launcher = ("--", "sh", "-c", 'touch "$0"', self.scratch / "launched")
        for name in "table", "result":
            self.assert_refused(f"{name}.json", f"colltune-{name}",
                                ["tune"], ["calibrate", *launcher], ["verify", *launcher])
        self.assert_refused("workload.json", "colltune-workload", ["profile", *launcher])

    def test_a_damaged_output_is_replaced(self):
        self.site.run("import", self.timings(installed_mpi(), [8]))
        self.write("out/result.json", '{"format": "colltune-result", "ver')
        self.site.run("tune")
        self.site.run("report")


class WithoutLocks(StoreCase, DashboardCase):
    def setUp(self):
        super().setUp()
        environment = unittest.mock.patch.dict(os.environ, LD_PRELOAD=str(PROGRAMS / "libno_locks.so"),
                                               ASAN_OPTIONS="verify_asan_link_order=0")
        environment.start()
        self.addCleanup(environment.stop)

    def test_every_command_that_opens_the_store_works(self):
        launcher = ("--", "env", "-u", "LD_PRELOAD", *mpirun(2))
        self.site.run("bench", "barrier", "--max-repeats", 9, *launcher)
        self.site.run("import", self.timings(installed_mpi(), [8]))
        self.site.run("tune")
        self.site.run("verify", *launcher)
        self.assertEqual({row["collective"] for row in self.site.export()}, {"barrier", "bcast", "point_to_point"})
        self.site.run("explain")
        self.site.run("replay", self.write("trace", "0 send 1 0 8\n1 recv 0 0 8\n"))
        self.site.run("faults")
        self.site.run("faults", "--lift")
        shutil.rmtree(self.site.dir)
        self.site.run("calibrate", *RECORDED)

    def test_a_tuning_is_installed_and_taken_out_again(self):
        self.rig([("barrier", name, 3, 1, 0, us) for name, us in [("default", 100), ("double_ring", 10)]])
        table = self.site.dir / "table.json"
        table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))
        module = self.scratch / "module"
        self.site.run("install", "--yes", "--module", module)
        self.assertTrue(module.exists())
        self.site.run("uninstall", "--yes", "--module", module)
        self.assertIn("has been uninstalled", module.read_text())

    def test_nfs_without_lockd_works_too(self):
        os.environ["LOCK_ERRNO"] = str(errno.ENOLCK)
        self.site.run("import", self.timings("openmpi-4.1.4", [8]))
        self.assertEqual(len(self.site.export()), 1)

    @unittest.skipUnless(HAS_SERVER, "needs the dashboard")
    def test_a_dashboard_keeps_what_it_is_sent(self):
        dashboard = self.serve()
        sent = dashboard.add(small_result(self.scratch))
        dashboard.kill()
        dashboard.start()
        self.assertEqual([run["id"] for run in dashboard.runs()], [sent])

    def test_concurrent_writers_lose_nothing_and_readers_see_whole_imports(self):
        def write(first):
            path = self.timings("openmpi-4.1.4", range(first, first + 500))
            while (done := self.site.run("import", path, status=None)).returncode != 0:
                self.assertIn("another colltune is at work", done.stderr)
            self.assertEqual(len(self.site.export()) % 500, 0)

        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            list(pool.map(write, range(1, 8001, 500)))
        self.assertEqual(sorted(int(row["bytes"]) for row in self.site.export()), list(range(1, 8001)))
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])

    def test_a_writer_shuts_out_others_until_it_is_killed(self):
        self.site.run("import", self.timings("openmpi-4.1.4", [8]))
        stuck = ("sh", "-c", "echo started >&2; cat >/dev/null")
        with subprocess.Popen([COLLTUNE, "calibrate", "--dir", self.site.dir, "--budget", "10m", "--", *stuck],
                              stderr=subprocess.PIPE, text=True) as writer:
            self.addCleanup(writer.kill)
            self.assertIn("launching", writer.stderr.readline())
            refusal = self.site.run("tune", status=None)
            rows = self.site.export()
            writer.kill()
        self.assertIn("another colltune is at work", refusal.stderr)
        self.assertEqual(len(rows), 1)
        self.site.run("tune")
        self.assertEqual(list(self.site.dir.glob(".*lock*")), [])

    def test_a_reader_undoes_the_half_written_commit_of_a_killed_writer(self):
        self.site.run("import", self.timings("openmpi-4.1.4", range(1, 2001)))
        before = self.site.export()
        path = self.site.dir / "colltune.db"
        whole = path.read_bytes()
        with contextlib.closing(sqlite3.connect(path)) as store:
            store.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE measurements SET time_s = 7")
            torn = contents(self.site.dir)
        self.assertNotEqual(torn[path.name], whole)
        for name, content in torn.items():
            (self.site.dir / name).write_bytes(content)
        self.assertEqual(self.site.export(), before)

    def test_the_lock_of_another_node_holds_until_its_lease_runs_out(self):
        self.site.run("import", self.timings("openmpi-4.1.4", [8]))
        lock = self.write("out/.colltune.db.lock-1-1-1", "")
        os.utime(lock, (time.time() + 3600,) * 2)
        self.assertIn("another colltune is at work", self.site.run("tune", status=1).stderr)
        os.utime(lock, (time.time() - 3600,) * 2)
        self.site.run("tune")
        self.assertFalse(lock.exists())
