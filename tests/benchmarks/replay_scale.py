#!/usr/bin/env python3
"""replay_scale.py COLLTUNE: the time and memory of replay on one and on ten million lines of 64 ranks.

The halo trace is played twice, with and without the tuning, and its alltoallv never repeats a size.
In the flood, all ranks send to one without ever having to wait.
"""
import json
import pathlib
import subprocess
import sys
import tempfile
import time

RANKS = 64
MOST_S, MOST_MB = 10, 100
TIMINGS = pathlib.Path(__file__).resolve().parents[1] / "data/simulated-fat-tree.csv"


def halo(rank, step):
    peers = [(rank + shift) % RANKS for shift in (1, -1, 8, -8)]
    lines = [f"compute {1000003 + 977 * rank * (step % 7)}.5"]
    lines += [f"irecv {peer} {tag ^ 1} 4000 0" for tag, peer in enumerate(peers)]
    lines += [f"isend {peer} {tag} 4000 0" for tag, peer in enumerate(peers)]
    lines += ["waitall 8", f"{'bcast' if step % 2 else 'allreduce'} {1 + 7 * step % 50000} 0 0"]
    if step % 20 == 0:
        counts = f"{RANKS * step} " + f"{step} " * RANKS
        lines.append(f"alltoallv {counts}{counts}1 1")
    return lines


def flood(rank, step):
    return [f"send 0 {step % 3} 100 0"] if rank else [f"recv {peer} {step % 3} 100 0" for peer in range(1, RANKS)]


def write_trace(folder, pattern, lines, one_file):
    names = ["trace"] * RANKS if one_file else [f"rank-{rank}" for rank in range(RANKS)]
    files = {name: open(folder / name, "w") for name in set(names)}
    step = 0
    while lines > 0:
        for rank in range(RANKS):
            actions = pattern(rank, step)
            files[names[rank]].write(f"{rank} " + f"\n{rank} ".join(actions) + "\n")
            lines -= len(actions)
        step += 1
    for file in files.values():
        file.close()
    if not one_file:
        (folder / "trace").write_text("\n".join(names))


if len(sys.argv) != 2:
    sys.exit(__doc__)
met = True
with tempfile.TemporaryDirectory() as scratch:
    folder = pathlib.Path(scratch)
    mpi = TIMINGS.read_text().splitlines()[1].split(",")[0]
    (folder / "links.csv").write_text("mpi,collective,algorithm,nodes,ppn,bytes,time_us\n" + "".join(
        f"{mpi},point_to_point,pingpong_half_rtt,2,1,{4 ** k},{2 + 4 ** k / 12500}\n" for k in range(1, 11)))
    for words in (["import", TIMINGS, folder / "links.csv"], ["tune", "--assume", "commutative-ops,matching-types"]):
        subprocess.run([sys.argv[1], *words, "--dir", scratch], capture_output=True, check=True)
    for pattern, one_file in [(halo, False), (halo, True), (flood, False)]:
        costs = []
        for lines in (10 ** 6, 10 ** 7):
            write_trace(folder, pattern, lines, one_file)
            began_s = time.monotonic()
            done = subprocess.run(["/usr/bin/time", "-f", "%M", sys.argv[1], "replay", "--dir", scratch, "--json",
                                   "--ppn", "1", folder / "trace"], capture_output=True, text=True, check=True)
            costs.append((time.monotonic() - began_s, int(done.stderr.split()[-1]) / 1000))
        report = json.loads(done.stdout)
        (short_s, short_mb), (long_s, long_mb) = costs
        print(f"{pattern.__name__} in {'one file' if one_file else 'a file per rank'}: {report['lines']} lines take "
              f"{long_s:.1f} s and {long_mb:.0f} MB, {long_s / short_s:.1f}x and {long_mb / short_mb:.2f}x a tenth's; "
              f"speedup {report['speedup']:.3f}", flush=True)
        met &= long_s < MOST_S and long_mb < MOST_MB and (pattern is flood or report["speedup"] != 1)
sys.exit(not met)
