"""install and uninstall, always into a scratch home, configuration directory or module tree."""
import json
import os
import pathlib
import pty
import random
import re
import shutil
import sqlite3
import subprocess
import unittest

from harness import COLLTUNE, Case, algorithms_run, installed_mpi, mpirun, run

PREFIX = pathlib.Path(shutil.which("ompi_info")).parents[1]
MODULES = pathlib.Path("/usr/share/modules/init/bash")
BARRIER = ("barrier", 3, 0)
TUNED = [["barrier_intra_doublering"]]


def snapshot(folder):
    return {path.relative_to(folder): (path.lstat().st_mode, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


class Installing(Case):
    def setUp(self):
        super().setUp()
        self.root = self.scratch / "machine"
        self.home, self.etc = self.root / "home", self.root / "etc"
        self.home.mkdir(parents=True)
        self.etc.mkdir()
        self.user_file = self.home / ".openmpi/mca-params.conf"
        self.env = {"HOME": str(self.home), "OPAL_SYSCONFDIR": str(self.etc)}
        self.tune()

    def tune(self, *words, collective="barrier", winner="double_ring", verified=True):
        shutil.rmtree(self.site.dir, ignore_errors=True)
        self.rig([(collective, name, 3, 1, 0 if collective == "barrier" else size, time)
                  for name, time in [("default", 100), (winner, 10)] for size in (8, 64, 512)], *words)
        if verified:
            self.mark_verified()

    def mark_verified(self):
        table = self.site.dir / "table.json"
        table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))

    def do(self, command, *words, **how):
        return self.site.run(command, *words, env=self.env, **how)

    def launcher(self):
        return ["env", *(f"{name}={value}" for name, value in self.env.items()), *mpirun(3)]

    def refused(self, cause, *words, command="install"):
        before = snapshot(self.root)
        self.assertIn(cause, self.do(command, "--yes", *words, status=1).stderr)
        self.assertEqual(snapshot(self.root), before)

    def fake_mpi(self, program, output):
        path = self.scratch / "fake/bin" / program
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\ncat <<'END'\n{output}\nEND\n")
        path.chmod(0o755)
        return path.parents[1]


class InEffect(Installing):
    def test_a_users_tuning_outlives_its_directory_and_goes_without_trace(self):
        before = snapshot(self.root)
        self.do("install", "--user", "--yes")
        shutil.rmtree(self.site.dir)
        self.assertEqual(algorithms_run(self.launcher(), BARRIER), TUNED)
        self.do("uninstall", "--user", "--yes")
        self.assertEqual(snapshot(self.root), before)
        self.assertEqual(algorithms_run(self.launcher(), BARRIER), [[]])

    def test_a_prefix_gets_its_own_settings_back(self):
        (self.etc / "openmpi-mca-params.conf").write_text(
            "coll_tuned_use_dynamic_rules = 1\ncoll_tuned_barrier_algorithm = 6\ncoll_tuned_priority = 30")
        before = snapshot(self.root)
        planned = json.loads(self.do("install", "--prefix", PREFIX, "--dry-run", "--json").stdout)
        self.assertEqual(pathlib.Path(planned["file"]).parent, self.etc.resolve(), "the real one must stay")
        shown = self.do("install", "--prefix", PREFIX, "--yes", umask=0o077).stdout
        self.assertIn("coll_tuned_barrier_algorithm=6 stays", shown)
        self.assertTrue(all(mode & 0o004 for mode, _ in snapshot(self.etc).values()))
        self.assertEqual(algorithms_run(self.launcher(), BARRIER), TUNED)
        self.do("uninstall", "--prefix", PREFIX, "--yes")
        self.assertEqual(snapshot(self.root), before)
        self.assertEqual(algorithms_run(self.launcher(), BARRIER), [["barrier_intra_tree"]])

    @unittest.skipUnless(MODULES.exists(), "needs environment-modules")
    def test_a_module_tunes_those_who_load_it_with_the_right_mpi(self):
        module = self.root / 'modules [x] "y"/tuned/trial'

        def shell(steps):
            return ["bash", "-c", f'. {MODULES} && module use "$0" && {steps} && exec "$@"', module.parents[1]]
        self.do("install", "--module", module, "--yes")
        self.assertEqual(algorithms_run(shell("module load tuned") + self.launcher(), BARRIER), TUNED)
        self.assertNotIn("coll_tuned", run(*shell("module load tuned && module unload tuned"), "env").stdout)
        other = {"PATH": f"{self.fake_mpi('ompi_info', 'Open MPI v4.1.0')}/bin:{os.environ['PATH']}"}
        self.assertIn("only for openmpi-", run(*shell("module load tuned"), "true", env=other, status=1).stderr)
        self.do("uninstall", "--module", module, "--yes")
        run(*shell("module load tuned"), "true", status=1)
        self.assertTrue(list(module.parent.glob(".trial.colltune/*/openmpi.rules")), "queued jobs need these")


class Files(Installing):
    def setUp(self):
        super().setUp()
        # Asking the real MPI takes most of an install's time.
        answers = f"Open MPI v{installed_mpi()[8:]}\npackage:Some Build\npath:sysconfdir:{self.etc}"
        self.fake = self.fake_mpi("ompi_info", answers)
        self.env["PATH"] = f"{self.fake}/bin:{os.environ['PATH']}"
        self.user_file.parent.mkdir()

    def test_nothing_changes_until_it_is_confirmed(self):
        before = snapshot(self.root)
        self.assertIn("+ coll_tuned_use_dynamic_rules=1", self.do("install", "--user", text="y\n", status=1).stdout)
        self.assertEqual(json.loads(self.do("install", "--user", "--dry-run", "--json").stdout)["action"], "create")
        for answer, status in [(b"\n", 1), (b"no\n", 1), (b"Y\n", 0)]:
            self.assertEqual(snapshot(self.root), before)
            keyboard, terminal = pty.openpty()
            os.write(keyboard, answer)
            done = subprocess.run([COLLTUNE, "install", "--user", "--dir", self.site.dir], stdin=terminal,
                                  capture_output=True, env={**os.environ, **self.env})
            os.close(keyboard)
            os.close(terminal)
            self.assertEqual(done.returncode, status)
        self.assertTrue(self.user_file.exists())

    def test_a_change_while_it_asks_is_not_overwritten(self):
        keyboard, terminal = pty.openpty()
        with subprocess.Popen([COLLTUNE, "install", "--user", "--dir", self.site.dir], stdin=terminal,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, env={**os.environ, **self.env}) as asking:
            asking.stdout.readline()
            self.user_file.write_text("btl=self\n")
            os.write(keyboard, b"y\n")
            self.assertIn(b"changed meanwhile", asking.communicate()[1])
        os.close(keyboard)
        os.close(terminal)
        self.assertEqual([path.read_text() for path in self.user_file.parent.iterdir()], ["btl=self\n"])

    def test_any_file_comes_back_byte_for_byte(self):
        dice = random.Random(1)
        pieces = [b"\n", b"\r\n", b"\r", b"btl = self", b"# caf\xe9", b"\xef\xbb\xbf", b" ", b"%s", b"#%Module\n"]
        for _ in range(12):
            self.user_file.write_bytes(b"".join(dice.choices(pieces, k=dice.randrange(5))))
            self.user_file.chmod(dice.choice([0o600, 0o640, 0o664]))
            before = snapshot(self.root)
            for _ in range(dice.randint(1, 2)):
                self.do("install", "--user", "--yes")
            self.do("uninstall", "--user", "--yes")
            self.assertEqual(snapshot(self.root), before)

    def test_a_link_stays_a_link_and_its_target_keeps_its_owner(self):
        target = self.etc / "shared.conf"
        target.write_text("btl=self\n")
        owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        os.chown(target, *owner)
        self.user_file.symlink_to("../../etc/shared.conf")
        before = snapshot(self.root)
        self.do("install", "--user", "--yes")
        self.assertTrue(self.user_file.is_symlink())
        self.assertIn("colltune begin", target.read_text())
        self.assertEqual((target.stat().st_uid, target.stat().st_gid), owner)
        self.do("uninstall", "--user", "--yes")
        self.assertEqual(snapshot(self.root), before)
        os.link(target, self.etc / "twin.conf")
        self.refused("hard links", "--user")
        target.unlink()
        self.refused("cannot follow", "--user")

    def test_a_second_tuning_replaces_the_first_and_leaves_its_copies_alone(self):
        before = snapshot(self.root)
        self.do("install", "--user", "--yes")
        first = snapshot(self.home / ".openmpi/mca-params.conf.colltune")
        self.tune(winner="tree")
        self.do("install", "--user", "--yes")
        self.assertEqual(self.user_file.read_text().count("colltune begin"), 1)
        self.assertLess(first.items(), snapshot(self.home / ".openmpi/mca-params.conf.colltune").items())
        self.assertEqual(algorithms_run(self.launcher(), BARRIER), [["barrier_intra_tree"]])
        self.do("uninstall", "--user", "--yes")
        self.assertEqual(snapshot(self.root), before)
        self.refused("no tuning is installed", "--user", command="uninstall")

    def test_later_edits_are_kept_or_reported(self):
        self.user_file.write_text("a=1")
        self.do("install", "--user", "--yes")
        installed = self.user_file.read_text()
        self.user_file.write_bytes(f"b=2\n{installed}c=3\n".replace("\n", "\r\n").encode())
        self.do("uninstall", "--user", "--yes")
        self.assertEqual(self.user_file.read_bytes(), b"b=2\r\na=1\r\nc=3\r\n")
        self.user_file.write_text(installed.replace("# colltune end\n", ""))
        self.refused("by hand", "--user", "--force", command="uninstall")
        self.user_file.write_text(installed.replace("format 1", "format 2"))
        self.refused("newer colltune", "--user", command="uninstall")
        self.user_file.write_text(installed.replace("# colltune end", "d=4\n# colltune end"))
        self.refused("were edited", "--user")
        self.refused("were edited", "--user", command="uninstall")
        self.do("uninstall", "--user", "--yes", "--force")
        self.assertEqual(self.user_file.read_text(), "a=1")

    def test_an_unfit_tuning_is_refused(self):
        with open(self.site.dir / "openmpi.rules", "a") as rules:
            rules.write("# edited\n")
        self.refused("does not match", "--user")
        self.tune(verified=False)
        self.refused("unverified", "--user")
        self.tune("--assume", "commutative-ops")
        self.refused("commutative-ops", "--prefix", self.fake)
        self.do("install", "--prefix", self.fake, "--assume", "commutative-ops", "--dry-run")
        self.do("install", "--user", "--prefix", self.fake, status=2)

    def test_a_moved_directory_keeps_its_proof(self):
        before = self.do("install", "--user", "--dry-run").stdout
        outputs = self.site.outputs()
        first, self.site.dir = self.site.dir, self.site.dir.rename(self.scratch / "somewhere else")
        self.assertEqual(self.do("install", "--user", "--dry-run").stdout, before)
        self.assertIn("has moved", self.do("verify", "--", "false", status=1).stderr)
        self.assertEqual(self.site.outputs(),
                         {name: text.replace(bytes(first), bytes(self.site.dir)) for name, text in outputs.items()})
        conf = self.site.dir / "openmpi.conf"
        conf.write_text(conf.read_text().replace("/openmpi.rules", "/my.rules"))
        self.refused("does not match", "--user")

    def test_an_unfit_place_is_refused(self):
        (self.etc / "mpi").write_text("#%Module\n")
        self.refused("not colltune's", "--module", self.etc / "mpi")
        self.refused("cannot run", "--prefix", self.etc)
        (self.etc / "openmpi-mca-params-override.conf").write_text("\ncoll_tuned_use_dynamic_rules = 0\n")
        self.refused("override.conf:2", "--user")
        store = sqlite3.connect(self.site.dir / "colltune.db")
        with store:
            store.execute("UPDATE runs SET build = 'Open MPI, package: Other Build, ident: 4'")
        store.close()
        self.refused("another build", "--prefix", self.fake)
        self.refused("holds openmpi-4.1.0", "--prefix", self.fake_mpi("ompi_info", "Open MPI v4.1.0"))

    def test_a_place_that_cannot_be_written_is_refused_before_asking(self):
        self.user_file.parent.rmdir()
        self.home.chmod(0o555)
        self.addCleanup(self.home.chmod, 0o755)
        powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
        done = run(*powerless, COLLTUNE, "install", "--dir", self.site.dir, "--user", env=self.env, status=1)
        self.assertIn(f"cannot write {self.home}: Permission denied", done.stderr)

    def test_rules_that_another_version_would_abort_on_stay_out_of_a_home(self):
        self.tune("--assume", "same-types,full-arguments", collective="allgather", winner="bruck")
        self.do("install", "--user", "--dry-run")
        self.site.dir = self.scratch / "five"
        rows = "".join(f"openmpi-5.0.7,allgather,{name},3,1,{size},{time}\n"
                       for name, time in [("default", 100), ("sparbit", 10)] for size in (8, 64, 512))
        self.site.run("import", self.write("five.csv", "mpi,collective,algorithm,nodes,ppn,bytes,time_us\n" + rows))
        self.site.run("tune", "--assume", "same-types,full-arguments")
        self.mark_verified()
        self.fake_mpi("ompi_info", f"Open MPI v5.0.7\npath:sysconfdir:{self.etc}")
        self.refused("Open MPI 4.1 has no allgather algorithm 7", "--user")
        self.do("install", "--prefix", self.fake, "--assume", "same-types,full-arguments", "--yes")

    def test_a_shared_mpich_site_file_is_never_touched(self):
        (self.fake / "bin/ompi_info").unlink()
        for version, option, cause in [("4.0.2", "", "reads no site file"), ("5.0.2", "", "no site file of its own"),
                                       ("5.0.2", f"--with-configfile={self.fake}-2/mpich.conf", "of its own")]:
            self.fake_mpi("mpichversion", f"MPICH Version:  \t{version}\nMPICH configure: \t--enable-cxx {option}")
            self.refused(cause, "--prefix", self.fake, command="uninstall")
