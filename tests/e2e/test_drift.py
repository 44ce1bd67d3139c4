"""Drift through the real server: what is compared, what is listed, acceptance, and the metrics."""
import contextlib
import json
import os
import random
import sqlite3
import unittest

from dashboard import HAS_SERVER, DashboardCase, day, history, small_result, variant
from harness import run

PARSE = ("/usr/bin/python3", "-X", "utf8", "-c", """
import json, sys
from prometheus_client.parser import text_fd_to_metric_families
print(json.dumps([sample[:3] for family in text_fd_to_metric_families(sys.stdin) for sample in family.samples]))
""")
HAS_PARSER = os.path.exists(PARSE[0]) and run(*PARSE, status=None).returncode == 0


def noisy(values, seed=1, noise=0.02):
    chance = random.Random(seed)
    return [value * chance.lognormvariate(0, noise) for value in values]


def figures_of(flags):
    return sorted(flag["figure"] for flag in flags)


@unittest.skipUnless(HAS_SERVER, "needs libmicrohttpd")
class Drift(DashboardCase):
    def setUp(self):
        super().setUp()
        self.result = small_result(self.scratch)
        self.server = self.serve()

    def add(self, latencies, start=0, **members):
        return self.server.add_all(history(self.result, {"latency_us": latencies}, start, **members))

    def flagged_days(self, **query):
        return sorted(run["created"] for run in self.server.runs(**query) if run["drift"])

    def test_flags_stay_up_and_do_not_depend_on_the_order_of_uploads_or_on_paging(self):
        runs = history(self.result, {
            "latency_us": noisy([2] * 20 + [3] * 110),
            "bandwidth_mb_per_s": noisy([9000] * 100 + [9000 / 1.03 ** run for run in range(30)], 2),
            "library_gain": noisy([1.4] * 120, 3) + [None] * 10,
            "selector_gain": noisy([1.6] * 130, 4, 0.05)})
        random.Random(1).shuffle(runs)
        self.server.add_all(runs)
        flags = {flag["figure"]: flag for flag in self.server.flags()}
        self.assertEqual(sorted(flags), ["bandwidth_mb_per_s", "latency_us", "library_gain"])
        self.assertEqual({key: flags["library_gain"][key] for key in ("value", "since", "runs", "worse", "state")},
                         {"value": 1, "since": day(120), "runs": 10, "worse": True, "state": "drifted"})
        self.assertNotIn("since", flags["latency_us"])
        self.assertAlmostEqual(flags["latency_us"]["baseline"], 2, delta=0.04)
        self.assertEqual(self.flagged_days(), [day(number) for number in range(20, 130)])
        self.assertEqual(self.server.runs(limit=7), self.server.runs(limit=1000))

    def test_only_like_is_compared_and_no_other_run_hides_a_flag(self):
        self.add([2] * 6 + [3] * 2)
        self.add([3], 8, mpi="openmpi-4.1.7")
        self.add([9] * 4, 10, mpi="mpich-4.0.2")
        self.add([9] * 4, 20, mpi="openmpi-5.0.3")
        self.add([0.3] * 4, 30, headline={"path": "within a node"})
        self.add([9] * 4, 40, cluster="other")
        self.assertEqual([(flag["mpi"], flag["setup"], flag["change"], flag["runs"]) for flag in self.server.flags()],
                         [("openmpi-4.1.7", "between nodes", 0.5, 3)])
        self.assertEqual([(row["cluster"], row["runs"], [(mpi["runs"], len(mpi["drift"])) for mpi in row["mpis"]])
                          for row in self.server.get("clusters")["clusters"]],
                         [("other", 4, [(4, 0)]), ("out", 21, [(13, 1), (4, 0), (4, 0)])])
        self.assertEqual(len(self.server.runs(cluster="out", mpi="openmpi-4.0.0")), 13)

    def test_a_gain_is_lost_only_by_a_run_that_tried_the_same_calls(self):
        bcast, = self.result["collectives"]
        self.server.add_all(history(self.result, {"library_gain": [1.5] * 6, "library_overall_gain": [1.3] * 6,
                                                  "selector_gain": [1.5] * 6}))
        for members in ({"collectives": [{**bcast, "name": "ibcast"}]}, {"collectives": [{**bcast, "sizes": [8]}]},
                        {"collectives": []}, {"assumptions": ["same-types"]}, {"headline": {"nodes": 2}}):
            self.server.add(variant(self.result, created=day(7), **members))
        self.assertEqual(self.server.flags(), [])
        self.server.add(variant(self.result, created=day(8)))
        self.assertEqual(figures_of(self.server.flags()), ["library_gain", "library_overall_gain"])

    def test_a_flag_falls_with_recovery_and_an_outlier_leaves_none(self):
        self.add([2] * 12 + [5])
        self.assertEqual([flag["state"] for flag in self.server.flags()], ["unconfirmed"])
        self.add([2, 2, 1, 1, 2], 13)
        self.assertEqual([(flag["state"], flag["worse"]) for flag in self.server.flags()], [("recovering", False)])
        self.add([2, 2, 2], 18)
        self.assertEqual(self.server.flags(), [])
        self.assertEqual(self.flagged_days()[0], day(15))
        self.assertEqual(self.server.get("series/1", limit=9)["readings"][-1]["state"], "outlier")

    def test_an_accepted_level_is_the_new_baseline_and_is_kept(self):
        *_, shown, _ = self.add(noisy([2] * 10 + [3] * 4))
        series = self.server.flags()[0]["series"]
        for body, status in ({"run": 99}, 404), ({"run": "1"}, 400), ({"note": "two\nlines"}, 400):
            self.assertEqual(self.server.accept(series, **body).status, status)
        self.assertEqual(self.server.accept(series, run=shown, note="new switch").status, 200)
        self.server.kill()
        self.server.start()
        self.add(noisy([3] * 10), 14)
        self.assertEqual(self.flagged_days(), [day(10), day(11)])
        self.assertEqual([(each["run"], each["note"]) for each in self.server.get(f"series/{series}")["acceptances"]],
                         [(shown, "new switch")])
        self.add([4.5], 30)
        self.assertAlmostEqual(self.server.flags()[0]["baseline"], 3, delta=0.1)
        self.assertEqual([self.server.accept(series, "DELETE").status for _ in range(2)], [200, 404])
        self.assertAlmostEqual(self.server.flags()[0]["baseline"], 2, delta=0.1)

    def test_a_deleted_run_takes_its_flag_along(self):
        *_, slow = self.add([2] * 6 + [4])
        self.assertTrue(self.server.flags())
        with contextlib.closing(sqlite3.connect(self.server.dir / "dashboard/dashboard.db")) as store:
            store.executescript(f"DELETE FROM runs WHERE id = {slow}")
            self.assertEqual(self.server.flags(), [])
            store.executescript("DELETE FROM runs")
        self.assertEqual(self.server.get("clusters"), {"clusters": []})

    def test_a_headline_cannot_pose_as_the_dashboards_own_members(self):
        self.add([1e-300] * 6 + [1e300], headline={"id": 9, "drift": 1, "mpis": "x", "library_saved_s": 5})
        cluster, = json.loads(self.server.request("GET", "/api/clusters", self.server.read_token).body)["clusters"]
        self.assertEqual((cluster["id"], figures_of(cluster["drift"]), cluster["library_saved_s"]),
                         (7, ["latency_us"], 5))

    def metrics(self):
        self.add([2] * 6 + [3] * 2, cluster='a "b" \\ é', headline={"bandwidth_mb_per_s": 9000})
        self.add([5], cluster="other")
        answer = self.server.request("GET", "/metrics", self.server.read_token)
        self.assertEqual(answer.headers["Content-Type"], "text/plain; version=0.0.4; charset=utf-8")
        return answer.body.decode()

    def test_the_metrics_are_the_latest_figures_in_base_units(self):
        lines = self.metrics().splitlines()
        mpi = r'cluster="a \"b\" \\ é",mpi="openmpi-4.1.6"'
        latency = mpi + ',figure="latency_us",setup="between nodes",series="1"'
        bandwidth = mpi + ',figure="bandwidth_mb_per_s",setup="between nodes",series="2"'
        for name, labels, value in [("latency_seconds", latency, "3e-06"), ("drift", latency, 1),
                                    ("regression", latency, 1), ("baseline_ratio", latency, 1.5),
                                    ("bandwidth_bytes_per_second", bandwidth, 9000000000), ("drift", bandwidth, 0),
                                    ("runs", mpi, 8), ("last_run_timestamp_seconds", mpi, 1772956800)]:
            self.assertIn(f"colltune_{name}{{{labels}}} {value}", lines)

    @unittest.skipUnless(HAS_PARSER, "needs python3-prometheus-client")
    def test_prometheuss_own_parser_reads_the_metrics(self):
        samples = json.loads(run(*PARSE, text=self.metrics()).stdout)
        latencies = {labels["cluster"]: value for name, labels, value in samples if name == "colltune_latency_seconds"}
        self.assertEqual(latencies, {'a "b" \\ é': 3e-6, "other": 5e-6})
        self.assertEqual(len({str(sample[:2]) for sample in samples}), len(samples))
