#!/usr/bin/env python3
"""Times each own algorithm in turns with Open MPI's of the same pattern.

    twins.py COLLTUNE RANKS SIZES [LINK_BYTES_PER_SECOND]

Prints own time / Open MPI's time for each size: the median of several launches. With a link speed,
it adds how far the own algorithm is, at the largest size, from the least time that the wire allows.
"""
import collections
import pathlib
import re
import statistics
import subprocess
import sys

LAUNCHES = 7
TARGET = 1.05

# Collective, own algorithm, Open MPI's, segment bytes, radix.
TWINS = [
    ("bcast", "binomial", "binomial", 0, 0), ("bcast", "knomial", "knomial", 0, 4),
    ("bcast", "pipeline", "pipeline", 8192, 0), ("bcast", "binary_tree", "binary_tree", 8192, 0),
    ("bcast", "scatter_allgather", "scatter_allgather", 0, 0),
    ("bcast", "scatter_allgather_ring", "scatter_allgather_ring", 0, 0),
    ("reduce", "binomial", "binomial", 0, 0), ("reduce", "pipeline", "pipeline", 8192, 0),
    ("reduce", "rabenseifner", "rabenseifner", 0, 0),
    ("allreduce", "recursive_doubling", "recursive_doubling", 0, 0), ("allreduce", "ring", "ring", 0, 0),
    ("allreduce", "rabenseifner", "rabenseifner", 0, 0),
    ("alltoall", "bruck", "modified_bruck", 0, 0), ("alltoall", "pairwise", "pairwise", 0, 0),
    ("alltoall", "linear", "linear", 0, 0), ("alltoall", "windowed", "linear_sync", 0, 0),
    ("allgather", "bruck", "bruck", 0, 0), ("allgather", "ring", "ring", 0, 0),
    ("allgather", "recursive_doubling", "recursive_doubling", 0, 0),
    ("reduce_scatter", "recursive_halving", "recursive_halving", 0, 0), ("reduce_scatter", "ring", "ring", 0, 0),
    ("reduce_scatter_block", "recursive_halving", "recursive_halving", 0, 0),
    ("gather", "linear", "basic_linear", 0, 0), ("gather", "binomial", "binomial", 0, 0),
    ("scatter", "linear", "basic_linear", 0, 0), ("scatter", "binomial", "binomial", 0, 0),
    ("barrier", "dissemination", "bruck", 0, 0),
]
BY_BLOCK = ("allgather", "alltoall", "gather", "scatter")


def least_bytes(collective, ranks, size):
    """What must pass through the busiest link in one direction, whatever the algorithm."""
    share = (ranks - 1) / ranks
    return size * {"bcast": 1, "reduce": 1, "allreduce": 2 * share}.get(collective, share)


def launch(probe, ranks, layout, cases):
    """Sizes are of all blocks together, so that every collective moves about as much."""
    lines = [f"time {collective} {size // ranks if collective in BY_BLOCK else size} 41 400 0.002 0.05 "
             f"colltune.{own} {segment} 0 {radix} {theirs} {segment} 0 {radix}\n"
             for (collective, own, theirs, segment, radix), size in cases]
    out = subprocess.run(["mpirun", "-np", str(ranks), probe, "search"], input=layout + "".join(lines), text=True,
                         stdout=subprocess.PIPE, check=True).stdout
    times = [float(seconds) for seconds in re.findall(r"sample \d (\S+) \S+ \S+ right", out)]
    assert len(times) == 2 * len(cases), out
    return zip(times[::2], times[1::2])


if len(sys.argv) < 4:
    sys.exit(__doc__)
probe = pathlib.Path(sys.argv[1]).resolve().parents[1] / "libexec/colltune/colltune-probe"
ranks, sizes = int(sys.argv[2]), [int(size) for size in sys.argv[3].split(",")]
link = float(sys.argv[4]) if len(sys.argv) > 4 else 0
cases = [(twin, size) for twin in TWINS for size in sizes]
results = collections.defaultdict(list)
for _ in range(LAUNCHES):
    for case, pair in zip(cases, launch(probe, ranks, f"layout {ranks} 1\n" if link else f"layout 1 {ranks}\n", cases)):
        results[case].append(pair)

worst = 0
print(f"{'':44}", *(f"{size:>8}" for size in sizes), "    mean", "  x wire" if link else "")
for twin in TWINS:
    ratios = [statistics.median(own / theirs for own, theirs in results[twin, size]) for size in sizes]
    longest = statistics.median(own for own, _ in results[twin, sizes[-1]])
    wire = [longest * link / least_bytes(twin[0], ranks, sizes[-1])] if link and twin[0] != "barrier" else []
    print(f"{twin[0] + ' ' + twin[1]:44}", *(f"{x:8.2f}" for x in [*ratios, statistics.geometric_mean(ratios), *wire]))
    worst = max(worst, *ratios)
print(f"the slowest case takes {worst:.2f} times as long as Open MPI's")
sys.exit(worst > TARGET)
