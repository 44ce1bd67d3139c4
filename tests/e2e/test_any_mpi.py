"""MPIs that colltune does not know, or once took for another."""
import contextlib
import json
import pathlib
import re
import shutil
import sqlite3
import unittest

from harness import MPICH, PROGRAMS, SOURCE, Case, installed_mpi, mpirun, run
from selector import SelectorCase, block, rule


@unittest.skipIf(MPICH, "needs Open MPI's library")
class Unknown(SelectorCase):
    def test_it_gets_its_own_name_and_a_calibration_of_the_selector(self):
        library = pathlib.Path(re.search(r"libmpi\S* => (\S+)", run("ldd", PROGRAMS / "caller").stdout)[1])
        renamed = self.scratch / library.name
        renamed.write_bytes(library.read_bytes().replace(b"Open MPI v%", b"Acme MPI v%"))
        acme = {"LD_LIBRARY_PATH": str(self.scratch)}
        summary = self.site.json("calibrate", "--budget", "2s", "--collectives", "barrier", "--", *mpirun(2), env=acme)
        self.assertEqual(summary["mpi"], "acmempi-" + installed_mpi().split("-")[1])
        timed = {row["algorithm"].split(".")[0] for row in self.site.export() if row["collective"] == "barrier"}
        self.assertEqual(timed, {"default", "colltune"})
        self.assertEqual(list(self.site.dir.glob("*.conf")), [])

        self.write_table({"bcast": [block(rule("colltune.binomial"))]}, mpi=summary["mpi"])
        self.assert_served(self.with_selector(*mpirun(2), PROGRAMS / "caller", "bcast:2:64", env=acme), "bcast")


class Misnamed(Case):
    def stored_as(self, mpi, build):
        shutil.copytree(SOURCE / "tests/data/released/90f6b8d", self.site.dir, dirs_exist_ok=True)
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            store.execute("UPDATE runs SET mpi = ?, build = ?", (mpi, build))
        table = self.site.dir / "table.json"
        table.write_text(json.dumps({**json.loads(table.read_text()), "mpi": mpi}))

    def test_a_store_takes_the_true_name_and_keeps_its_timings(self):
        self.stored_as("smpi-4.1", "SMPI Version 4.1. Copyright The SimGrid Team")
        simulated = self.site.export()
        self.assertEqual({row["mpi"] for row in simulated}, {"smpi-4.1"})
        self.stored_as("smpi-4.1", "MVAPICH Version:        4.1")
        self.assertEqual(self.site.export(), [{**row, "mpi": "mvapich-4.1"} for row in simulated])
        self.assertEqual(self.site.json("tune")["mpi"], "mvapich-4.1")
