#!/usr/bin/env python3
"""Times each own algorithm in turns with Open MPI's of the same pattern.

Prints own time / Open MPI's time for each size: the median of several launches. A case is launched
again while its median's 95% interval has the target inside. A median over the target fails the run,
and is marked ! if the whole interval is; ? marks a case that stayed in doubt.
"""
import argparse
import collections
import math
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile

LEAST_LAUNCHES = 7
TARGET = 1.05
WINDOW = 4

# Collective, own algorithm, Open MPI's, segment bytes, radix or window.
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
    ("alltoall", "linear", "linear", 0, 0), ("alltoall", "windowed", "linear_sync", 0, WINDOW),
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


def with_window(directory):
    """The environment in which linear_sync has a window. The probe shuts out all settings but a site's overrides."""
    info = subprocess.check_output(["ompi_info", "--path", "sysconfdir", "--parsable"], text=True)
    shutil.copytree(info.strip().split(":", 2)[2], directory, dirs_exist_ok=True)
    with open(f"{directory}/openmpi-mca-params-override.conf", "a") as overrides:
        overrides.write(f"\ncoll_tuned_alltoall_algorithm_max_requests={WINDOW}\n")
    environment = {**os.environ, "OPAL_SYSCONFDIR": directory, "OMPI_MCA_mca_base_suppress_override_warning": "1"}
    info = subprocess.check_output(["ompi_info", "--param", "coll", "tuned", "--level", "9", "--parsable"],
                                   text=True, env=environment)
    assert f"coll_tuned_alltoall_algorithm_max_requests:value:{WINDOW}\n" in info
    return environment


def launch(options, environment, cases, own_first):
    """Own time and Open MPI's for each case. Sizes are of all blocks together, so that all move about as much."""
    order = slice(None, None, 1 if own_first else -1)
    lines = [f"layout {options.ranks} 1" if options.link else f"layout 1 {options.ranks}"]
    for (collective, own, theirs, segment, radix), size in cases:
        pair = [f"{name} {segment} 0 {radix}" for name in (f"colltune.{own}", theirs)]
        lines.append(f"time {collective} {size // options.ranks if collective in BY_BLOCK else size} "
                     f"41 400 0.002 0.05 {' '.join(pair[order])}")
    probe = options.colltune.resolve().parents[1] / "libexec/colltune/colltune-probe"
    out = subprocess.check_output(["mpirun", "-np", str(options.ranks), "-x", "OPAL_SYSCONFDIR", probe, "search"],
                                  input="\n".join(lines) + "\n", text=True, env=environment)
    times = [float(seconds) for seconds in re.findall(r"sample \d (\S+) \S+ \S+ right", out)]
    assert len(times) == 2 * len(cases), out
    return [pair[order] for pair in zip(times[::2], times[1::2])]


def estimate(pairs):
    """The median ratio, between the order statistics that hold it with 95% confidence."""
    ratios = sorted(own / theirs for own, theirs in pairs)
    depth = 0
    while sum(math.comb(len(ratios), k) for k in range(depth + 2)) <= 0.025 * 2 ** len(ratios):
        depth += 1
    return ratios[depth], statistics.median(ratios), ratios[-1 - depth]


def mark(pairs):
    low, _, high = estimate(pairs)
    return "!" if low > TARGET else "?" if high > TARGET else " "


def measure(options, cases):
    results = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        environment = with_window(directory)
        for done in range(max(LEAST_LAUNCHES, options.launches)):
            cases = [case for case in cases if done < LEAST_LAUNCHES or mark(results[case]) == "?"]
            for case, pair in zip(cases, launch(options, environment, cases, done % 2) if cases else []):
                results[case].append(pair)
    return results


def report(options, twins, results):
    sizes = options.sizes
    print(f"{'':40}", *(f"{size:>8} " for size in sizes), "    mean", "  x wire" if options.link else "")
    for twin in twins:
        ratios = [estimate(results[twin, size])[1] for size in sizes]
        longest = statistics.median(own for own, _ in results[twin, sizes[-1]])
        wire = longest * options.link / least_bytes(twin[0], options.ranks, sizes[-1]) if twin[0] != "barrier" else 0
        print(f"{twin[0] + ' ' + twin[1]:40}",
              *(f"{ratio:8.2f}{mark(results[twin, size])}" for ratio, size in zip(ratios, sizes)),
              f"{statistics.geometric_mean(ratios):8.2f}", f"{wire:8.2f}" if wire else "")
    for (twin, size), pairs in results.items():
        if mark(pairs) != " ":
            low, median, high = estimate(pairs)
            print(f"{mark(pairs)} {twin[0]} {twin[1]}, {size} B: {median:.3f} ({low:.3f} to {high:.3f}) times "
                  f"{1e6 * statistics.median(theirs for _, theirs in pairs):.2f} us, in {len(pairs)} launches")


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("colltune", type=pathlib.Path)
parser.add_argument("ranks", type=int)
parser.add_argument("sizes", type=lambda text: [int(size) for size in text.split(",")], help="in bytes, as 8,512")
parser.add_argument("link", type=float, nargs="?", default=0,
                    help="bytes per second, with a host for each rank: adds the distance from the wire's limit")
parser.add_argument("--only", default="", metavar="REGEX", help="the rows to run, as 'alltoall (linear|windowed)'")
parser.add_argument("--launches", type=int, default=35, help="the most for a case in doubt (default 35)")
arguments = parser.parse_args()
chosen = [twin for twin in TWINS if re.search(arguments.only, f"{twin[0]} {twin[1]}")]
if not chosen:
    parser.error(f"no row matches {arguments.only}")
measured = measure(arguments, [(twin, size) for twin in chosen for size in arguments.sizes])
report(arguments, chosen, measured)
worst = max(estimate(pairs)[1] for pairs in measured.values())
print(f"the slowest case takes {worst:.2f} times as long as Open MPI's")
sys.exit(worst > TARGET)
