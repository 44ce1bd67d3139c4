#!/usr/bin/env python3
"""Profiles hpcc, calibrates for its calls, and runs it with the selector. Fails if the answers differ.

    tests/testbed/netlab -- tests/benchmarks/application.py build/bin/colltune RANKS [PAIRS]

Runs with and without the selector take turns. Their times include waiting for late ranks.
"""
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

ANSWERS = "Success", "HPL_RnormI", "HPL_XnormI", "PTRANS_residual", "MPIFFT_maxErr", "MPIRandomAccess_Errors"

if len(sys.argv) < 3:
    sys.exit(__doc__)
COLLTUNE = os.path.abspath(sys.argv[1])
LAUNCHER = ["mpirun", "-np", sys.argv[2]]


def colltune(*words):
    return json.loads(subprocess.run([COLLTUNE, words[0], "--json", *words[1:]], stdout=subprocess.PIPE, text=True,
                                     check=True).stdout)


def run_hpcc(*options):
    seconds = colltune("profile", *options, "--", *LAUNCHER, "hpcc")["collective_us"] / 1e6
    report = pathlib.Path("hpccoutf.txt")
    values = dict(re.findall(r"^(\w+)=(\S+)$", report.read_text(), re.M))
    report.unlink()
    return seconds, tuple(values[name] for name in ANSWERS)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    # Where its input cannot be read, hpcc sizes its problems from this file.
    pathlib.Path("hpccmemf.txt").write_text("Total=16\n")
    pathlib.Path("hpccinf.txt").touch()
    answers = {run_hpcc("--output", "first.json")[1]}
    forecast = colltune("calibrate", "--workload", "first.json", "--", *LAUNCHER)["selector"]["application"]
    times = [], []
    for pair in range(int(sys.argv[3]) if len(sys.argv) > 3 else 3):
        for side in (pair % 2, 1 - pair % 2):
            seconds, answer = run_hpcc(*["--selector"][:side])
            times[side].append(seconds)
            answers.add(answer)
plain, tuned = map(statistics.median, times)
print(f"predicted: {forecast['default_s']:.3f} s of work becomes {forecast['tuned_s']:.3f} s, "
      f"saving {forecast['default_s'] - forecast['tuned_s']:.3f} s")
print(f"measured:  {plain:.3f} s in collectives ({min(times[0]):.3f} to {max(times[0]):.3f}) becomes {tuned:.3f} s "
      f"({min(times[1]):.3f} to {max(times[1]):.3f}), saving {plain - tuned:.3f} s")
print("the same answers" if len(answers) == 1 else f"DIFFERENT answers: {answers}")
sys.exit(len(answers) > 1)
