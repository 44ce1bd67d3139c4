"""The selector and the rules as environment modules, for one partition and for several."""
import contextlib
import json
import os
import pathlib
import re
import shutil
import sqlite3
import subprocess
import tempfile
import unittest

from harness import (BUILD, COLLTUNE, HAS_HOSTS, HEADER, MPICH, MPIRUN, NETLAB, PROBE, PROGRAMS, SANITIZED, SOURCE,
                     Case, Site, installed_mpi, mpirun, run)
from selector import summary_of
from test_guest import TOOL, lines_of
from test_installing import MODULES, snapshot

PROGRAM = PROGRAMS / "caller", "bcast:2:64"
RELEASED = SOURCE / "tests/data/released/90f6b8d"
ELSEWHERE = {"processors": ["Another Processor (1/2)"], "networks": []}
skip_on_other_releases = unittest.skipUnless(installed_mpi() == "openmpi-4.1.4", "needs the released files' MPI")
skip_without_modules = unittest.skipUnless(MODULES.exists(), "needs environment-modules")
skip_if_sanitized = unittest.skipIf(SANITIZED, "a shell cannot preload a sanitized library")


def timings(own, mpis="binomial", layout=(2, 1)):
    times = {"default": 100, mpis: 50, f"colltune.{own}": 10}
    return [("bcast", name, *layout, size, time) for name, time in times.items() for size in (8, 64, 512)]


def served_by(own):
    return {("bcast", f"colltune.{own}"): 1}


def this_processor(cache=[]):
    if not cache:
        cache.append(re.search("fact processors (.*)", run(*mpirun(2), PROBE, "search").stdout)[1])
    return cache[0]


def here(**more):
    return {"processors": [this_processor()], "networks": [], **more}


class ModuleCase(Case):
    def setUp(self):
        super().setUp()
        plain = tempfile.TemporaryDirectory()
        self.addCleanup(plain.cleanup)
        self.plain = pathlib.Path(plain.name)
        self.module = self.plain / "modules/tuned"

    def tuned(self, own, hardware=None, mpis="binomial", layout=(1, 2)):
        site = Site(tempfile.mkdtemp(dir=self.scratch))
        self.rig(timings(own, mpis, layout), site=site)
        path = site.dir / "table.json"
        table = json.loads(re.sub(r'("verified":\s*)false', r"\1true", path.read_text()))
        path.write_text(json.dumps({**table, **({"hardware": hardware} if hardware else {})}))
        return site

    def install(self, site, *words, **how):
        return site.run("install", "--yes", "--module", self.module, *words, **how)

    def shell(self, steps="module load tuned"):
        return ["bash", "-c", f'. {MODULES} && module use "$0" && {steps} && exec "$@"', self.module.parent]

    def job(self, **env):
        return run(*self.shell(), *mpirun(2), *PROGRAM, env={"COLLTUNE_SUMMARY": "1", **env})

    def assert_untuned(self, done, reason):
        self.assertEqual((summary_of(done), len(lines_of(done))), ({}, 1), done.stderr)
        self.assertIn(reason, done.stderr)


@skip_without_modules
@skip_if_sanitized
class Selector(ModuleCase):
    def test_it_outlives_the_directory_and_colltune(self):
        prefix = self.scratch / "prefix"
        for name in ("bin/colltune", "lib/libcolltune_mpi.so", "lib/colltune/selector.so",
                     "libexec/colltune/colltune-agent"):
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BUILD / name, prefix / name)
        site = self.tuned("pipeline")
        run(prefix / "bin/colltune", "install", "--dir", site.dir, "--selector", "--module", self.module, "--yes",
            umask=0o077)
        shutil.rmtree(site.dir)
        shutil.rmtree(prefix)
        self.assertTrue(all(mode & 0o004 for mode, _ in snapshot(self.plain).values()))
        self.assertEqual(summary_of(self.job()), served_by("pipeline"))

    def test_it_gets_along_with_a_sites_tool_and_with_colltune_run(self):
        self.install(self.tuned("pipeline"), "--selector")
        done = self.job(LD_PRELOAD=f"{TOOL} {os.environ.get('LD_PRELOAD', '')}")
        self.assertEqual(summary_of(done), served_by("pipeline"))
        self.assertIn("tool: ", done.stdout)
        trial = "--dir", self.tuned("binomial").dir, "--summary", "--", *mpirun(2), *PROGRAM
        done = run(*self.shell(), COLLTUNE, "run", *trial)
        self.assertEqual((summary_of(done), lines_of(done)), (served_by("binomial"), []))
        done = run(*self.shell(), COLLTUNE, "profile", "--json", "--selector", *trial, cwd=self.scratch)
        self.assertEqual([row["count"] for row in json.loads(done.stdout)["collectives"]], [1])

    @unittest.skipIf(MPICH, "Hydra does not look there")
    def test_mpirun_still_finds_a_program_by_its_bare_name(self):
        self.install(self.tuned("pipeline"), "--selector")
        for options, folder in ([], PROGRAMS), (["--path", PROGRAMS], self.scratch):
            run(*self.shell(), *mpirun(2, *options), "caller", PROGRAM[1], cwd=folder)

    def test_it_holds_a_table_for_each_hardware_and_partition(self):
        self.install(self.tuned("binary_tree", ELSEWHERE), "--selector")
        self.assert_untuned(self.job(), "was made for other hardware: Another Processor")
        self.assertEqual(summary_of(self.job(COLLTUNE_ANY_HARDWARE="1")), served_by("binary_tree"))
        self.install(self.tuned("binomial", here(partition="short")), "--selector")
        self.install(self.tuned("knomial", here(partition="long")), "--selector")
        self.assertIn("It replaces", self.install(self.tuned("pipeline", here(partition="long")), "--selector").stdout)
        self.assertEqual(self.module.read_text().count("# Table "), 3)
        for partition, own in ("short", "binomial"), ("long", "pipeline"), ("debug", "pipeline"):
            self.assertEqual(summary_of(self.job(SLURM_JOB_PARTITION=partition)), served_by(own))

    def test_a_table_can_be_used_elsewhere_on_purpose(self):
        site = self.tuned("pipeline", ELSEWHERE)
        job = "--summary", "--", *mpirun(2), *PROGRAM
        self.assert_untuned(site.run("run", *job), "other hardware")
        self.assertEqual(summary_of(site.run("run", "--any-hardware", *job)), served_by("pipeline"))
        self.install(site, "--selector", "--any-hardware")
        self.assertEqual(summary_of(self.job()), served_by("pipeline"))

    def test_what_is_unfit_is_refused(self):
        site = self.tuned("pipeline")
        self.assertIn("needs --module", site.run("install", "--selector", "--user", status=2).stderr)
        self.module = self.plain / "a:b"
        self.assertIn('a path with ":"', self.install(site, "--selector", status=1).stderr)
        site.run("tune")
        self.assertIn("unverified", self.install(site, "--selector", status=1).stderr)
        self.assertEqual(snapshot(self.plain), {})

    @unittest.skipUnless(MPICH, "needs MPICH's binary interface")
    def test_it_can_be_installed_for_a_release_that_has_no_tuning_files(self):
        site = self.tuned("pipeline")
        with contextlib.closing(sqlite3.connect(site.dir / "colltune.db")) as store, store:
            store.execute("UPDATE runs SET mpi = 'mvapich2-2.3.7', build = ''")
        table = site.dir / "table.json"
        table.write_text(json.dumps({**json.loads(table.read_text()), "mpi": "mvapich2-2.3.7"}))
        self.install(site, "--selector")
        self.assertIn("mvapich2-2.3.7", self.module.read_text())

    def test_a_table_that_names_no_hardware_does_not_outlive_the_next_install(self):
        self.install(self.tuned("pipeline"), "--selector")
        self.assertIn("It replaces", self.install(self.tuned("binomial", ELSEWHERE), "--selector").stdout)
        self.assert_untuned(self.job(), "other hardware")

    @skip_on_other_releases
    def test_a_released_table_still_loads(self):
        shutil.copytree(RELEASED, self.site.dir)
        self.assertIn("names no hardware", self.install(self.site, "--selector").stdout)
        done = self.job()
        self.assertEqual((sum(summary_of(done).values()), lines_of(done)), (1, []))


@skip_without_modules
@unittest.skipIf(MPICH, "rules for MPICH need a probe's facts")
class Rules(ModuleCase):
    def loaded(self, **env):
        done = run(*self.shell(), "sh", "-c", 'cat "${OMPI_MCA_coll_tuned_dynamic_rules_filename:-/dev/null}"', env=env)
        return done.stdout, lines_of(done)

    def test_a_module_loads_those_for_this_hardware(self):
        foreign, own = self.tuned("pipeline", ELSEWHERE), self.tuned("pipeline", here(), mpis="basic_linear")
        self.install(foreign)
        rules, (line,) = self.loaded()
        self.assertEqual(rules, "")
        self.assertRegex(line, "no rules are loaded: .* other hardware")
        self.assertEqual(self.loaded(COLLTUNE_ANY_HARDWARE="1"), ((foreign.dir / "openmpi.rules").read_text(), []))
        self.install(own)
        self.install(foreign)
        self.assertEqual(self.loaded(), ((own.dir / "openmpi.rules").read_text(), []))

    def test_a_file_of_settings_takes_no_second_partitions(self):
        def install(site, *words, **how):
            return site.run("install", "--user", "--yes", *words, env={"HOME": str(self.plain)}, **how)
        self.assertIn("cannot tell partitions apart", install(self.tuned("pipeline", here())).stdout)
        before, foreign = snapshot(self.plain), self.tuned("pipeline", ELSEWHERE)
        self.assertIn("Use --module", install(foreign, status=1).stderr)
        self.assertEqual(snapshot(self.plain), before)
        install(foreign, "--any-hardware")


@skip_without_modules
@skip_if_sanitized
class Unloading(ModuleCase):
    def assert_unloads_after(self, *changes):
        """In one shell: load, make the changes, run a program, and unload."""
        steps = ("env >before && module load tuned && env >loaded && echo && read && "
                 "ls && module unload tuned && env >after")
        preload = {"LD_PRELOAD": f"libm.so.6:{os.environ.get('LD_PRELOAD', 'libc.so.6')}"}
        with subprocess.Popen([*self.shell(steps), "true"], cwd=self.scratch, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              env={**os.environ, **preload}) as shell:
            shell.stdout.readline()
            for change in changes:
                change()
            self.assertEqual((shell.communicate("\n")[1], shell.returncode), ("", 0))
        before, loaded, after = ({*(self.scratch / name).read_text().splitlines()} - {"LOADEDMODULES="}
                                 for name in ("before", "loaded", "after"))
        self.assertRegex("".join(loaded - before), r"\.tuned\.colltune")
        self.assertEqual(before ^ after, set())

    def uninstall(self):
        run(COLLTUNE, "uninstall", "--yes", "--module", self.module)

    def test_the_selector_after_a_second_table_and_uninstall(self):
        first, second = self.tuned("pipeline"), self.tuned("binomial", ELSEWHERE)
        for self.module in self.module, self.scratch / "modules [x]/tuned":
            self.install(first, "--selector")
            self.assert_unloads_after(lambda: self.install(second, "--selector"), self.uninstall)
            self.assertIn("has been uninstalled", run(*self.shell(), "true", status=1).stderr)
        self.assertIn("no tuning is installed", run(COLLTUNE, "uninstall", "--module", self.module, status=1).stderr)
        self.install(first, "--selector")
        self.assertEqual(summary_of(self.job()), served_by("pipeline"))

    @unittest.skipIf(MPICH, "rules for MPICH need a probe's facts")
    def test_rules_and_the_selector_after_the_other_has_taken_their_place(self):
        site = self.tuned("pipeline")
        self.install(site)
        self.assert_unloads_after(lambda: self.install(site, "--selector"))
        self.assert_unloads_after(lambda: self.install(site), self.uninstall)

    @skip_on_other_releases
    def test_a_module_of_the_first_release(self):
        self.module.parent.mkdir()
        shutil.copy(SOURCE / "tests/data/released/90f6b8d.module", self.module)
        self.assert_unloads_after(self.uninstall)


@unittest.skipUnless(MODULES.exists() and HAS_HOSTS and not MPICH and not SANITIZED,
                     "needs environment-modules, Open MPI, root and iproute2")
class OtherHosts(ModuleCase):
    def test_mpirun_tunes_hosts_that_it_reaches_as_by_ssh(self):
        agent = self.plain / "agent"
        agent.write_text('#!/bin/sh\nhost=$1; shift\n'
                         'exec env -i PATH="$PATH" HOME="$HOME" "$NETLAB_ENTER" "$host" sh -c "$*"\n')
        agent.chmod(0o755)
        site = self.tuned("pipeline", layout=(2, 1))
        for self.module in self.module, self.scratch / "modules/tuned":
            self.install(site, "--selector")
            done = run(NETLAB, "-n", 2, "--", "env", f"OMPI_MCA_plm_rsh_agent={agent}",
                       f"PRTE_MCA_plm_ssh_agent={agent}", "COLLTUNE_SUMMARY=1",
                       *self.shell(), "mpirun", "-np", 2, *PROGRAM, timeout=60)
            self.assertEqual((summary_of(done), lines_of(done)), (served_by("pipeline"), []))

    @unittest.skipUnless(shutil.which("slurmctld") and MPIRUN.startswith("/usr/bin/"), "needs Slurm and Debian's MPI")
    def test_each_of_slurms_partitions_gets_its_own(self):
        for part, own, mpis in ("part0", "pipeline", "binomial"), ("part1", "binomial", "basic_linear"):
            rows = [",".join(map(str, (installed_mpi(), *row))) for row in timings(own, mpis)]
            (self.plain / f"{part}.csv").write_text("\n".join([HEADER, *rows]))
        run(NETLAB, "-n", 6, "-s", 2, "-r", "500mbit,1gbit,700mbit", "--", SOURCE / "tests/testbed/slurmlab",
            SOURCE / "tests/e2e/partitions_session.sh", MODULES, *PROGRAM, cwd=self.plain,
            env={"PATH": f"{COLLTUNE.parent}:{os.environ['PATH']}"})

        def said(name):
            return subprocess.CompletedProcess([], 0, stderr=(self.plain / f"{name}.log").read_text())
        for name, own in dict(part0="pipeline", part1="binomial", mpirun="binomial", uninstalled="pipeline").items():
            self.assertEqual((summary_of(said(name)), lines_of(said(name))), (served_by(own), []), name)
        self.assert_untuned(said("part2"), "Ethernet 700 Mbit/s in partition part2")
        self.assert_untuned(said("across"), "Ethernet 1 Gbit/s and Ethernet 500 Mbit/s")
        self.assertEqual((sum(summary_of(said("one-node")).values()), lines_of(said("one-node"))), (1, []))
        self.assertEqual(said("unloaded").stderr, "")
        self.assertEqual((self.plain / "after.env").read_text().replace("LOADEDMODULES=\n", ""),
                         (self.plain / "before.env").read_text().replace("LOADEDMODULES=\n", ""))
        self.assertRegex(said("mixing").stderr, "another network: .*500 Mbit/s.*1 Gbit/s")
        self.assertRegex(said("rules-part0").stderr, r"\b6 0 0\b")
        self.assertRegex(said("rules-part1").stderr, r"\b1 0 0\b")
        self.assertRegex(said("rules-part2").stderr, "^colltune: no rules are loaded: all 2 tables .*\n$")
        self.assertRegex(said("rules-salloc").stderr, "^colltune: no rules are loaded: .* partition part1; .*\n$")
