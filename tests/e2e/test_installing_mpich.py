"""Installing a tuning for MPICH, whose messages show which algorithm ran."""
import pathlib
import re
import shutil
import unittest

import test_mpich
from harness import MPICH, PROGRAMS, Case, mpirun, run
from test_installing import MODULES, snapshot


@unittest.skipUnless(MPICH and MODULES.exists(), "needs a build for MPICH, and environment-modules")
class InstallingMpich(Case):
    def sent(self, steps):
        shell = ["bash", "-c", f'. {MODULES} && module use "$0" && {steps} && exec "$@"', self.scratch / "modules"]
        out = run(*shell, *mpirun(2), PROGRAMS / "caller", "allreduce:2:8192",
                  env={"SHOW_MESSAGES": "1", **test_mpich.OWN_NODES}).stdout
        return out.split("begin\n")[1].split("end\n")[0].split()[1::2]

    def test_a_module_is_the_way_in(self):
        self.real = self.site
        self.site.run("calibrate", "--budget", "40s", "--collectives", "barrier", "--", *mpirun(2))
        rows = test_mpich.winning({"allreduce": "recursive_doubling"}, [(2, 1), (1, 2)])
        site = test_mpich.Mpich.rigged(self, "rigged", rows)
        table = site.dir / "table.json"
        table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))

        prefix = pathlib.Path(shutil.which("mpichversion")).parents[1]
        for place in (["--user"], ["--prefix", prefix]):
            self.assertIn("use --module", site.run("install", "--dry-run", *place, status=1).stderr)

        site.run("install", "--yes", "--module", self.scratch / "modules/tuned")
        shutil.rmtree(site.dir)
        self.assertEqual(self.sent("module load tuned"), ["8192"])
        self.assertEqual(self.sent("module load tuned && module unload tuned"), ["4096", "4096"])
        copies = snapshot(self.scratch / "modules/.tuned.colltune")
        site.run("uninstall", "--yes", "--module", self.scratch / "modules/tuned")
        self.assertFalse((self.scratch / "modules/tuned").exists())
        self.assertEqual(snapshot(self.scratch / "modules/.tuned.colltune"), copies)
