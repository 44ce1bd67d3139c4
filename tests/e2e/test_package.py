"""The installed product, away from the build tree."""
import pathlib
import re
import shutil
import tarfile
import unittest

from harness import BUILD, COLLTUNE, PROGRAMS, SANITIZED, SOURCE, Case, mpirun, run

PROGRAM = """
#include <colltune.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    colltune_table *table;
    colltune_error error;
    if (argc != 2 || colltune_table_load(argv[1], &table, &error) != COLLTUNE_OK)
        return 1;
    colltune_call call = {COLLTUNE_BCAST, {.nodes = 1, .ppn = 2}, 64};
    puts(colltune_table_lookup(table, COLLTUNE_TARGET_LIBRARY, &call)->choice.algorithm);
    colltune_table_free(table);
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(colltune 0.1 REQUIRED)
add_executable(user user.c)
target_link_libraries(user colltune::colltune)
"""


@unittest.skipIf(SANITIZED, "an outside program cannot link a sanitized library")
class Install(Case):
    def test_a_moved_install_finds_its_probe_its_presets_and_its_library(self):
        run("cmake", "--install", BUILD, "--prefix", self.scratch / "first")
        prefix = (self.scratch / "first").rename(self.scratch / "moved")
        plan = run(prefix / "bin/colltune", "calibrate", "--config", "thorough", "--dry-run", "--",
                   *mpirun(2), cwd="/")
        self.assertIn("1800 s", plan.stdout)

        self.rig([("bcast", name, 1, 2, 64, us) for name, us in [("default", 9), ("binomial", 1)]])
        self.write("CMakeLists.txt", PROJECT)
        flags = run("pkg-config", "--cflags", "--libs", "colltune", env={"PKG_CONFIG_PATH": "moved/lib/pkgconfig"},
                    cwd=self.scratch).stdout.split()
        run("cc", "-std=c11", "-pedantic-errors", self.write("user.c", PROGRAM), *flags, f"-Wl,-rpath,{prefix}/lib",
            "-o", "user", cwd=self.scratch)
        run("cmake", "-B", "made", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=self.scratch)
        run("cmake", "--build", "made", cwd=self.scratch)
        for user in "user", "made/user":
            self.assertEqual(run(self.scratch / user, self.site.dir / "table.json").stdout, "binomial\n")
        for name, public in (("libcolltune", "colltune_"),
                             ("libcolltune_mpi", "(?i)o?mpix?_|colltune_|__asan_default_options$")):
            exported = run("nm", "-D", "--defined-only", "-j", prefix / f"lib/{name}.so").stdout.split()
            self.assertEqual([symbol for symbol in exported if not re.match(public, symbol)], [])
            self.assertRegex(run("objdump", "-p", prefix / f"lib/{name}.so").stdout, f"SONAME +{name}.so.0")
        self.assertNotIn("libmpi", run("ldd", prefix / "bin/colltune").stdout)

        self.rig([("bcast", "colltune.binomial", 1, 2, 64, 1)])
        done = run(prefix / "bin/colltune", "run", "--summary", "--dir", self.site.dir, "--", *mpirun(2),
                   PROGRAMS / "caller", "bcast:2:64")
        self.assertRegex(done.stderr, "bcast +colltune.binomial +1 calls")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"), "needs dpkg-dev and file")
    def test_the_debian_package_names_what_it_needs_and_calibrates(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.scratch)
        package, = self.scratch.glob("colltune_*.deb")
        self.assertRegex(run("dpkg-deb", "--field", package, "Depends").stdout, "libsqlite3-0")
        run("dpkg-deb", "--extract", package, self.scratch / "root")
        plan = run(self.scratch / "root/usr/bin/colltune", "calibrate", "--dry-run", "--", *mpirun(2), cwd="/")
        self.assertIn("1x2", plan.stdout)
        page = (self.scratch / "root/usr/share/man/man1/colltune.1").read_text()
        self.assertRegex(page, r"(?s)\.SS calibrate\n.*\.B \\-\\-budget TIME\n.*\.SS uninstall")

    def test_the_source_archive_has_the_sources_and_no_build(self):
        run("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", self.scratch)
        archive, = self.scratch.glob("colltune-*.tar.gz")
        with tarfile.open(archive) as files:
            names = {pathlib.Path(*pathlib.Path(name).parts[1:]) for name in files.getnames()}
        self.assertLessEqual({path.relative_to(SOURCE) for path in SOURCE.glob("tuner/**/*.c")}, names)
        self.assertEqual([name for name in names if name.parts and name.parts[0] in ("build", ".git")], [])


class Completion(Case):
    def offered(self, *words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _colltune "$1"; echo "${COMPREPLY[*]}"'
        return run("bash", "-c", script, SOURCE / "packaging/colltune.bash", COLLTUNE, *words).stdout.split()

    def test_commands_options_lists_and_launchers(self):
        self.assertEqual(self.offered("cal"), ["calibrate"])
        self.assertEqual(self.offered("calibrate", "--max-b"), ["--max-bytes"])
        self.assertEqual(self.offered("tune", "--assume", "commutative-ops,m"), ["commutative-ops,matching-types"])
        self.assertIn("mpirun", self.offered("run", "--", "mpir"))
        known = re.findall(r"\w+", self.site.run("calibrate", "--collectives", "gossip", status=2).stderr)
        offered = self.offered("calibrate", "--collectives", "")
        blocking = known[known.index("allgather"):known.index("and")]
        self.assertCountEqual(offered, ["all", "nonblocking", *blocking, *("i" + name for name in blocking)])
