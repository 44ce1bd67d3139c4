#!/usr/bin/env python3
"""patch_release.py SEEDS [SETTING=VALUE...]: what a fifth of the first budget ships after a patch release.

Each seed is a virtual cluster, calibrated under one release and then under the next: in the same directory, and afresh.
The next release is as fast as the first, or makes one or all of the favourites three times slower: the most used
algorithm of each collective and target. A share is of the true log gain that the whole budget ships on a release of
that speed. colltune's own processor time comes out of the budget. COLLTUNE_BUILD names the build.
"""
from __future__ import annotations

import collections
import pathlib
import shutil
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from virtual import VirtualSite, total  # noqa: E402

FIRST_S = 30
MACHINE = {"nodes": 8, "ppn": 4, "launch_s": 0.5, "thinking": 1, **dict(word.split("=") for word in sys.argv[2:])}


def measure(seed: int, scratch: pathlib.Path, rows: dict[tuple[str, str], list[dict]]) -> None:
    first = VirtualSite(scratch / "first", **MACHINE, seed=seed, patch=2)
    first.calibrate("--budget", f"{FIRST_S}s")
    favourites = first.favourites()
    one = [name for name in favourites if name.startswith("allreduce:")][-1:]
    for release, slowed in ("the same", []), ("one slower", one), ("all slower", favourites):
        change = {"changed": ",".join(slowed), "factor": 3}
        for way, budget_s in ("whole budget", FIRST_S), ("afresh", FIRST_S / 5), ("carried", FIRST_S / 5):
            site = VirtualSite(scratch / f"{release} {way}", **MACHINE, seed=seed, run=2, **change)
            if way == "carried":
                shutil.copytree(first.dir, site.dir)
            if not slowed and way == "whole budget":
                site = first
            else:
                site.calibrate("--budget", f"{budget_s}s")
            rows[release, way] += site.truth("1M")


def main() -> None:
    rows: dict[tuple[str, str], list[dict]] = collections.defaultdict(list)
    for seed in range(1, int(sys.argv[1]) + 1):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            measure(seed, pathlib.Path(scratch), rows)
    for (release, way), found in rows.items():
        whole, grid = (total(found, "shipped", layouts=kind) /
                       total(rows[release, "whole budget"], "shipped", layouts=kind) for kind in ("whole", "grid"))
        print(f"{release:11}{way:13}{whole:7.1%} on the whole allocation, {grid:6.1%} on smaller layouts; "
              f"{total(found, 'harmed') / max(1, total(found, 'tuned')):.2%} of tuned calls are over 10% slower")


main()
