#!/usr/bin/env python3
"""guest.py: what the selector costs a job in memory, in set-up, beside a backlog, and in each call.

COLLTUNE_BUILD names the build, if it is not build/. Exits with 1 if a target is missed.
"""
import json
import pathlib
import statistics
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from harness import COLLTUNE, PROGRAMS, installed_mpi, mpirun, run  # noqa: E402

MOST_ADDED_KIB = 2048
LIMIT_BYTES = 64 << 20
OWN = {"allreduce": ["recursive_doubling", "ring"], "bcast": ["binomial", "pipeline"],
       "reduce": ["binomial", "pipeline"], "allgather": ["bruck", "ring"], "alltoall": ["bruck", "pairwise"]}


def table_text(rank_counts, least_own_bytes=0):
    """Blocks for 8 numbers of ranks per node and that many rank counts, each with 20 rules and a prediction."""
    def ruleset(names):
        rules = [{"from_bytes": 2 ** k - 1, "basis": "measured", "verified": True,
                  "algorithm": f"colltune.{names[k % 2]}" if 2 ** k > least_own_bytes else "default"}
                 for k in range(20)]
        layouts = [(2 ** band, 1 + count) for band in range(8) for count in range(rank_counts)]
        return {"blocks": [{"from_ppn": ppn, "from_ranks": ranks, "rules": rules} for ppn, ranks in layouts],
                "predictions": [{"nodes": ranks, "ppn": ppn, "bytes_ns": [[2 ** k, 1000 + k] for k in range(20)]}
                                for ppn, ranks in layouts]}
    target = {collective: ruleset(names) for collective, names in OWN.items()}
    return json.dumps({"format": "colltune-table", "version": 2, "mpi": installed_mpi(), "assumptions": [],
                       "library": target, "selector": target})


def burden(directory, *words):
    """The medians without and with the selector."""
    def once(*selector):
        done = run(*selector, *mpirun(2), PROGRAMS / "burden", *words)
        if "colltune:" in done.stderr:
            sys.exit(done.stderr)
        return float(done.stdout)
    return [statistics.median(once(*selector) for _ in range(3))
            for selector in ([], [COLLTUNE, "run", "--dir", directory, "--"])]


def report(*command):
    done = run(*command, status=None)
    print(done.stdout, end="")
    return done.returncode != 0


missed = False
with tempfile.TemporaryDirectory() as scratch:
    table = pathlib.Path(scratch) / "table.json"
    most = LIMIT_BYTES * 99 // len(table_text(100))
    for rank_counts in most // 10, most:
        table.write_text(table_text(rank_counts))
        # A few communicators, since MPICH 5 takes 2 MiB for the first messages of any program.
        bare, tuned = burden(scratch, "memory", 10, 8)
        print(f"a table of {table.stat().st_size / 2 ** 20:.1f} MiB adds {(tuned - bare) / 1024:.2f} MiB to a rank")
        missed |= tuned - bare > MOST_ADDED_KIB

    table.write_text(table_text(1))
    for communicators, size in (100, 8), (1000, 8), (30, 1 << 20), (300, 1 << 20):
        bare, tuned = burden(scratch, "memory", communicators, size)
        print(f"allreduces of {size} bytes on {communicators} communicators add {(tuned - bare) / 1024:.2f} MiB "
              f"to the bare {bare / 1024:.1f}")
        missed |= tuned - bare > MOST_ADDED_KIB

    bare, tuned = burden(scratch, "backlog", 100000)
    print(f"an allreduce beside a backlog of 100,000 broadcasts: {tuned} us, bare {bare}")
    missed |= tuned > 2 * bare

    table.write_text(table_text(1, least_own_bytes=1024))
    missed |= report(COLLTUNE, "run", "--dir", scratch, "--", *mpirun(2), PROGRAMS / "overhead")
missed |= report(*mpirun(2), PROGRAMS / "setup")
sys.exit(missed)
