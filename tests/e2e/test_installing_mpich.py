"""Installing a tuning for MPICH, whose messages show which algorithm ran."""
import os
import pathlib
import re
import shutil
import tempfile
import unittest

import test_mpich
from harness import KIN, PROGRAMS, Case, installed_mpi, mpirun, run
from test_installing import MODULES, snapshot

TUNED, UNTUNED = ([str(size)] * (8192 // size) for size in (test_mpich.RIVAL_BYTES, test_mpich.DEFAULT_BYTES))
LIBRARY = pathlib.Path(re.search(r"libmpi\S* => (\S+)", run("ldd", PROGRAMS / "caller").stdout)[1])


@unittest.skipUnless(KIN in ("mpich", "mvapich") and MODULES.exists(),
                     "needs a build for MPICH or MVAPICH, and environment-modules")
class InstallingMpich(Case):
    def sent(self, steps, *options):
        shell = ["bash", "-c", f'. {MODULES} && module use "$0" && {steps} && exec "$@"', self.scratch / "modules"]
        out = run(*shell, *mpirun(2, *options), PROGRAMS / "caller", "allreduce:2:8192",
                  env={"SHOW_MESSAGES": "1", **test_mpich.OWN_NODES}).stdout
        return out.split("begin\n")[1].split("end\n")[0].split()[1::2]

    def tune(self):
        self.real = self.site
        self.site.run("calibrate", "--budget", "40s", "--collectives", "barrier", "--", *mpirun(2))
        rows = test_mpich.winning({"allreduce": test_mpich.RIVAL}, [(2, 1), (1, 2)])
        site = test_mpich.Mpich.rigged(self, "rigged", rows)
        table = site.dir / "table.json"
        table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))
        return site

    def with_own_site_file(self):
        """A prefix like one that was built --with-configfile: its copy of the library reads ./etc/mpich.conf."""
        code = LIBRARY.read_bytes()
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        prefix = pathlib.Path(scratch.name)
        (prefix / LIBRARY.name).write_bytes(code.replace(b"/etc/mpich.conf\0", b"etc/mpich.conf\0\0"))
        for folder in "bin", "etc":
            (prefix / folder).mkdir()
        (prefix / "bin/mpichversion").write_text(
            f"#!/bin/sh\necho {KIN.upper()} Version: {installed_mpi().split('-')[1]}\n"
            f"echo {KIN.upper()} configure: --with-configfile={prefix}/etc/mpich.conf\n")
        (prefix / "bin/mpichversion").chmod(0o755)
        return prefix, ("-wdir", prefix, "-x", f"LD_LIBRARY_PATH={LIBRARY.parent}",
                        "-x", f"LD_PRELOAD={os.environ['LD_PRELOAD']}:{prefix / LIBRARY.name}")

    @unittest.skipUnless(b"/etc/mpich.conf\0" in LIBRARY.read_bytes(), "needs an MPICH that reads /etc/mpich.conf")
    def test_a_prefix_with_a_site_file_of_its_own(self):
        prefix, launch = self.with_own_site_file()
        site, conf = self.tune(), prefix / "etc/mpich.conf"
        install = ("install", "--yes", "--prefix", prefix)
        for line in ("COLL_SELECTION_TUNING_JSON_FILE=/a", "COLL_SELECTION_TUNING_JSON_FILE:force=/a",
                     "ALLREDUCE_INTRA_ALGORITHM=nb"):
            conf.write_text(f"# The site's\nMPIR_CVAR_{line}\n")
            self.assertIn("mpich.conf:2 fixes", site.run(*install, status=1).stderr)
        conf.unlink()
        conf.symlink_to(self.write("linked.conf", ""))
        self.assertIn("at a space", site.run(*install, status=1).stderr)
        conf.unlink()

        conf.write_text("MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=auto")
        before = snapshot(prefix / "etc")
        site.run(*install)
        shutil.rmtree(site.dir)
        self.assertEqual(self.sent("true", *launch), TUNED)
        site.run("uninstall", "--yes", "--prefix", prefix)
        self.assertEqual(self.sent("true", *launch), UNTUNED)
        self.assertEqual(snapshot(prefix / "etc"), before)

    def test_a_module_is_the_usual_way_in(self):
        site = self.tune()
        self.assertIn("use --module", site.run("install", "--dry-run", "--user", status=1).stderr)
        prefix = pathlib.Path(shutil.which("mpichversion")).parents[1]
        if "--with-configfile" not in run("mpichversion").stdout:
            self.assertIn("use --module", site.run("install", "--dry-run", "--prefix", prefix, status=1).stderr)

        site.run("install", "--yes", "--module", self.scratch / "modules/tuned")
        shutil.rmtree(site.dir)
        self.assertEqual(self.sent("module load tuned"), TUNED)
        self.assertEqual(self.sent("module load tuned && module unload tuned"), UNTUNED)
        copies = snapshot(self.scratch / "modules/.tuned.colltune")
        site.run("uninstall", "--yes", "--module", self.scratch / "modules/tuned")
        self.assertIn("has been uninstalled", (self.scratch / "modules/tuned").read_text())
        self.assertEqual(snapshot(self.scratch / "modules/.tuned.colltune"), copies)
