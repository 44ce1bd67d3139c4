#!/usr/bin/env python3
"""rough_sites.py COLLTUNE SCENARIO...: calibrates as on a real site, and lets tests/testbed/duel judge the selector.

slow, noisy, again and headline run inside `netlab -n 4 -s 2 -r 50mbit --`; node runs on this machine alone.
again goes on from the scenario before it.
"""
from __future__ import annotations

import csv
import io
import json
import pathlib
import re
import subprocess
import sys
import tempfile

TESTBED = pathlib.Path(__file__).resolve().parents[1] / "testbed"
COLLTUNE = sys.argv[1]
FIVE = "bcast,reduce,allreduce,allgather,reduce_scatter_block"
DUELLED = f"barrier,{FIVE},scan,gather,scatter,alltoall"


def output_of(*words: object, text: str = "") -> str:
    return subprocess.run(list(map(str, words)), input=text, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True, check=True).stdout


def calibrate(site: str, budget: str, *words: object, beside: tuple = (), launcher: object = "mpirun",
              ranks: int = 8, max_bytes: str = "64K") -> dict:
    summary = json.loads(output_of(*beside, COLLTUNE, "calibrate", "--dir", site, "--json", "--max-bytes", max_bytes,
                                   "--budget", budget, *words, "--", launcher, "-np", ranks))
    print(f"  {budget}:", ", ".join(f"{target} {summary[target]['overall_gain']:.2f}x overall, "
                                    f"{summary[target]['rules']} rules" for target in ("library", "selector")))
    return summary


def duel(site: str, collectives: str, least: int, most: int, ranks: int = 8, rounds: int = 3) -> float:
    lines = output_of(TESTBED / "duel", "--rounds", rounds, "--collectives", collectives, "--min-bytes", least,
                      "--max-bytes", most, "--", COLLTUNE, "run", "--dir", site, "--", "mpirun", "-np", ranks)
    print("  duel:", "; ".join(lines.splitlines()[-2:]))
    return float(re.search(r"speed-up (\S+)x", lines)[1])


def choices(site: str) -> list[tuple]:
    """Of both targets, for calls on every layout."""
    timings = csv.DictReader(io.StringIO(output_of(COLLTUNE, "export", "--dir", site)))
    collectives = {row["collective"] for row in timings}
    calls = "collective,nodes,ppn,bytes\n" + "".join(
        f"{collective},{nodes},{ppn},{2 ** power}\n" for collective in sorted(collectives - {"point_to_point"})
        for nodes in range(1, 5) for ppn in (1, 2) for power in range(3, 17) if nodes * ppn > 1)
    return [(row["algorithm"], row["segment"], row["fanout"], row["radix"]) for target in ("library", "selector")
            for row in csv.DictReader(io.StringIO(output_of(COLLTUNE, "select", "--dir", site, "--target", target,
                                                            text=calls)))]


def again(site: str) -> None:
    before = choices(site)
    output_of(COLLTUNE, "tune", "--dir", site)
    print(f"  tune changes {sum(a != b for a, b in zip(before, choices(site)))} of {len(before)} choices")
    for beside in (TESTBED / "hog",), ():
        calibrate(site, "12s", beside=beside)
        after = choices(site)
        tuned = [(a, b) for a, b in zip(before, after) if a[0] != "default"]
        before = after
        print(f"  {'noisy' if beside else 'quiet'}: {sum(b[0] != 'default' for _, b in tuned)} of {len(tuned)} "
              "tuned calls stay tuned")


def headline(site: str, ranks: int, most: int) -> None:
    """The duel's sizes are those of the calibration's grid from 64 B up."""
    summary = calibrate(site, "40s" if ranks > 2 else "20s", "--collectives", DUELLED, "--min-bytes", 64, ranks=ranks,
                        max_bytes=str(most))
    print("  headline:", ", ".join(f"{row['collective']} {row['overall_gain']:.2f}x"
                                   for row in summary["selector"]["collectives"]))
    seen = duel(site, DUELLED, 64, most, ranks, rounds=2 if ranks > 2 else 5)
    print(f"  the headline is {summary['selector']['overall_gain'] / seen:.3f} times the duel")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = ""
        for index, scenario in enumerate(sys.argv[2:]):
            print(scenario, flush=True)
            site = site if scenario == "again" else f"{scratch}/{index}"
            if scenario == "slow":
                calibrate(site, "30s", launcher=TESTBED / "slow-mpirun")
            elif scenario == "noisy":
                calibrate(site, "60s", beside=(TESTBED / "hog",))
            elif scenario == "again":
                again(site)
            else:
                headline(site, *((2, 1 << 20) if scenario == "node" else (8, 1 << 16)))
            if scenario in ("slow", "noisy"):
                duel(site, FIVE, 4096, 65536)


main()
