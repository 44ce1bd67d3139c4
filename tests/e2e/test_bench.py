"""colltune bench, and the probes that only it runs."""
import json
import unittest

from harness import BUILD, PROGRAMS, Case, Site, installed_mpi, mpirun, rows_of, run

QUICK = "--max-repeats", 6


class BenchCase(Case):
    def bench(self, *words, ranks=2, preload=(), **how):
        return self.site.run("bench", *words, "--", *mpirun(ranks, *preload), **how)

    def timings(self, *words, **how):
        return rows_of(self.bench("--csv", *words, **how).stdout)

    def timings_used(self, site=None):
        return sum(row["timings"] for row in (site or self.site).json("explain")["errors"])


class Collectives(BenchCase):
    def test_algorithms_are_timed_over_a_range_and_feed_the_tuner(self):
        rows = self.timings("BCAST", "--algorithm", "Pipeline, default", "--segment", "1K", "--min-bytes", 1000,
                            "--max-bytes", 5000, "--confidence", "99%", "--precision", "50%")
        self.assertEqual([(row["algorithm"], row["segment"], int(row["bytes"])) for row in rows],
                         [(*choice, size) for size in (1000, 2000, 4000, 5000)
                          for choice in (("default", "0"), ("pipeline", "1024"))])
        for row in rows:
            low, median, high = (float(row[name]) for name in ("low_us", "time_us", "high_us"))
            # Fewer than eight timings give no interval at 99%.
            self.assertTrue(low <= median <= high and int(row["repeats"]) >= 8, row)
            self.assertTrue(high - low <= 1.001 * median or row["repeats"] == "200", row)
        self.assertEqual(self.timings_used(), 8)

    def test_other_methods_and_uneven_blocks_are_kept_but_decide_nothing(self):
        for method in "root", "slowest":
            self.assertEqual(len(self.timings("allreduce", "--bytes", 64, "--method", method, *QUICK)), 1)
        counts = [len(self.timings(name, "--algorithm", "all", "--factors", "1,0,6.5", "--bytes", "2K", *QUICK,
                                   ranks=5)) for name in ("allgatherv", "alltoallv", "gatherv", "scatterv")]
        self.assertGreaterEqual(min(counts), 3)
        asides = self.site.json("explain")["asides"]
        self.assertEqual(len(asides), 2 + sum(counts))
        self.assertTrue(all("loggp_error" in row for row in asides if row["algorithm"] != "default"))
        self.assertRegex(self.site.run("explain").stdout, r"gatherv +colltune.linear +1 +5 +clock +1 0 6.5 ")
        copy = Site(self.scratch / "copy")
        copy.run("import", self.write("all.csv", self.site.run("export").stdout))
        self.assertEqual(copy.export(), self.site.export())
        self.assertEqual((self.timings_used(), self.timings_used(copy)), (0, 0))

    def test_wrong_data_is_found_and_fails(self):
        dropper = ("-x", f"LD_PRELOAD={PROGRAMS}/libdropper.so")
        done = self.bench("scatterv", "--csv", "--algorithm", "default,colltune.binomial", "--factors", "1,3",
                          "--bytes", 64, *QUICK, preload=dropper, status=1)
        self.assertIn("scatterv (default) returned wrong data", done.stderr)
        self.assertEqual([row["algorithm"] for row in rows_of(done.stdout)], ["colltune.binomial"])
        self.assertIn("for wrong data: 1", self.bench("alltoallv", "--factors", "1,3", "--bytes", 64, *QUICK,
                                                      preload=dropper, status=1).stderr)
        self.assertIn("for wrong data: 27", self.bench("one_sided", "--bytes", 64, *QUICK, preload=dropper,
                                                       status=1).stderr)

    def test_misuse_names_its_cause(self):
        for words, cause in [(["teleport"], "unknown probe"), (["bcast", "--factors", "1,2"], "--factors is for"),
                             (["gatherv", "--factors", "0,0"], "not all 0"), (["put", "--method", "root"], "own way"),
                             (["bcast", "--max-repeats", 5], "too few"), (["gap", "--algorithm", "ring"], "only a"),
                             (["bcast", "--algorithm", "ring"], "for bcast there are"),
                             (["bcast", "--segment", "1K"], "takes --segment"),
                             (["gatherv", "--factors", "1,2,3"], "3 factors for 2 ranks"),
                             (["bcast", "--nodes", 2], "the launcher gives 1 x 2")]:
            with self.subTest(words):
                self.assertIn(cause, self.bench(*words, status=2).stderr)
        self.assertIn("will not fit", self.bench("bcast", "--max-bytes", "8G", status=1).stderr)


class Quantities(BenchCase):
    def test_one_sided_transfers_are_fitted_beside_the_two_sided(self):
        self.assertEqual(len(self.timings("one-sided", "--min-bytes", "8K", "--max-bytes", "32K", *QUICK)), 27 * 3)
        self.assertEqual(len(self.timings("comm", *QUICK, ranks=3)), 2)
        shown = self.site.json("explain")
        paths = {"within a node", *(f"within a node, {transfer} under {by}" for transfer in ("put", "get", "accumulate")
                                    for by in ("fence", "pscw", "lock"))}
        self.assertEqual([{row["path"] for row in shown[theory]} for theory in ("hockney", "loggp")], [paths] * 2)
        self.assertEqual([sorted(row) for row in shown["communicators"]], [["dup_us", "free_us", "nodes", "ppn"]])

    def test_sub_groups_of_a_larger_window_get_the_right_data(self):
        self.assertEqual(len(self.timings("one_sided", "--ppn", 5, "--bytes", 256, *QUICK, ranks=5)), 27)
        self.assertEqual(len(self.site.json("explain")["asides"]), 27)


@unittest.skipUnless((BUILD / "libexec/colltune/colltune-probe-smpi").exists(), "needs SimGrid")
class Simulated(BenchCase):
    def times(self, *words):
        self.write("hosts", "".join(f"n{rank}\n" for rank in range(8)))
        return self.site.json("bench", "--bytes", "1M", *words, "--", "smpirun", "-np", 8, "-platform",
                              BUILD / "share/colltune/fat-tree.xml", "-hostfile", "hosts", cwd=self.scratch)["timings"]

    def test_the_methods_agree_on_a_long_call(self):
        clock, *others = (self.times("bcast", "--algorithm", "binomial_tree", "--method", method)[0]["time_us"]
                          for method in ("clock", "slowest", "root"))
        for other in others:
            self.assertAlmostEqual(other / clock, 1, delta=0.2)

    def test_the_models_follow_uneven_blocks(self):
        rows = self.times("allgatherv", "--algorithm", "ompi_bruck,ompi_neighborexchange,ring",
                          "--factors", "1,1,1,1,1,1,1,25")
        # With equal blocks, all three move the same number of bytes.
        self.assertGreater(rows[2]["time_us"], 2 * rows[0]["time_us"])
        for row in rows:
            self.assertAlmostEqual(row["loggp_us"] / row["time_us"], 1, delta=0.15)


class UnevenInTheSelector(Case):
    def test_gatherv_and_scatterv_hold_at_their_edges(self):
        self.assertEqual(run(*mpirun(4), PROGRAMS / "lopsided").stdout, "")

    def test_thresholds_in_a_table_leave_them_to_the_mpi(self):
        def blocks(*names):
            rules = [{"from_bytes": 64 * i, "algorithm": name, "basis": "measured"} for i, name in enumerate(names)]
            return {"blocks": [{"from_ppn": 1, "from_ranks": 1, "rules": rules}], "predictions": []}
        self.site.dir.mkdir()
        (self.site.dir / "table.json").write_text(json.dumps({
            "format": "colltune-table", "version": 1, "mpi": installed_mpi(), "assumptions": [], "library": {},
            "selector": {"gatherv": blocks("colltune.binomial", "default"), "scatterv": blocks("colltune.binomial")}}))
        done = self.site.run("run", "--summary", "--", *mpirun(3), PROGRAMS / "caller", "gatherv:3:8", "scatterv:3:8")
        self.assertRegex(done.stderr, r"gatherv +default +1 calls\n.*scatterv +colltune.binomial +1 calls")
