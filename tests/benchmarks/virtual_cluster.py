#!/usr/bin/env python3
"""virtual_cluster.py SCENARIO SEEDS [SETTING=VALUE...]: calibrates many virtual clusters, one for each seed.

SEEDS is a count, or FIRST-LAST. Three times colltune's own processor time comes out of the budget.
COLLTUNE_BUILD names the build.
"""
from __future__ import annotations

import concurrent.futures
import os
import pathlib
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from virtual import VirtualSite, total  # noqa: E402

ROUGH = {"burst_s": 3, "launch_s": 3, "outage_s": 200}

# The machine, the largest size, and calibrate's options.
SCENARIOS = {
    "no-gain": ({"nodes": 8, "ppn": 4, "gains": 0, **ROUGH}, "1M", ["--budget", "30s"]),
    "small": ({"nodes": 8, "ppn": 4, **ROUGH}, "1M", ["--budget", "30s"]),
    "large": ({"nodes": 512, "ppn": 128, "launch_s": 10, "outage_s": 2000}, "4M", ["--config", "standard"]),
}


def calibrate(seed: int) -> tuple[int, list[dict]]:
    machine, max_bytes, options = SCENARIOS[sys.argv[1]]
    more = dict(word.split("=") for word in sys.argv[3:])
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        site = VirtualSite(scratch, **{"thinking": 3, **machine, "seed": seed, **more})
        summary = site.calibrate(*options)
        return summary["library"]["rules"] + summary["selector"]["rules"], site.truth(max_bytes)


def main() -> None:
    first, _, last = sys.argv[2].rpartition("-")
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(calibrate, range(int(first or 1), int(last) + 1)))
    rows = [row for _, truth in runs for row in truth]
    print(f"{sum(rules > 0 for rules, _ in runs)} of {len(runs)} runs ship a rule; "
          f"{sum(rules for rules, _ in runs) / len(runs):.0f} rules in the mean")
    for layouts in "whole", "grid", "off_grid", "more_nodes":
        for target in "library", "selector":
            tuned, harmed, shipped, best, safe, calls = (
                total(rows, key, layouts=layouts, target=target)
                for key in ("tuned", "harmed", "shipped", "best", "safe_best", "calls"))
            of_safe = f" ({shipped / safe:.1%} of what harms no other layout)" if safe else ""
            print(f"{layouts:11}{target:9} {shipped / max(best, 1e-9):6.1%} of a mean log gain of {best / calls:.3f} "
                  f"ships{of_safe}; {harmed / max(tuned, 1):.2%} of {tuned} tuned calls are over 10% slower")
    whole = [total(truth, "shipped", layouts="whole") / max(1e-9, total(truth, "best", layouts="whole"))
             for _, truth in runs]
    share = total(rows, "shipped", layouts="whole") / max(1e-9, total(rows, "best", layouts="whole"))
    print(f"both targets: {share:.1%} on the whole allocation (least {min(whole):.1%}); "
          f"{total(rows, 'harmed') / max(1, total(rows, 'tuned')):.2%} of all tuned calls are harmed")


main()
