#!/usr/bin/env python3
"""Runs every preset of Intel MPI through the battery, on three hosts of two ranks.

    COLLTUNE_BUILD=build-intel tests/testbed/netlab -n 3 -r 10gbit -- tests/benchmarks/presets.py \
        > tuner/mpi/intelmpi/intelmpi-VERSION.inc

Further words name the collectives, if not all are wanted.
"""
import os
import pathlib
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from battery import TRIALS, Battery, constant_of  # noqa: E402
from harness import INTEL_ON_NETLAB, mpirun  # noqa: E402


def launch(*settings: str) -> Battery:
    return Battery(mpirun(6, "-hosts", "host0,host1,host2", "-ppn", 2), "search", *settings, patience_s=6)


def main() -> None:
    os.environ.update(INTEL_ON_NETLAB)
    with launch() as battery:
        print(f"/* {battery.facts['mpi']}, as tests/benchmarks/presets.py found it. */")
        presets = {key: number for key, number in battery.algorithms.items()
                   if key[1].startswith("preset_") and key[0] in (sys.argv[1:] or key[0:1])}
        failed = {(each, "default"): set(battery.failures(each)) for each in dict(presets.keys())}
    for number in sorted(set(presets.values())):
        chosen = [key for key in presets if presets[key] == number]
        with launch(*(f"I_MPI_ADJUST_{each.upper()}={number}" for each, _ in chosen)) as battery:
            failed.update({key: set(battery.failures(*key)) for key in chosen})
        print(number, {key[0]: failed[key] for key in chosen if failed[key]}, file=sys.stderr, flush=True)
    for collective in sorted(dict(presets.keys())):
        own = {name: trials for (each, name), trials in failed.items() if each == collective}
        unsupported = set.intersection(*own.values())
        print(collective, "default fails:", *sorted(own.pop("default")), file=sys.stderr)
        for name, trials in [("EVERY_ALGORITHM", unsupported),
                             *((f'"{name}"', trials - unsupported) for name, trials in own.items())]:
            if trials:
                hazards = " | ".join(constant_of(trial) for trial in TRIALS if trial in trials)
                print(f"{{COLLTUNE_{collective.upper()}, {name}, {hazards}, 0}},")


main()
