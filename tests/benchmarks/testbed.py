#!/usr/bin/env python3
"""Calibrates three collectives in 40 s, and judges the result from outside, with race.

    tests/testbed/netlab -- tests/benchmarks/testbed.py build/bin/colltune PARTS [CALIBRATE OPTIONS]

PARTS names what to do next, from library,selector,verify. The first two race that tuning. The last
sets the gain that colltune verify reports beside the one that race saw, on the same cases.
"""
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time

if len(sys.argv) < 3:
    sys.exit(__doc__)
COLLTUNE = pathlib.Path(sys.argv[1]).resolve()
RACE = pathlib.Path(__file__).resolve().parents[1] / "testbed/race"
LAUNCHER = "--", "mpirun", "-np", "8"


def output_of(*words):
    return subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=False).stdout


with tempfile.TemporaryDirectory() as site:
    began = time.monotonic()
    output_of(COLLTUNE, "calibrate", "--dir", site, "--budget", "40s", "--collectives", "bcast,reduce,allreduce",
              "--max-bytes", "256K", *sys.argv[3:], *LAUNCHER)
    print(f"calibrated in {time.monotonic() - began:.1f} s")
    library = COLLTUNE.parents[1] / "lib/libcolltune_mpi.so"
    ways = {"library": f"--tune {site}/openmpi.conf",
            "selector": f"-x LD_PRELOAD={library} -x COLLTUNE_TABLE={site}/table.json"}
    raced = {}
    for target in (name for name in ways if name in sys.argv[2]):
        out = output_of(RACE, "-np", "8", f"--tuned={ways[target]}")
        raced[target] = {(name, int(size)): float(gain)
                         for name, size, gain in re.findall(r"^(\w+) +(\d+) B .* ([\d.]+)x$", out, re.M)}
        print(f"{target}: {out.splitlines()[-1]};", *raced[target].values())
    if "verify" in sys.argv[2]:
        summary = json.loads(output_of(COLLTUNE, "verify", "--dir", site, "--json", *LAUNCHER))
        for target, seen in raced.items():
            pairs = [(race["default_us"] / race["tuned_us"], seen[row["collective"], race["bytes"]])
                     for row in summary[target]["collectives"] for race in row.get("races", [])
                     if race["nodes"] * race["ppn"] == 8 and (row["collective"], race["bytes"]) in seen]
            inside, outside = map(statistics.geometric_mean, zip(*pairs))
            print(f"{target}: verify {inside:.2f}x, race {outside:.2f}x on the same {len(pairs)} cases")
