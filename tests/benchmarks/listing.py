#!/usr/bin/env python3
"""listing.py: how the dashboard's listings slow down from 1,000 stored runs to 10,000.

Both servers run at once and are asked in turns. COLLTUNE_BUILD names the build folder.
"""
import datetime
import pathlib
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from dashboard import Dashboard, small_result  # noqa: E402

CLUSTERS, ROUNDS = 5, 200
LISTINGS = ["clusters", "runs", "runs?cluster=c0", "runs?cluster=c0&before=700"]


def fill(server, result, count):
    for number in range(count):
        created = datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=number)
        headline = {**result["headline"], "latency_us": 2 + number % 7 / 100, "library_gain": 1.3}
        server.add({**result, "cluster": f"c{number % CLUSTERS}", "created": f"{created:%FT%TZ}", "headline": headline})


def seconds(server, listing):
    began = time.perf_counter()
    assert server.request("GET", f"/api/{listing}", server.read_token).status == 200
    return time.perf_counter() - began


missed = False
with tempfile.TemporaryDirectory() as scratch:
    servers = {count: Dashboard(f"{scratch}/{count}") for count in (1000, 10000)}
    try:
        result = small_result(scratch)
        for count, server in servers.items():
            fill(server, result, count)
        for listing in LISTINGS:
            turns = [[seconds(server, listing) for server in servers.values()] for _ in range(ROUNDS)]
            few, many = map(statistics.median, zip(*turns))
            print(f"{listing:28} {1e3 * few:.2f} ms with 1,000 runs, {many / few:.2f}x that with 10,000")
            missed |= many > 2 * few
    finally:
        for server in servers.values():
            server.stop()
sys.exit(missed)
