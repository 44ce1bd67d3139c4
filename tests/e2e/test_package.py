"""The installed product, away from the build tree."""
import unittest

from harness import BUILD, PROGRAMS, SANITIZED, Case, mpirun, run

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


@unittest.skipIf(SANITIZED, "an outside program cannot link a sanitized library")
class Install(Case):
    def test_a_moved_install_finds_its_probe_its_presets_and_its_library(self):
        run("cmake", "--install", BUILD, "--prefix", self.scratch / "first")
        prefix = (self.scratch / "first").rename(self.scratch / "moved")
        plan = run(prefix / "bin/colltune", "calibrate", "--config", "thorough", "--dry-run", "--",
                   *mpirun(2), cwd="/")
        self.assertIn("1800 s", plan.stdout)

        self.rig([("bcast", name, 1, 2, 64, us) for name, us in [("default", 9), ("binomial", 1)]])
        library, = prefix.glob("lib*/**/libcolltune.so")
        run("cc", "-std=c11", "-pedantic-errors", self.write("user.c", PROGRAM), "-I", prefix / "include",
            library, f"-Wl,-rpath,{library.parent}", "-o", self.scratch / "user")
        self.assertEqual(run(self.scratch / "user", self.site.dir / "table.json").stdout, "binomial\n")
        exported = run("nm", "-D", "--defined-only", "-j", library).stdout.split()
        self.assertEqual([name for name in exported if not name.startswith("colltune_")], [])

        self.rig([("bcast", "colltune.binomial", 1, 2, 64, 1)])
        done = run(prefix / "bin/colltune", "run", "--summary", "--dir", self.site.dir, "--", *mpirun(2),
                   PROGRAMS / "caller", "bcast:2:64")
        self.assertRegex(done.stderr, "bcast +colltune.binomial +1 calls")
