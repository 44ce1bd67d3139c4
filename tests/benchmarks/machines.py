#!/usr/bin/env python3
"""machines.py COLLTUNE DIRECTORY FIRST-LAST: sweeps one made-up cluster under SimGrid for each seed.

The clusters differ in topology, links, protocols, layouts, sizes, algorithms and the MPI's default. Each
becomes DIRECTORY/SEED-TOPOLOGY.csv, a recording for `score` and `accuracy.py`.
"""
from __future__ import annotations

import math
import pathlib
import random
import sys
import tempfile

from sweep import ALGORITHMS, HEADER, sweep

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="n" suffix="" radical="0-{last}" speed="10Gf" bw="{bandwidth:.3g}GBps"
           lat="{latency:.3g}us" loopback_bw="{local_bandwidth:.3g}GBps" loopback_lat="{local_latency:.3g}us"
           topology="{topology}" topo_parameters="{shape}"/>
</platform>
"""
TOPOLOGIES = ("FAT_TREE", "DRAGONFLY", "TORUS")
DEFAULTS = ("ompi", "mpich", "mvapich2", "impi")
MOST_RANKS = 96

# SimGrid takes minutes over the many segments of these algorithms, and of large calls on many ranks.
TOO_SLOW = {"bcast": {"NTSB", "NTSL", "mvapich2_knomial_intra_node"}, "reduce": {"ompi_pipeline"}}
MOST_BYTES_ON_ALL_RANKS = 32 << 20
MOST_ALLTOALL_RANKS = 32


def between(luck: random.Random, low: float, high: float) -> float:
    return math.exp(luck.uniform(math.log(low), math.log(high)))


def wiring(luck: random.Random, topology: str) -> tuple[str, int]:
    """SimGrid's topo_parameters, and the number of nodes."""
    if topology == "FAT_TREE":
        leaf = luck.choice([4, 8, 12, 18, 24, 32])
        leaves = math.ceil(MOST_RANKS / leaf)
        return f"2;{leaf},{leaves};1,{max(1, leaf // luck.choice([1, 2, 4]))};1,1", leaf * leaves
    if topology == "DRAGONFLY":
        groups, chassis, routers, nodes = luck.choice([(4, 2, 4, 4), (2, 4, 8, 2), (4, 2, 4, 8), (3, 3, 4, 4)])
        return f"{groups},2;{chassis},2;{routers},1;{nodes}", groups * chassis * routers * nodes
    sides = luck.choice([(4, 4, 8), (6, 6, 4), (12, 12), (4, 4, 4, 2)])
    return ",".join(map(str, sides)), math.prod(sides)


def protocols(luck: random.Random) -> list[str]:
    """Half of the machines keep SimGrid's own factors, which come from an Ethernet cluster."""
    overhead = between(luck, 5e-8, 1e-6)
    options = [f"--cfg=smpi/{name}:0:{overhead:.3g}:0" for name in ("os", "ois", "or")]
    if luck.random() < 0.5:
        inline, eager = luck.choice([64, 256, 1024]), luck.choice([4096, 12288, 65536])
        options += [f"--cfg=smpi/lat-factor:{eager}:{luck.uniform(2, 4):.2f};{inline}:{luck.uniform(1, 1.6):.2f};0:1",
                    f"--cfg=smpi/bw-factor:{eager}:0.95;0:{luck.uniform(0.4, 0.9):.2f}",
                    f"--cfg=smpi/send-is-detached-thresh:{eager}"]
    return options


def layouts(luck: random.Random) -> list[tuple[int, int]]:
    counts = [2, 4, 8, 16, 32, 64, luck.choice([3, 5, 6, 10, 12, 14]), luck.choice([20, 24, 40]),
              luck.choice([48, 72, 96])]
    full = luck.choice([2, 4, 6, 8])
    return [(nodes, ppn) for ppn in (1, full) for nodes in sorted(counts) if nodes * ppn <= MOST_RANKS]


def record(colltune: str, directory: pathlib.Path, seed: int) -> None:
    luck = random.Random(seed)
    topology = TOPOLOGIES[seed % len(TOPOLOGIES)]
    shape, nodes = wiring(luck, topology)
    platform = PLATFORM.format(last=nodes - 1, topology=topology, shape=shape, bandwidth=between(luck, 1, 50),
                               latency=between(luck, 0.1, 5), local_bandwidth=between(luck, 10, 100),
                               local_latency=between(luck, 0.03, 0.3))
    options = [f"--cfg=smpi/coll-selector:{DEFAULTS[seed % len(DEFAULTS)]}", *protocols(luck)]
    least = luck.choice([4, 8, 12, 16])
    sizes = [least * 2 ** step // 4 * 4 for step in range(0, 19, luck.choice([1, 2, 2]))]
    algorithms = {collective: " ".join(name for name in names.split() if name not in TOO_SLOW.get(collective, ()))
                  for collective, names in ALGORITHMS.items()}
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
        file.write(platform)
        file.flush()
        rows = []
        for nodes, ppn in layouts(luck):
            fitting = [size for size in sizes if size * nodes * ppn <= MOST_BYTES_ON_ALL_RANKS]
            swept = {collective: names for collective, names in algorithms.items()
                     if collective != "alltoall" or nodes * ppn <= MOST_ALLTOALL_RANKS}
            rows += sweep(colltune, file.name, nodes, ppn, options, fitting, swept)
    (directory / f"{seed}-{topology.lower()}.csv").write_text("\n".join([HEADER, *rows, ""]))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    first, _, last = sys.argv[3].partition("-")
    pathlib.Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for each in range(int(first), int(last or first) + 1):
        record(sys.argv[1], pathlib.Path(sys.argv[2]), each)
