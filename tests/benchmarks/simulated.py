#!/usr/bin/env python3
"""simulated.py COLLTUNE PLATFORM [SWEEP.csv]: calibrates 32 simulated nodes, chooses for 256, and
scores the choices against a sweep at 256. A choice that the sweep lacks is charged the worst time.
"""
import collections
import csv
import io
import pathlib
import statistics
import subprocess
import sys
import tempfile

OVERHEADS = [f"--cfg=smpi/{name}:0:3e-7:0" for name in ("os", "ois", "or")]
TARGET = 1.08


def output(*words, text=None):
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


if len(sys.argv) < 3:
    sys.exit(__doc__)
colltune, platform = sys.argv[1:3]
recorded = (pathlib.Path(sys.argv[3]).read_text() if len(sys.argv) > 3 else
            output(pathlib.Path(__file__).with_name("sweep.py"), colltune, platform, "256x1", *OVERHEADS))
truth = collections.defaultdict(dict)
for row in csv.DictReader(io.StringIO(recorded)):
    truth[row["collective"], row["bytes"]][row["algorithm"]] = float(row["time_us"])

with tempfile.TemporaryDirectory() as scratch:
    pathlib.Path(scratch, "hosts").write_text("".join(f"n{node}\n" for node in range(32)))
    output(colltune, "calibrate", "--dir", scratch, "--budget", "60s", "--max-nodes", "256",
           "--collectives", ",".join({collective for collective, _ in truth}),
           "--assume", "commutative-ops,matching-types,same-types,full-arguments", "--",
           "smpirun", "-np", "32", "-platform", platform, "-hostfile", f"{scratch}/hosts", *OVERHEADS)
    answers = output(colltune, "select", "--dir", scratch, text="collective,nodes,ppn,bytes\n" + "".join(
        f"{collective},256,1,{size}\n" for collective, size in truth))

slowdowns, defaults = [], []
for answer in csv.DictReader(io.StringIO(answers)):
    times = truth[answer["collective"], answer["bytes"]]
    slowdowns.append(times.get(answer["algorithm"], max(times.values())) / min(times.values()))
    defaults.append(times["default"] / min(times.values()))
    if slowdowns[-1] > 1.1:
        print(f"{answer['collective']} of {answer['bytes']} B: {answer['algorithm']} takes {slowdowns[-1]:.2f}x "
              f"as long as {min(times, key=times.get)}")
mean = statistics.geometric_mean(slowdowns)
print(f"slowdown {mean:.3f} (default {statistics.geometric_mean(defaults):.3f}) over {len(slowdowns)} cases")
sys.exit(mean > TARGET)
