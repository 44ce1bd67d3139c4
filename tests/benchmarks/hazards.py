#!/usr/bin/env python3
"""Runs every algorithm of a build's MPI through a long battery and through calls of over 2 GiB.

    COLLTUNE_BUILD=build tests/benchmarks/hazards.py [COLLECTIVE...] > tuner/mpi/MPI/MPI-VERSION.inc

It takes about a quarter of an hour, and 16 GiB of memory. Standard error tells which of the
failures the short battery, which a site runs, would have missed.
"""
import pathlib
import re
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from battery import SEGMENT_BYTES, TRIALS, Battery, branchings, constant_of, takes_segments  # noqa: E402
from harness import MPICH, PROGRAMS, mpirun, run  # noqa: E402

LONG_CASES = 128 if MPICH else 350

# (ranks, bytes in an element, count). Blocks overflow an int in pairs, or all together, or in bytes.
GIB = 2 ** 30 + 4096
UNEVEN = [(4, 1, 5 * GIB // 8), (4, 8, GIB // 8)]
SPLIT = [(2, 1, GIB), (3, 8, GIB // 11)]
VECTOR = [(2, 8, GIB // 4)]
HUGE_CALLS = {"allgather": [(4, 1, GIB)], "gather": [(4, 1, GIB)], "scatter": [(4, 1, GIB)],
              "alltoall": [(3, 1, GIB)],
              "allgatherv": UNEVEN, "alltoallv": UNEVEN, "reduce_scatter": SPLIT, "reduce_scatter_block": SPLIT,
              "bcast": [(4, 8, GIB // 4)], "allreduce": VECTOR, "reduce": VECTOR, "scan": VECTOR, "exscan": VECTOR}


def forcing(collective: str, algorithm: str, number: int) -> dict[str, str]:
    if algorithm == "default":
        return {}
    if MPICH:
        return {f"MPIR_CVAR_{collective.upper()}_INTRA_ALGORITHM": algorithm, "MPIR_CVAR_DEVICE_COLLECTIVES": "none"}
    return {"OMPI_MCA_coll_tuned_use_dynamic_rules": "1", f"OMPI_MCA_coll_tuned_{collective}_algorithm": str(number)}


def overflows(collective: str, algorithm: str, number: int) -> set[str]:
    failed = set()
    for index, (ranks, element_bytes, count) in enumerate(HUGE_CALLS.get(collective, [])):
        done = run("timeout", 150, *mpirun(2 if algorithm == "two_proc" else ranks), PROGRAMS / "huge", collective,
                   element_bytes, count, status=None, env=forcing(collective, algorithm, number))
        if done.returncode != 0 or not re.search("^right$", done.stdout, re.M):
            print(collective, algorithm, ranks, element_bytes, count, "exits with", done.returncode, file=sys.stderr)
            failed.add(f"huge {index}")
    return failed


def failures(battery: Battery, collective: str, algorithm: str, segment: int, known: set[str]) -> set[str]:
    short, failed = set(), set()
    for found, cases in (short, 32), (failed, LONG_CASES):
        for branching in branchings(algorithm):
            left = [trial for trial in TRIALS if trial not in known | short | failed]
            found.update(battery.failures(collective, algorithm, segment, branching, left, cases))
    if failed:
        print(collective, algorithm, segment, "fails only the long battery:", *failed, file=sys.stderr)
    return short | failed


def spell(trials: set[str]) -> str:
    names = {trial.split()[0] for trial in trials}
    return " | ".join(constant_of(trial) for trial in [*TRIALS, "huge"] if trial in names) or "0"


def survey(battery: Battery, collective: str) -> None:
    numbers = {"default": 0, **{name: number for (each, name), number in battery.algorithms.items()
                                if each == collective and not name.startswith(("colltune.", "han_"))}}
    whole = {name: failures(battery, collective, name, 0, set()) | overflows(collective, name, number)
             for name, number in numbers.items()}
    print(collective, "default fails:", *sorted(whole["default"]), file=sys.stderr)
    unsupported = set.intersection(*whole.values())
    rows = [("EVERY_ALGORITHM", unsupported & set(TRIALS), set())]
    for name in list(numbers)[1:]:
        cut = takes_segments(collective, name) and failures(battery, collective, name, SEGMENT_BYTES, whole[name])
        rows.append((f'"{name}"', whole[name] - unsupported, cut or set()))
    for name, *failed in rows:
        if any(failed):
            print(f"{{COLLTUNE_{collective.upper()}, {name}, {', '.join(map(spell, failed))}}},", flush=True)


def main() -> None:
    with Battery(mpirun(8), "search", patience_s=45) as battery:
        print(f"/* {battery.facts['mpi']}, as tests/benchmarks/hazards.py found it. */")
        tunable = {each for each, name in battery.algorithms if not name.startswith("colltune.")}
        for collective in sys.argv[1:] or sorted(tunable):
            survey(battery, collective)


main()
