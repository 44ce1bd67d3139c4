#!/usr/bin/env python3
"""replay_accuracy.py COLLTUNE PLATFORM [options]: calibrates a simulated cluster, traces the programs of
tests/programs/traced.c on 16 and 64 ranks, and sets colltune's replay beside SimGrid's.

Computation takes no time on either side, since it would only hide errors. With Open MPI's choices,
SimGrid 3.32 crashes when it replays some reductions. The time of the traced run then stands in, marked *.
Such a run includes SimGrid's one-off set-up of the communicator, so the time of a second run in the same
launch is shown beside it. The exit status demands every error within 15% of the first figure.
"""
import argparse
import json
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

PROGRAMS = ["stencil", "solver", "spectral", "wavefront", "particles"]
COLLECTIVES = "allgather,allreduce,alltoall,barrier,bcast,gather,reduce,scatter"
TARGET = 0.15

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("colltune", type=pathlib.Path)
parser.add_argument("platform", type=pathlib.Path)
parser.add_argument("--budget", default="40s")
parser.add_argument("--ppn", type=int, default=1)
parser.add_argument("--scale", default="1", help="multiplies the programs' sizes")
parser.add_argument("--selector", default="ompi", help="SimGrid's smpi/coll-selector")
parser.add_argument("--overheads", action="store_true", help="charge processors 0.3 us for each message")
parser.add_argument("--workload", action="store_true", help="then calibrate for each trace too, as long again")
parser.add_argument("--dir", type=pathlib.Path, help="keep the calibration in DIR/site and SimGrid's runs in "
                    "DIR/traces, and reuse them")
asked = parser.parse_args()
scratch = tempfile.TemporaryDirectory()
kept = (asked.dir or pathlib.Path(scratch.name)).resolve()
site, traces = kept / "site", kept / "traces"
traces.mkdir(parents=True, exist_ok=True)


def output(*words, must_work=True):
    done = subprocess.run([str(word) for word in words], cwd=traces, capture_output=True, text=True)
    if done.returncode and must_work:
        sys.exit(done.stderr)
    return done


def smpirun(ranks):
    return ["smpirun", "-np", ranks, "-platform", asked.platform.resolve(), "-hostfile", "hosts",
            f"--cfg=smpi/coll-selector:{asked.selector}", "--cfg=smpi/simulate-computation:no",
            *(f"--cfg=smpi/{name}:0:3e-7:0" for name in ("os", "ois", "or") if asked.overheads)]


def simulate(program, ranks, trace):
    """SimGrid's time in us, and that of a second run if it cannot replay the trace."""
    traced = output(*smpirun(ranks), "--cfg=smpi/display-timing:yes", "-trace-ti", "-trace-file", trace,
                    "./traced", program, asked.scale).stderr
    replayed = re.search(r"Simulation time (\S+)", output(*smpirun(ranks), "-replay", trace, must_work=False).stderr)
    if replayed:
        return 1e6 * float(replayed[1]), None
    again = output(*smpirun(ranks), "./traced", program, asked.scale, "again").stdout
    return 1e6 * float(re.search(r"Simulated time: (\S+)", traced)[1]), 1e6 * float(again)


def calibrate(directory, *words):
    output(asked.colltune.resolve(), "calibrate", "--dir", directory, "--budget", asked.budget,
           "--collectives", COLLECTIVES, *words, "--", *smpirun(64))


def predict_us(trace):
    directory = site
    # SimGrid has no choice of algorithms for the collectives of `particles`.
    if asked.workload and not trace.startswith("particles"):
        directory = shutil.copytree(site, pathlib.Path(scratch.name, f"for-{trace}"))
        calibrate(directory, "--workload", trace)
    return json.loads(output(asked.colltune.resolve(), "replay", "--dir", directory, "--json",
                             "--speed", "inf", trace).stdout)["default_us"]


(traces / "hosts").write_text("".join(f"n{rank // asked.ppn}\n" for rank in range(64)))
output("smpicc", "-O1", pathlib.Path(__file__).resolve().parents[1] / "programs/traced.c", "-o", "traced")
if not (site / "table.json").exists():
    calibrate(site)

print("program    ranks  SimGrid us  colltune us   error  second run us   error")
errors = []
for program in PROGRAMS:
    for ranks in (16, 64):
        trace = f"{program}-{ranks}"
        times = traces / f"{trace}.json"
        if not times.exists():
            times.write_text(json.dumps(simulate(program, ranks, trace)))
        truth_us, again_us = json.loads(times.read_text())
        predicted_us = predict_us(trace)
        errors.append(predicted_us / truth_us - 1)
        print(f"{program:10} {ranks:5} {truth_us:11.0f}{'*' if again_us else ' '}{predicted_us:12.0f} "
              f"{errors[-1]:+7.1%}" + (f"{again_us:15.0f} {predicted_us / again_us - 1:+7.1%}" if again_us else ""),
              flush=True)
within = sum(abs(error) <= TARGET for error in errors)
print(f"{within} of {len(errors)} predictions are within {TARGET:.0%}")
sys.exit(within < len(errors))
