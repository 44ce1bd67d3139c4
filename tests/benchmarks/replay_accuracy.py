#!/usr/bin/env python3
"""replay_accuracy.py COLLTUNE PLATFORM [options]: calibrates a simulated cluster, traces the programs of
tests/programs/traced.c on 16 and 64 ranks, and sets colltune's replay beside SimGrid's.

Computation takes no time on either side, since it would only hide errors. With Open MPI's choices,
SimGrid 3.32 crashes when it replays some reductions. The time of the traced run then stands in, marked *.
"""
import argparse
import json
import pathlib
import re
import subprocess
import sys
import tempfile

PROGRAMS = ["stencil", "solver", "spectral", "wavefront", "particles"]
COLLECTIVES = "allgather,allreduce,alltoall,barrier,bcast,gather,reduce,scatter"
TARGET = 0.15
ENOUGH_PROGRAMS = 3

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("colltune", type=pathlib.Path)
parser.add_argument("platform", type=pathlib.Path)
parser.add_argument("--budget", default="40s")
parser.add_argument("--ppn", type=int, default=1)
parser.add_argument("--scale", default="1", help="multiplies the programs' sizes")
parser.add_argument("--selector", default="ompi", help="SimGrid's smpi/coll-selector")
parser.add_argument("--overheads", action="store_true", help="charge processors 0.3 us for each message")
parser.add_argument("--dir", type=pathlib.Path, help="keep the calibration here, and reuse it")
asked = parser.parse_args()
scratch = tempfile.TemporaryDirectory()
site = (asked.dir or pathlib.Path(scratch.name, "site")).resolve()


def output(*words, must_work=True):
    done = subprocess.run([str(word) for word in words], cwd=scratch.name, capture_output=True, text=True)
    if done.returncode and must_work:
        sys.exit(done.stderr)
    return done


def smpirun(ranks):
    return ["smpirun", "-np", ranks, "-platform", asked.platform.resolve(), "-hostfile", "hosts",
            f"--cfg=smpi/coll-selector:{asked.selector}", "--cfg=smpi/simulate-computation:no",
            *(f"--cfg=smpi/{name}:0:3e-7:0" for name in ("os", "ois", "or") if asked.overheads)]


pathlib.Path(scratch.name, "hosts").write_text("".join(f"n{rank // asked.ppn}\n" for rank in range(64)))
output("smpicc", "-O1", pathlib.Path(__file__).resolve().parents[1] / "programs/traced.c", "-o", "traced")
if not (site / "table.json").exists():
    output(asked.colltune.resolve(), "calibrate", "--dir", site, "--budget", asked.budget,
           "--collectives", COLLECTIVES, "--", *smpirun(64))

print("program    ranks  SimGrid us  colltune us   error")
missed = set()
for program in PROGRAMS:
    for ranks in (16, 64):
        trace = f"{program}-{ranks}"
        traced = output(*smpirun(ranks), "--cfg=smpi/display-timing:yes", "-trace-ti", "-trace-file", trace,
                        "./traced", program, asked.scale).stderr
        replayed = re.search(r"Simulation time (\S+)",
                             output(*smpirun(ranks), "-replay", trace, must_work=False).stderr)
        truth_us = 1e6 * float((replayed or re.search(r"Simulated time: (\S+)", traced))[1])
        predicted_us = json.loads(output(asked.colltune.resolve(), "replay", "--dir", site, "--json",
                                         "--speed", "inf", trace).stdout)["default_us"]
        error = predicted_us / truth_us - 1
        print(f"{program:10} {ranks:5} {truth_us:11.0f}{' ' if replayed else '*'}{predicted_us:12.0f} {error:+7.1%}")
        if abs(error) > TARGET:
            missed.add(program)
print(f"{len(PROGRAMS) - len(missed)} of {len(PROGRAMS)} programs are within {TARGET:.0%} on both rank counts")
sys.exit(len(PROGRAMS) - len(missed) < ENOUGH_PROGRAMS)
