#!/usr/bin/env python3
"""accuracy.py BUILD RECORDING...: scores the choices and the 90% intervals on the recordings of machines.py."""
from __future__ import annotations

import concurrent.futures
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

SCORE = pathlib.Path(__file__).with_name("score")
MODES = ["--share 0.03", "--share 0.1", "--share 0.1 --noise 0.1", "--up-to-nodes 8", "--up-to-nodes 16"]


class Score(NamedTuple):
    slowdown: float
    default: float
    harmed: float
    covered: float  # of the untimed calls: beyond the measured layouts with --up-to-nodes, and else inside them


def score(build: str, recording: str, mode: str, constants: Mapping[str, float]) -> Score:
    environment = {**os.environ, **{f"CT_{name}": str(value) for name, value in constants.items()}}

    def output(*words: str) -> str:
        return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True, env=environment).stdout

    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        said = output(sys.executable, str(SCORE), f"{build}/tests/colltune-varied", recording, *mode.split(),
                      "--dir", scratch)
        counts = [int(word) for word in output(f"{build}/tests/intervals", scratch, recording).split()]
    hits, cases = counts[2:] if "--up-to-nodes" in mode else counts[:2]
    slowdown, default, harmed = re.findall(r"slowdown (\S+) \(default (\S+)\), p95 \S+ (\S+)%", said)[0]
    return Score(float(slowdown), float(default), float(harmed) / 100, hits / cases)


def scores(build: str, recordings: Sequence[str], mode: str, constants: Mapping[str, float]) -> list[Score]:
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda recording: score(build, recording, mode, constants), recordings))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print(f"{'options':26}default  slowdown (worst)  harmed  in the interval (least, most)")
    for mode in MODES:
        slowdowns, defaults, harmed, covered = zip(*scores(sys.argv[1], sys.argv[2:], mode, {}))
        print(f"{mode:26}{statistics.geometric_mean(defaults):7.3f}  {statistics.geometric_mean(slowdowns):8.3f} "
              f"({max(slowdowns):.3f})  {statistics.mean(harmed):6.1%}  {statistics.mean(covered):15.0%} "
              f"({min(covered):.0%}, {max(covered):.0%})")


if __name__ == "__main__":
    main()
