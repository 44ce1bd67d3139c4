#!/usr/bin/env python3
"""Records every algorithm of five collectives on a simulated cluster, as measurement CSV.

    sweep.py COLLTUNE PLATFORM 2x1,8x4,256x1 [SMPIRUN OPTIONS] > sweep.csv

It drives the probe directly, so neither the search nor the models have a part in the result.
"""
from __future__ import annotations

import pathlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence

HEADER = "mpi,collective,algorithm,nodes,ppn,bytes,time_us"
ALGORITHMS = {
    "bcast": "NTSB NTSL binomial_tree flattree mvapich2_knomial_intra_node ompi_pipeline scatter_LR_allgather "
             "scatter_rdb_allgather",
    "reduce": "ompi_basic_linear ompi_binary ompi_binomial ompi_in_order_binary ompi_pipeline scatter_gather",
    "allreduce": "lr rab_rdb rdb redbcast",
    "allgather": "bruck ompi_neighborexchange rdb ring",
    "alltoall": "basic_linear bruck ring",
}
SIZES = [8 * 4 ** step for step in range(9)]

# Simulating every pair's messages takes too long beyond these.
MOST_BLOCK_BYTES = 16384
MOST_ALLTOALL_RANKS = 64


def time_sizes(launch: list[str], nodes: int, ppn: int, collective: str,
               sizes: Sequence[int]) -> Iterator[tuple[str, int, float]]:
    """Yields (mpi, bytes, microseconds) for as long as the algorithm runs and is right."""
    commands = f"layout {nodes} {ppn}\n" + "".join(f"time {collective} {size} 2 2 0.1 1 default 0 0 0\n"
                                                   for size in sizes)
    out = subprocess.run([*launch, "search"], input=commands, capture_output=True, text=True).stdout
    for size, (seconds, verdict) in zip(sizes, re.findall(r"sample 0 (\S+) \S+ \S+ (\w+)", out)):
        if verdict == "right":
            yield re.findall(r"fact mpi (\S+)", out)[0], size, 1e6 * float(seconds)


def sweep(colltune: str, platform: str, nodes: int, ppn: int, options: Sequence[str],
          sizes: Sequence[int] = SIZES, algorithms: dict[str, str] = ALGORITHMS) -> Iterator[str]:
    """Yields the rows of one layout."""
    probe = str(pathlib.Path(colltune).resolve().parents[1] / "libexec/colltune/colltune-probe-smpi")
    with tempfile.NamedTemporaryFile("w") as hosts:
        hosts.write("".join(f"n{node}\n" * ppn for node in range(nodes)))
        hosts.flush()
        launcher = ["smpirun", "-np", str(nodes * ppn), "-platform", platform, "-hostfile", hosts.name,
                    "--cfg=smpi/simulate-computation:no", "--cfg=smpi/coll-selector:ompi", *options]
        for collective, names in algorithms.items():
            if collective == "alltoall" and nodes * ppn > MOST_ALLTOALL_RANKS:
                continue
            fitting = [size for size in sizes
                       if size <= MOST_BLOCK_BYTES or collective not in ("allgather", "alltoall")]
            for name in ["default", *names.split()]:
                forced = [] if name == "default" else [f"--cfg=smpi/{collective}:{name}"]
                for mpi, size, us in time_sizes([*launcher, *forced, probe], nodes, ppn, collective, fitting):
                    yield f"{mpi},{collective},{name},{nodes},{ppn},{size},{us:.3f}"


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    print(HEADER)
    for layout in sys.argv[3].split(","):
        node_count, ranks_per_node = map(int, layout.split("x"))
        for row in sweep(sys.argv[1], sys.argv[2], node_count, ranks_per_node, sys.argv[4:]):
            print(row, flush=True)
