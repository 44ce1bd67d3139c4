"""calibrate, tune and verify for one application."""
import json

from harness import PROGRAMS, Case, mpirun


class Workloads(Case):
    def workload(self, *calls, **more):
        keys = "collective", "nodes", "ppn", "bytes", "count"
        return self.write("workload.json", json.dumps({
            "format": "colltune-workload", "version": 1, **more, "calls": [dict(zip(keys, call)) for call in calls]}))

    def rig_a_close_call(self):
        """One rule must serve all sizes of a scan, and each algorithm gains more at one end."""
        self.rig(("scan", name, 4, 1, size, us * (1 + size / 4096)) for size in (8 * 2 ** k for k in range(15))
                 for name, us in [("default", 100), ("linear", 50 if size < 256 else 65),
                                  ("recursive_doubling", 65 if size < 256 else 50)])

    def test_its_calls_decide_and_its_gain_is_reported(self):
        self.rig_a_close_call()
        self.assertEqual(self.site.choice("scan", 4, 1, 8), "recursive_doubling")
        path = self.workload(("scan", 4, 1, 16, 10000), ("scan", 4, 1, 65536, 1))
        gain = self.site.json("tune", "--workload", path)["library"]["application"]
        self.assertEqual(self.site.choice("scan", 4, 1, 8), "linear")
        self.assertAlmostEqual(gain["default_s"], 1.0056, delta=0.01)
        self.assertAlmostEqual(gain["gain"], 2, delta=0.02)
        self.assertEqual(gain["raced_share"], 0)

    def test_a_trace_is_a_workload(self):
        self.rig_a_close_call()
        trace = self.write("trace.txt", "".join(f"{rank} init\n" + f"{rank} scan 4 0 1\n" * 50 + f"{rank} finalize\n"
                                                for rank in range(4)))
        self.assertRegex(self.site.run("tune", "--workload", trace).stdout, r"from 5.0\d ms to 2.5\d ms")
        self.assertEqual(self.site.choice("scan", 4, 1, 8), "linear")

    def test_a_profiled_program_is_timed_at_its_exact_sizes_and_layouts(self):
        calls = "bcast:2:5004", "allreduce:3:1204", "allgatherv:3:1000"
        self.site.run("profile", "--", *mpirun(3), PROGRAMS / "caller", *calls)
        path = self.site.dir / "workload.json"
        plan = self.site.json("calibrate", "--workload", path, "--dry-run", "--", *mpirun(3))
        self.assertEqual([(row["collective"], row["calls"], row["max_bytes"]) for row in plan["collectives"]],
                         [("allgatherv", 1, 1000), ("allreduce", 1, 1204), ("bcast", 1, 5004)])
        summary = self.site.json("calibrate", "--workload", path, "--budget", "6s", "--", *mpirun(3))
        timed = {(row["collective"], row["ppn"], row["bytes"]) for row in self.site.export()
                 if row["collective"] != "point_to_point"}
        exact = {("bcast", "2", "5004"), ("allreduce", "3", "1204"), ("allgatherv", "3", "1000")}
        # Verification may also race a rule at a round size.
        self.assertLessEqual(exact, timed)
        self.assertEqual({call[:2] for call in timed}, {call[:2] for call in exact})
        for target in "library", "selector":
            gain = summary[target]["application"]
            self.assertEqual(gain["raced_share"] > 0, summary[target]["rules"] > 0)
            self.assertGreaterEqual(gain["gain"], 1)
        again = self.site.run("verify", "--json", "--workload", path, "--budget", "4s", "--", *mpirun(3), status=None)
        self.assertIn("application", json.loads(again.stdout)["library"])

    def test_a_bad_workload_is_named_and_changes_nothing(self):
        self.rig_a_close_call()
        before = self.site.outputs()
        broken = self.workload(("scan", 4, 1, 8, 1), assumptions={"commutative-ops": "not met"})
        self.assertIn("broke commutative-ops",
                      self.site.run("tune", "--workload", broken, "--assume", "commutative-ops", status=2).stderr)
        self.assertIn("no collective call",
                      self.site.run("tune", "--workload", self.workload(("scan", 4, 1, 0, 1)), status=1).stderr)
        self.assertIn("absent.json", self.site.run("calibrate", "--workload", "absent.json", status=1).stderr)
        self.assertEqual(self.site.outputs(), before)
