#!/usr/bin/env python3
"""listing.py: how the dashboard's answers slow down from 1,000 stored runs to 10,000.

Both servers run at once and are asked in turns. One cluster's latency has been flagged since its 30th run, and the
runs are uploaded in random order. COLLTUNE_BUILD names the build folder.
"""
import datetime
import itertools
import pathlib
import random
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from dashboard import Dashboard, small_result  # noqa: E402

CLUSTERS, ROUNDS = 5, 100
PATHS = ["/api/clusters", "/metrics", "/api/runs", "/api/runs?cluster=c0", "/api/runs?cluster=c0&before={middle}",
         "/api/series/1"]
chance = random.Random(1)


def result_at(result, hour):
    created = datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=hour)
    levels = {"latency_us": 3 if hour % CLUSTERS == 0 and hour >= 30 * CLUSTERS else 2, "bandwidth_mb_per_s": 9000,
              "library_gain": 1.5, "library_overall_gain": 1.3, "selector_gain": 1.8, "selector_overall_gain": 1.4}
    figures = {key: level * chance.lognormvariate(0, 0.02) for key, level in levels.items()}
    return {**result, "cluster": f"c{hour % CLUSTERS}", "created": f"{created:%FT%TZ}",
            "headline": {**result["headline"], **figures}}


def seconds(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def compare(name, action):
    """Whether `action(count)` stays flat."""
    few, many = map(statistics.median, zip(*[[seconds(action, count) for count in servers] for _ in range(ROUNDS)]))
    print(f"{name:38} {1e3 * few:.2f} ms with 1,000 runs, {many / few:.2f}x that with 10,000")
    return many <= 2 * few


def get(path, count):
    server = servers[count]
    assert server.request("GET", path.format(middle=middles[count]), server.read_token).status == 200


with tempfile.TemporaryDirectory() as scratch:
    servers = {count: Dashboard(f"{scratch}/{count}") for count in (1000, 10000)}
    try:
        result, middles = small_result(scratch), {}
        for count, server in servers.items():
            ids = {hour: server.add(result_at(result, hour)) for hour in chance.sample(range(count), count)}
            middles[count] = ids[count * 3 // 4]
        flat = [compare(path, lambda count: get(path, count)) for path in PATHS]
        later = itertools.count(10000)
        flat.append(compare("an upload", lambda count: servers[count].add(result_at(result, next(later)))))
        flat.append(compare("a late upload",
                            lambda count: servers[count].add(result_at(result, chance.randrange(100)))))
    finally:
        for server in servers.values():
            server.stop()
sys.exit(not all(flat))
