"""Calibrating a simulated cluster."""
import unittest

from harness import ASSUME_ALL, BUILD, Case

PLATFORMS = BUILD / "share/colltune"


@unittest.skipUnless((BUILD / "libexec/colltune/colltune-probe-smpi").exists(), "needs SimGrid")
class SimGrid(Case):
    def calibrate(self, platform, *words, ppn=2, **how):
        # smpirun cannot take a path with a space.
        self.write("hosts", "".join(f"n{rank // ppn}\n" for rank in range(16)))
        return self.site.run("calibrate", "--budget", "20s", *ASSUME_ALL, *words, "--", "smpirun",
                             "-np", 16, "-platform", PLATFORMS / platform, "-hostfile", "hosts",
                             cwd=self.scratch, **how)

    def test_a_fat_tree_is_tuned_beyond_its_allocation(self):
        self.calibrate("fat-tree.xml", "--collectives", "allreduce,bcast", "--max-nodes", 16)
        rows = self.site.export()
        self.assertEqual({row["mpi"][:4] for row in rows}, {"smpi"})
        self.assertLessEqual({("1", "2"), ("3", "1"), ("8", "2")}, {(row["nodes"], row["ppn"]) for row in rows})
        answers = self.site.select([("allreduce", 16, 2, 2 ** k) for k in range(3, 21)])
        self.assertEqual({answer["basis"] for answer in answers if answer["basis"]}, {"extrapolated"})
        self.assertIn("another machine", self.calibrate("dragonfly.xml", status=1).stderr)

    def test_an_algorithm_that_aborts_is_recorded_and_the_rest_go_on(self):
        done = self.calibrate("dragonfly.xml", "--collectives", "bcast", "--max-bytes", "64K", ppn=1)
        self.assertRegex(done.stdout, r"bcast +ompi_split_bintree +crashed")
        self.assertLessEqual({"binomial_tree", "flattree", "scatter_rdb_allgather"},
                             {row["algorithm"] for row in self.site.export()})

    def test_jobs_on_part_of_each_node_are_timed_between_the_layouts_of_the_grid(self):
        self.calibrate("fat-tree.xml", "--collectives", "allreduce", "--max-bytes", "256", ppn=8)
        self.assertLess({"1", "4", "8"}, {row["ppn"] for row in self.site.export() if row["nodes"] == "2"})
