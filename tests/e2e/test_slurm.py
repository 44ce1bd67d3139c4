"""Calibrations as jobs of a real Slurm."""
import json
import os
import shutil
import unittest

from harness import BUILD, COLLTUNE, HAS_HOSTS, NETLAB, SANITIZED, SOURCE, Case, mpirun, rows_of, run


def timings_asked_for(commands):
    for words in map(str.split, commands.splitlines()):
        if words[0] == "layout":
            layout = tuple(words[1:])
        for at in range(7, len(words) if words[0] == "time" else 0, 4):
            yield (words[1], *layout, words[2], *words[at:at + 4])


@unittest.skipUnless(HAS_HOSTS and shutil.which("slurmctld") and not SANITIZED, "needs root, iproute2 and Slurm")
class RealSlurm(Case):
    def test_a_cancelled_job_resumes_without_measuring_again(self):
        run(NETLAB, "-n", 4, "--", SOURCE / "tests/testbed/slurmlab", SOURCE / "tests/e2e/slurm_session.sh",
            SOURCE / "configs/calibrate.sbatch", cwd=self.scratch,
            env={"PATH": f"{COLLTUNE.parent}:{os.environ['PATH']}"})

        def text(name):
            return (self.scratch / name).read_text()
        self.assertRegex(text("first.log"), r"job 1 has .* left, so the budget is 4\d s")
        self.assertNotIn(str(BUILD), text("left-behind"))
        self.assertNotIn("crashed", text("first.log"))

        self.site.dir = self.scratch / "colltune-out"
        first = rows_of(text("first.csv"))
        self.assertIn("4", {row["nodes"] for row in first})
        self.assertEqual([row for row in first if row not in self.site.export()], [])
        had = {tuple(row[key] for key in "collective nodes ppn bytes algorithm segment fanout radix".split())
               for row in first if float(row["spread"] or 0) <= 0.25}
        asked = set(timings_asked_for(text("search.commands")))
        self.assertTrue(any(timing[0] == "bcast" for timing in asked))
        self.assertEqual(asked & had, set())
        plain = [(row["algorithm"], row["nodes"], row["bytes"]) for row in self.site.export()
                 if row["collective"] == "point_to_point"]
        self.assertEqual(len(plain), len(set(plain)))
        self.assertIn(("distant_half_rtt", "4", "8"), plain)
        self.assertEqual(self.site.json("explain")["switches"], [{"basis": "Slurm's topology", "leaf_nodes": 3}])
        self.assertRegex(text("second.log"), "The report is")
        self.assertEqual(len(self.site.outputs()), 3)

        self.assertIn("trying srun --mpi=pmix instead", text("third.log"))
        self.assertEqual(max(layout["nodes"] for layout in json.loads(text("plan.json"))["layouts"]), 4)


class TimeLeft(Case):
    def plan(self, answer, **how):
        self.write("squeue", f"#!/bin/sh\necho {answer}\n").chmod(0o755)
        return self.site.run("calibrate", "--dry-run", "--json", "--budget", "48h", "--", *mpirun(2), **how,
                             env={"PATH": f"{self.scratch}:{os.environ['PATH']}", "SLURM_JOB_ID": "7"})

    def test_the_budget_follows_each_form_of_squeues_answer(self):
        for answer, budget in ("1-00:00:00", 77755), ("1:00:00", 3235), ("UNLIMITED", 172800):
            self.assertEqual(json.loads(self.plan(answer).stdout)["budget_s"], budget)
        self.assertIn("may outlast it", self.plan("INVALID").stderr)
        self.assertIn("only 4 s left", self.plan("0:04", status=1).stderr)
