#!/usr/bin/env python3
"""scale.py COLLTUNE: the time and memory of tune on 100,000 and 1,000,000 made-up timings.

The timings grow in three ways: more sizes, more layouts, and more repeats of the same calls.
"""
import math
import os
import random
import subprocess
import sys
import tempfile
import time

COLLECTIVES = {
    "allreduce": ["default", "ring", "recursive_doubling", "rabenseifner", "basic_linear"],
    "bcast": ["default", "binomial", "pipeline", "knomial", "scatter_allgather"],
    "reduce": ["default", "binomial", "binary", "rabenseifner", "linear"],
    "alltoall": ["default", "linear", "pairwise", "modified_bruck", "linear_sync"],
}


def write_timings(path, layouts, sizes, repeats):
    chance = random.Random(1)
    with open(path, "w") as file:
        file.write("mpi,collective,algorithm,nodes,ppn,bytes,time_us\n")
        for collective, algorithms in COLLECTIVES.items():
            for index, algorithm in enumerate(algorithms):
                for layout in range(layouts):
                    nodes, ppn = 2 + layout // 4, 2 ** (layout % 4)
                    for step in list(range(sizes)) * repeats:
                        size = int(2 ** (3 + 20 * step / sizes)) + step
                        us = math.log2(nodes * ppn) * (2 + index + size / 1e4 / (1 + index))
                        file.write(f"openmpi-4.1.6,{collective},{algorithm},{nodes},{ppn},{size},"
                                   f"{us * chance.lognormvariate(0, 0.03):.3f}\n")


def measure(colltune, shape):
    with tempfile.TemporaryDirectory() as scratch:
        write_timings(f"{scratch}/all.csv", *shape)
        subprocess.run([colltune, "import", "--dir", scratch, f"{scratch}/all.csv"], check=True,
                       stdout=subprocess.DEVNULL)
        began = time.monotonic()
        tune = subprocess.Popen([colltune, "tune", "--dir", scratch, "--assume",
                                 "commutative-ops,matching-types"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(tune.pid, 0)
        if status:
            sys.exit("tune failed")
        return time.monotonic() - began, usage.ru_maxrss / 1024


missed = False
for growth, larger in [("sizes", (200, 250, 1)), ("layouts", (2000, 25, 1)), ("repeats", (200, 25, 10))]:
    seconds, megabytes = measure(sys.argv[1], (200, 25, 1))
    more_seconds, more_megabytes = measure(sys.argv[1], larger)
    print(f"100,000 timings: {seconds:.1f} s, {megabytes:.0f} MB. Ten times the {growth}: "
          f"{more_seconds / seconds:.1f}x the time, {more_megabytes / megabytes:.1f}x the memory")
    missed |= seconds >= 10 or megabytes >= 500 or more_seconds > 15 * seconds
sys.exit(missed)
