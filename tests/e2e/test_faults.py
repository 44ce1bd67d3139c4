"""Kills, a full disk and a dying probe. LIVE_KILLS=20 kills more real calibrations than usual."""
import contextlib
import os
import random
import re
import resource
import signal
import sqlite3
import subprocess
import time
import unittest

from harness import COLLTUNE, SOURCE, Case, mpirun, probes_running, run

LIVE = ("--budget", "5s", "--collectives", "bcast,allreduce", "--", *mpirun(2))
RECORDED = ("--recording", SOURCE / "tests/data/simulated-fat-tree.csv", "--collectives", "bcast", "--budget", "1s")


class Faults(Case):
    def start(self, words):
        return subprocess.Popen([COLLTUNE, "calibrate", "--dir", self.site.dir, *words],
                                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def committed(self):
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            self.assertEqual(store.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            return store.execute("SELECT rowid, * FROM measurements").fetchall()

    def assert_outputs_whole(self):
        self.site.choice("bcast", 1, 2, 64)
        for path in self.site.dir.glob("openmpi.rules"):
            numbers = iter(map(int, re.sub("#.*", "", path.read_text()).split()))
            for _ in range(next(numbers)):
                next(numbers)
                for _ in range(next(numbers)):
                    next(numbers)
                    for _ in range(4 * next(numbers)):
                        next(numbers)
            self.assertEqual(list(numbers), [])
            self.assertTrue((self.site.dir / "openmpi.conf").read_text().endswith("scatter_algorithm=0\n"))

    def kill_at_random(self, words, kills):
        began = time.monotonic()
        self.site.run("calibrate", *words)
        length = time.monotonic() - began
        moments = random.Random(kills)
        for _ in range(kills):
            with self.start(words) as victim:
                time.sleep(moments.uniform(0, length))
                before = self.committed()
                victim.kill()
            self.assertEqual(self.committed()[:len(before)], before)
            self.assert_outputs_whole()
        deadline = time.monotonic() + 15
        while probes_running() and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(probes_running(), [])
        self.site.run("tune")

    def test_kills_lose_nothing_of_a_real_calibration(self):
        self.kill_at_random(LIVE, int(os.environ.get("LIVE_KILLS", 4)))

    def test_kills_lose_nothing_of_a_recorded_calibration(self):
        self.kill_at_random(RECORDED, 16)

    def test_no_algorithm_is_blamed_for_a_probe_that_was_killed(self):
        with self.start(("--budget", "8s", "--", *mpirun(2))) as calibration:
            while "searching" not in calibration.stderr.readline():
                self.assertIsNone(calibration.poll())
            self.assertEqual(len(probes_running()), 2)
            launcher, = run("pgrep", "-P", calibration.pid).stdout.split()
            os.kill(int(run("pgrep", "-P", launcher).stdout.split()[0]), signal.SIGKILL)
            self.assertNotIn("crashed", calibration.stderr.read())
        self.assertEqual((calibration.returncode, self.site.json("tune")["faults"]), (0, []))

    def assert_resumes(self, outputs):
        self.assertEqual((self.site.dir / "table.json").read_bytes(), outputs)
        self.assertTrue(self.committed())
        self.site.run("calibrate", *RECORDED)

    def test_a_limit_on_file_size_is_an_error_like_any_other(self):
        self.site.run("calibrate", *RECORDED)
        table = (self.site.dir / "table.json").read_bytes()
        most = (self.site.dir / "colltune.db").stat().st_size
        done = self.site.run("calibrate", *RECORDED[:2], status=1,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)))
        self.assertIn("colltune.db", done.stderr)
        self.assert_resumes(table)

    @unittest.skipUnless(run("unshare", "--mount", "true", status=None).returncode == 0, "needs the right to mount")
    def test_a_full_disk_leaves_the_store_and_the_outputs_whole(self):
        self.site.run("calibrate", *RECORDED)
        table = (self.site.dir / "table.json").read_bytes()
        script = """mkdir small && mount -t tmpfs -o size=4m none small && cp -r out small/ || exit 9
            cat /dev/zero >small/filler 2>/dev/null; truncate -s -40K small/filler
            "$@" --dir small/out; status=$?; rm -r out; cp -r small/out .; exit $status"""
        done = run("unshare", "--mount", "sh", "-c", script, "-", COLLTUNE, "calibrate", *RECORDED[:2],
                   cwd=self.scratch, status=1)
        self.assertRegex(done.stderr, "disk is full|No space left")
        self.assert_resumes(table)
