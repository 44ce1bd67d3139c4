"""Output is the same in any locale. Turkish has a decimal comma, and its I is no capital i."""
import json
import os
import tempfile
import unittest

from harness import PROGRAMS, Case, Site, installed_mpi, mpirun, run

TURKISH = "tr_TR.ISO-8859-9"


@unittest.skipUnless(os.path.exists("/usr/share/i18n/locales/tr_TR"), "needs the sources of locales")
class Locales(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", f"{folder.name}/{TURKISH}")
        cls.locales = [{"LC_ALL": "C"}, {"LC_ALL": TURKISH, "LOCPATH": folder.name}]

    def in_both(self, command, *words):
        """Runs the program in each locale, and checks that it kept the one that it set."""
        for env, half in zip(self.locales, ("0.5", "0,5")):
            done = self.site.run(*command, "--", *mpirun(2), PROGRAMS / "localised", *words, env=env)
            self.assertIn(f"a half is {half}\n", done.stderr)
            yield done

    def test_commands_print_and_write_the_same(self):
        rows = [f"{installed_mpi()},MPI_Bcast,{name},4,1,{size},{us + size / 7}" for size in (8, 64, 512)
                for name, us in (("default", 1000.5), ("BINOMIAL", 10.25))]
        sweep = self.write("sweep.csv", "\n".join(["MPI,COLLECTIVE,ALGORITHM,NODES,PPN,BYTES,TIME_US", *rows]))
        seen = []
        for env in self.locales:
            site = Site(self.scratch / env["LC_ALL"])
            site.run("import", sweep, env=env)
            site.run("tune", env=env)
            seen.append([site.run(command, text="collective,nodes,ppn,bytes\nbcast,4,1,64\n", env=env).stdout
                         for command in ("export", "select", "explain")] + [site.outputs()["table.json"]])
        self.assertRegex(seen[0][1], r"binomial,19\.\d+,")
        self.assertEqual(*seen)

    def test_the_library_and_the_selector_read_a_table_the_same(self):
        rule = {"from_bytes": 0.0, "algorithm": "colltune.binomial", "basis": "measured"}
        self.site.dir.mkdir()
        table = self.write("out/table.json", json.dumps({
            "format": "colltune-table", "version": 1, "mpi": installed_mpi(), "assumptions": [], "library": {},
            "selector": {"MPI_Bcast": {"blocks": [{"from_ppn": 1, "from_ranks": 1, "rules": [rule]}],
                                       "predictions": [{"nodes": 1, "ppn": 2, "bytes_ns": [[64, 2500.0]]}]}}}))
        for done in self.in_both(["run", "--summary"], table):
            self.assertEqual(done.stdout, "colltune.binomial 2500\n")
            self.assertRegex(done.stderr, r"colltune: bcast +colltune.binomial +1500 calls")

    def test_the_profiler_records_the_same(self):
        for _ in self.in_both(["profile"]):
            call, = json.loads((self.site.dir / "workload.json").read_text())["calls"]
            self.assertGreater(call.pop("time_us"), 0)
            self.assertEqual(call, {"collective": "bcast", "nodes": 1, "ppn": 2, "bytes": 64, "count": 1500,
                                    "element_bytes": 1})
