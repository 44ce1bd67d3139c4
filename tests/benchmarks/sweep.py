#!/usr/bin/env python3
"""Records every algorithm of five collectives on a simulated cluster, as measurement CSV.

    sweep.py COLLTUNE PLATFORM 2x1,8x4,256x1 [SMPIRUN OPTIONS] > sweep.csv

It drives the probe directly, so neither the search nor the models have a part in the result.
"""
import pathlib
import re
import subprocess
import sys
import tempfile

ALGORITHMS = {
    "bcast": "NTSB NTSL binomial_tree flattree mvapich2_knomial_intra_node ompi_pipeline scatter_LR_allgather "
             "scatter_rdb_allgather",
    "reduce": "ompi_basic_linear ompi_binary ompi_binomial ompi_in_order_binary ompi_pipeline scatter_gather",
    "allreduce": "lr rab_rdb rdb redbcast",
    "allgather": "bruck ompi_neighborexchange rdb ring",
    "alltoall": "basic_linear bruck ring",
}


def time_sizes(probe, launcher, nodes, ppn, collective, sizes):
    """Yields (mpi, bytes, microseconds) for as long as the algorithm runs and is right."""
    commands = f"layout {nodes} {ppn}\n" + "".join(f"time {collective} {size} 2 2 0.1 1 default 0 0 0\n"
                                                   for size in sizes)
    out = subprocess.run([*launcher, probe, "search"], input=commands, capture_output=True, text=True).stdout
    for size, (seconds, verdict) in zip(sizes, re.findall(r"sample 0 (\S+) \S+ \S+ (\w+)", out)):
        if verdict == "right":
            yield re.search(r"fact mpi (\S+)", out)[1], size, 1e6 * float(seconds)


def sweep(colltune, platform, nodes, ppn, options):
    probe = pathlib.Path(colltune).resolve().parents[1] / "libexec/colltune/colltune-probe-smpi"
    with tempfile.NamedTemporaryFile("w") as hosts:
        hosts.write("".join(f"n{node}\n" * ppn for node in range(nodes)))
        hosts.flush()
        launcher = ["smpirun", "-np", str(nodes * ppn), "-platform", platform, "-hostfile", hosts.name,
                    "--cfg=smpi/simulate-computation:no", "--cfg=smpi/coll-selector:ompi", *options]
        for collective, names in ALGORITHMS.items():
            # Simulating every pair's messages takes too long on many ranks.
            if collective == "alltoall" and nodes * ppn > 64:
                continue
            sizes = [8 * 4 ** step for step in range(6 if collective in ("allgather", "alltoall") else 9)]
            for name in ["default", *names.split()]:
                forced = [] if name == "default" else [f"--cfg=smpi/{collective}:{name}"]
                for mpi, size, us in time_sizes(probe, launcher + forced, nodes, ppn, collective, sizes):
                    print(f"{mpi},{collective},{name},{nodes},{ppn},{size},{us:.3f}", flush=True)


if len(sys.argv) < 4:
    sys.exit(__doc__)
print("mpi,collective,algorithm,nodes,ppn,bytes,time_us")
for layout in sys.argv[3].split(","):
    sweep(sys.argv[1], sys.argv[2], *map(int, layout.split("x")), sys.argv[4:])
