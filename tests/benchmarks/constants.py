#!/usr/bin/env python3
"""constants.py BUILD SEEDS RECORDING...: what a third, and three times, each tunable constant changes.

Those that a recording can feel are scored on the recordings, and the others on SEEDS virtual clusters.
"""
from __future__ import annotations

import concurrent.futures
import math
import os
import pathlib
import re
import statistics
import sys
import tempfile
from collections.abc import Mapping

from accuracy import scores

SOURCE = pathlib.Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "tests/e2e"))
from virtual import VirtualSite, total  # noqa: E402

FACTOR = 3
SPARSE, NOISY, BEYOND = "--share 0.03", "--share 0.1 --noise 0.1", "--up-to-nodes 8"
ON_RECORDINGS = {"outlier_limit": [NOISY], "least_gain": [SPARSE], "default_spillover": [SPARSE],
                 "least_batch": [SPARSE], "batch_growth": [SPARSE], "batch_budget": [SPARSE]}
ONLY_LIVE = {"tolerated_risk", "proof_price", "whole_weight", "partial_weight", "planning_share", "round_share",
             "search_share", "confirming_share"}
# These act only with a workload, in a second calibration, or on stated intervals.
LEFT_OUT = {"application_weight", "background_weight", "steady_spread", "widening"}


def on_recordings(name: str, constants: Mapping[str, float], known: dict[str, tuple[float, float]]) -> str:
    """The change in slowdown and in harmed cases, in percentage points."""
    def means(mode: str, varied: Mapping[str, float]) -> tuple[float, float]:
        found = scores(sys.argv[1], sys.argv[3:], mode, varied)
        return statistics.mean(math.log(each.slowdown) for each in found), statistics.mean(s.harmed for s in found)

    changes = []
    for mode in ON_RECORDINGS.get(name, [SPARSE, BEYOND]):
        usual = known[mode] = known.get(mode) or means(mode, {})
        changes.append([100 * (now - before) for now, before in zip(means(mode, constants), usual)])
    return "{:+.1f} / {:+.1f}".format(*map(statistics.mean, zip(*changes)))


def on_virtual_clusters(constants: Mapping[str, float]) -> str:
    """The share of the best gain that ships on the whole allocation and on the others, and of calls harmed."""
    def calibrate(seed: int) -> list[dict]:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            site = VirtualSite(scratch, nodes=8, ppn=4, thinking=1, seed=seed)
            site.calibrate("--budget", "8s", "--collectives", "bcast,allreduce,allgather")
            return site.truth("1M")

    os.environ.update({f"CT_{name}": str(value) for name, value in constants.items()})
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = [row for run in pool.map(calibrate, range(1, int(sys.argv[2]) + 1)) for row in run]
    for name in constants:
        del os.environ[f"CT_{name}"]
    whole, grid = (total(rows, "shipped", layouts=kind) / total(rows, "best", layouts=kind)
                   for kind in ("whole", "grid"))
    return f"{whole:.0%}, {grid:.0%} / {total(rows, 'harmed') / total(rows, 'tuned'):.1%}"


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    known: dict[str, tuple[float, float]] = {}
    print("virtual clusters, as it is:", on_virtual_clusters({}), flush=True)
    for name, text in re.findall(r"X\((\w+), ([\d.e-]+)\)", (SOURCE / "models/regression/constants.h").read_text()):
        if name in LEFT_OUT:
            continue
        value = float(text)
        larger = min(value * FACTOR, (1 + value) / 2) if name.endswith("_share") else value * FACTOR
        effects = [on_virtual_clusters({name: each}) if name in ONLY_LIVE else on_recordings(name, {name: each}, known)
                   for each in (value / FACTOR, larger)]
        print(f"| `{name}` | {text} | {effects[0]} | {effects[1]} |", flush=True)


if __name__ == "__main__":
    main()
