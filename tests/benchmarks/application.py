#!/usr/bin/env python3
"""Profiles a program, calibrates for its calls, and runs it with the selector. Fails if the answers differ.

    tests/testbed/netlab -- tests/benchmarks/application.py build/bin/colltune RANKS [LAMMPS_INPUT]

The program is LAMMPS with that input, or else hpcc. Runs with and without the selector take turns.
Their times include waiting for late ranks.
"""
import json
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile

ANSWERS = "Success", "HPL_RnormI", "HPL_XnormI", "PTRANS_residual", "MPIFFT_maxErr", "MPIRandomAccess_Errors"

if len(sys.argv) < 3:
    sys.exit(__doc__)
COLLTUNE = os.path.abspath(sys.argv[1])
LAUNCHER = ["mpirun", "-np", sys.argv[2]]
INPUT = pathlib.Path(sys.argv[3]).resolve() if len(sys.argv) > 3 else None


def colltune(*words):
    return json.loads(subprocess.run([COLLTUNE, words[0], "--json", *words[1:]], stdout=subprocess.PIPE, text=True,
                                     check=True).stdout)


def run_program(*options):
    program = ["lmp", "-in", INPUT.name, "-screen", "none"] if INPUT else ["hpcc"]
    seconds = colltune("profile", *options, "--", *LAUNCHER, *program)["collective_us"] / 1e6
    report = pathlib.Path("log.lammps" if INPUT else "hpccoutf.txt")
    text = report.read_text()
    report.unlink()
    if INPUT:
        return seconds, tuple(re.findall(r"^ *Step .*?^Loop time", text, re.M | re.S))
    values = dict(re.findall(r"^(\w+)=(\S+)$", text, re.M))
    return seconds, tuple(values[name] for name in ANSWERS)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    if INPUT:
        shutil.copytree(INPUT.parent, ".", dirs_exist_ok=True)
    # Where its input cannot be read, hpcc sizes its problems from this file.
    pathlib.Path("hpccmemf.txt").write_text("Total=16\n")
    pathlib.Path("hpccinf.txt").touch()
    answers = {run_program("--output", "first.json")[1]}
    forecast = colltune("calibrate", "--workload", "first.json", "--", *LAUNCHER)["selector"]["application"]
    times = [], []
    for pair in range(3):
        for side in (pair % 2, 1 - pair % 2):
            seconds, answer = run_program(*["--selector"][:side])
            times[side].append(seconds)
            answers.add(answer)
plain, tuned = map(statistics.median, times)
print(f"predicted: {forecast['default_s']:.3f} s of work becomes {forecast['tuned_s']:.3f} s, "
      f"saving {forecast['default_s'] - forecast['tuned_s']:.3f} s")
print(f"measured:  {plain:.3f} s in collectives ({min(times[0]):.3f} to {max(times[0]):.3f}) becomes {tuned:.3f} s "
      f"({min(times[1]):.3f} to {max(times[1]):.3f}), saving {plain - tuned:.3f} s")
print("the same answers" if len(answers) == 1 and all(answers) else f"DIFFERENT answers: {answers}")
sys.exit(len(answers) > 1)
