#!/usr/bin/env python3
"""How much profiling slows LAMMPS's melt example. It fails at 2%, or if the answers differ.

    tests/testbed/netlab -n 4 -- tests/benchmarks/profiling.py build/bin/colltune RANKS [PAIRS]

Plain and profiled runs take turns, and each is timed from its launch to its end.
"""
import statistics
import subprocess
import sys
import tempfile
import time

MELT = "/usr/share/lammps/examples/melt/in.melt"


def time_run(words):
    start = time.monotonic()
    out = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    return time.monotonic() - start, out.split("\nStep ")[1].split("\nLoop time")[0]


if len(sys.argv) < 3:
    sys.exit(__doc__)
with tempfile.TemporaryDirectory() as scratch:
    plain = ["mpirun", "-np", sys.argv[2], "lmp", "-in", MELT, "-log", "none"]
    sides = plain, [sys.argv[1], "profile", "--dir", scratch, "--", *plain]
    answers = {time_run(plain)[1]}
    times = [], []
    for pair in range(int(sys.argv[3]) if len(sys.argv) > 3 else 31):
        for side in (pair % 2, 1 - pair % 2):
            seconds, answer = time_run(sides[side])
            times[side].append(seconds)
            answers.add(answer)
ratios = sorted(profiled / alone for alone, profiled in zip(*times))
ratio = statistics.median(ratios)
print(f"plain {statistics.median(times[0]):.3f} s, profiled {statistics.median(times[1]):.3f} s; median ratio "
      f"{ratio:.4f} ({ratios[0]:.4f} to {ratios[-1]:.4f}); {'the same' if len(answers) == 1 else 'DIFFERENT'} answers")
sys.exit(ratio >= 1.02 or len(answers) > 1)
