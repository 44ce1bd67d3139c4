#!/usr/bin/env python3
"""Runs every preset of Intel MPI through the battery, on three hosts of two ranks and on one of five.

    COLLTUNE_BUILD=build-intel tests/testbed/netlab -n 3 -r 10gbit -- tests/benchmarks/presets.py \
        > tuner/mpi/intelmpi/intelmpi-VERSION.inc

It takes about five minutes. Standard error tells how each trial failed.
"""
import collections
import os
import pathlib
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from battery import TRIALS, Battery, constant_of  # noqa: E402
from harness import INTEL_ON_NETLAB, mpirun  # noqa: E402

LAUNCHERS = mpirun(6, "-hosts", "host0,host1,host2", "-ppn", 2), mpirun(5, "-hosts", "host0")
EVERY = 0

Findings = collections.defaultdict[tuple[str, int], set[str]]


def spell(number: int) -> str:
    return "EVERY_ALGORITHM" if number == EVERY else f'"preset_{number}"'


def examine(battery: Battery, collective: str, number: int, found: Findings) -> None:
    """No assumption excuses a plain call, so after one has failed nothing more need be known."""
    for trials in TRIALS[:1], TRIALS[1:]:
        left = set(trials) - found[collective, number] - found[collective, EVERY]
        if "plain" not in found[collective, number] and (
                failed := battery.failures(collective, f"preset_{number}", trials=left)):
            print(collective, spell(number), failed, file=sys.stderr)
            found[collective, number].update(failed)


def survey(launcher: list[str], presets: list[tuple[str, int]], found: Findings) -> None:
    for number in sorted({number for _, number in presets}):
        collectives = [each for each, own in presets if own == number]
        settings = (f"I_MPI_ADJUST_{each.upper()}={number}" for each in collectives)
        with Battery(launcher, "search", *settings, patience_s=4) as battery:
            for collective in collectives:
                examine(battery, collective, number, found)


def main() -> None:
    os.environ.update(INTEL_ON_NETLAB)
    found: Findings = collections.defaultdict(set)
    with Battery(LAUNCHERS[0], "search", patience_s=4) as battery:
        print(f"/* {battery.facts['mpi']}, as tests/benchmarks/presets.py found it. */")
        presets = [(each, number) for (each, name), number in battery.algorithms.items() if name.startswith("preset_")]
        for collective in dict(presets):
            found[collective, EVERY].update(battery.failures(collective, trials=["negative-extent"]))
    for launcher in LAUNCHERS:
        survey(launcher, presets, found)
    for (collective, number), failed in sorted(found.items()):
        if failed:
            hazards = " | ".join(constant_of(trial) for trial in TRIALS if trial in failed)
            print(f"{{COLLTUNE_{collective.upper()}, {spell(number)}, {hazards}, 0}},")


if __name__ == "__main__":
    main()
