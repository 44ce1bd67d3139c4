#!/usr/bin/env python3
"""Calibrates a simulated allocation, then times its choices on jobs that use part of each node.

    partial_nodes.py build/bin/colltune configs/fat-tree.xml 2x64

It fails if any call is over 15% slower than the default. The jobs include some with more nodes than
the allocation. It drives the probe directly, so the models have no part in the times.
"""
import argparse
import collections
import csv
import io
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

OVERHEADS = [f"--cfg=smpi/{name}:0:3e-7:0" for name in ("os", "ois", "or")]
ASSUME = ("--assume", "commutative-ops,matching-types,same-types,full-arguments")
BY_BLOCK = ("allgather", "allgatherv", "alltoall", "alltoallv", "gather", "scatter")
TARGET = 1.15
Call = collections.namedtuple("Call", "collective nodes ppn bytes")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("colltune", type=pathlib.Path)
parser.add_argument("platform")
parser.add_argument("allocation", type=lambda text: tuple(map(int, text.split("x"))))
parser.add_argument("--collectives", default="allgather,allreduce,bcast,reduce")
parser.add_argument("--budget", default="60s")
parser.add_argument("--dir", type=pathlib.Path, help="keeps the tuning; one that is there already is scored as it is")
parser.add_argument("--times", type=pathlib.Path, help="keeps the platform's simulated times from run to run")
args = parser.parse_args()


def output(*words, text=None, check=True):
    return subprocess.run(list(map(str, words)), input=text, capture_output=True, text=True, check=check).stdout


def launcher(scratch, nodes, ppn):
    hosts = scratch / "hosts"
    hosts.write_text("".join(f"n{node}\n" * ppn for node in range(nodes)))
    return ["smpirun", "-np", nodes * ppn, "-platform", args.platform, "-hostfile", hosts, *OVERHEADS]


def jobs(nodes, ppn):
    """Full nodes, usual and odd shares of a node, and the allocation's ranks on more nodes."""
    shares = {1, ppn - 1, *(ppn * sixteenths // 16 for sixteenths in (1, 2, 3, 4, 5, 6, 8, 10, 12, 16))} - {0}
    return [(n, p) for n in sorted({1, 2, 3, nodes, nodes + 1, 2 * nodes, 4 * nodes}) for p in sorted(shares)
            if 1 < n * p <= nodes * ppn]


def sizes(collective):
    """On and between the sizes that a calibration starts with."""
    largest = 1 << 14 if collective in BY_BLOCK else 1 << 20
    return [size for size in sorted([8 * 2 ** k for k in range(18)] + [40 * 8 ** k for k in range(5)])
            if size <= largest]


def simulate(scratch, algorithm, calls):
    """The microseconds of calls that differ only in size. One that fails takes for ever."""
    collective, nodes, ppn, _ = calls[0]
    forced = [] if algorithm == "default" else [f"--cfg=smpi/{collective}:{algorithm}"]
    commands = f"layout {nodes} {ppn}\n" + "".join(f"time {collective} {call.bytes} 1 1 0.1 1 default 0 0 0\n"
                                                   for call in calls)
    probe = args.colltune.resolve().parents[1] / "libexec/colltune/colltune-probe-smpi"
    # Some of SimGrid's broadcasts abort on a communicator of one rank, as that of one node's leader is.
    out = output(*launcher(scratch, max(2, nodes), ppn), "--cfg=smpi/simulate-computation:no",
                 "--cfg=smpi/coll-selector:ompi", *forced, probe, "search", text=commands, check=False)
    found = [1e6 * float(seconds) if verdict == "right" else float("inf")
             for seconds, verdict in re.findall(r"sample 0 (\S+) \S+ \S+ (\w+)", out)]
    rest = calls[len(found) + 1:]
    return (found + [float("inf")] + (simulate(scratch, algorithm, rest) if rest else []))[:len(calls)]


def speed_ups(scratch, choices):
    times = json.loads(args.times.read_text()) if args.times and args.times.exists() else {}
    missing = collections.defaultdict(list)
    for call, choice in choices.items():
        for algorithm in ("default", choice) if choice != "default" else ():
            if f"{algorithm} {call}" not in times:
                missing[algorithm, call[:3]].append(call)
    for (algorithm, _), calls in missing.items():
        times.update(zip((f"{algorithm} {call}" for call in calls), simulate(scratch, algorithm, calls)))
        if args.times:
            args.times.write_text(json.dumps(times))
    return {call: 1 if choice == "default" else times[f"default {call}"] / times[f"{choice} {call}"]
            for call, choice in choices.items()}


def choose(scratch):
    directory = args.dir or scratch / "tuning"
    if not (directory / "table.json").exists():
        output(args.colltune, "calibrate", "--dir", directory, "--budget", args.budget, *ASSUME,
               "--collectives", args.collectives, "--", *launcher(scratch, *args.allocation))
    calls = [Call(collective, *job, size) for collective in args.collectives.split(",")
             for job in jobs(*args.allocation) for size in sizes(collective)]
    answers = output(args.colltune, "select", "--dir", directory,
                     text="".join(",".join(map(str, row)) + "\n" for row in [Call._fields, *calls]))
    return {call: answer["algorithm"] for call, answer in zip(calls, csv.DictReader(io.StringIO(answers)))}


def kind(call):
    nodes, ppn = args.allocation
    return ("more nodes" if call.nodes > nodes else "part of each node" if call.ppn < ppn else
            "fewer full nodes" if call.nodes < nodes else "the whole allocation")


with tempfile.TemporaryDirectory() as folder:
    chosen = choose(pathlib.Path(folder))
    gains = speed_ups(pathlib.Path(folder), chosen)
harmed = [call for call in sorted(gains, key=gains.get) if TARGET * gains[call] < 1]
for call in harmed[:10]:
    print(f"{call.collective} of {call.bytes} B on {call.nodes} x {call.ppn}: {chosen[call]} runs at "
          f"{gains[call]:.2f}x the default's speed")
for name in sorted(set(map(kind, gains))):
    own = [gains[call] for call in gains if kind(call) == name]
    print(f"{name}: speed-up {statistics.geometric_mean(gain for gain in own if gain > 0):.3f}, worst {min(own):.2f}, "
          f"{sum(kind(call) == name for call in harmed)} of {len(own)} calls harmed")
sys.exit(any(call.ppn < args.allocation[1] for call in harmed))
