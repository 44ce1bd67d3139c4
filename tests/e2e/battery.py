"""Drives the probe's conformance battery without the tuner, and outlives the crashes of an MPI."""
import queue
import re
import subprocess
import threading

from harness import KIN, MPICH, PROBE, SOURCE

CONSTANTS = {name: constant for constant, name
             in re.findall(r'^ +X\((\w+), "([\w-]+)"', (SOURCE / "src/core/trials.h").read_text(), re.M)}
TRIALS = [name for name in CONSTANTS if name != "huge"]
TAG = "@colltune1 "
SEGMENT_BYTES = 24

# What breaks the untuned MPIs. So do negative extents, in most collectives.
DEFAULT_FAILS = {
    **dict.fromkeys(["allreduce", "reduce", "iallreduce", "ireduce"], ["columns", "negative-stride", "offset"]),
    **dict.fromkeys(["reduce_scatter", "reduce_scatter_block"], ["non-commutative"]),
} if MPICH else {"allgatherv": ["types-by-both"]}
if KIN == "mvapich":
    DEFAULT_FAILS["allreduce"] = [*DEFAULT_FAILS["allreduce"], "non-commutative"]  # it aborts on an empty call


def constant_of(trial):
    return "CT_FAILS_" + CONSTANTS[trial]


def takes_segments(collective, algorithm):
    return algorithm in {"bcast": ["chain", "pipeline", "split_binary_tree", "binary_tree", "pipelined_tree",
                                   *([] if MPICH else ["binomial", "knomial"])],
                         "reduce": [] if MPICH else ["chain", "pipeline", "binary", "binomial", "in-order_binary"],
                         "allreduce": ["segmented_ring"], "gather": ["linear_sync"],
                         "ireduce": ["tsp_tree"]}.get(collective, [])


def branchings(algorithm):
    """Its fan-outs or radixes."""
    branches = algorithm in ("chain", "knomial", "recursive_multiplying", "recexch", "tree",
                             "tsp_recexch_single_buffer") or algorithm[:2] == "k_"
    return (2, 3, 4, 8) if branches else (0,)


class Battery:
    """`mode` is the probe's: "search", or "tuned" and a directory."""

    def __init__(self, launcher, *mode, patience_s=60):
        self.words = [*map(str, (*launcher, PROBE, *mode))]
        self.patience_s = patience_s
        self.process = None
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(self.words, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.DEVNULL, text=True, errors="replace")
        self.replies = queue.Queue()
        threading.Thread(target=self.listen, args=(self.process.stdout, self.replies), daemon=True).start()
        greeting, ending = self.hear_out()
        if ending != "done":
            raise AssertionError(f"{self.words} {ending}: {greeting}")
        self.facts = {words[1]: words[2] for words in greeting if words[0] == "fact" and words[2:]}
        self.algorithms = {(words[1], words[2]): int(words[3]) for words in greeting if words[0] == "algorithm"}
        self.ask(f"layout {self.facts['nodes']} {self.facts['ppn']}")

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process.stdin.close()
        self.process = None

    @staticmethod
    def listen(lines, replies):
        with lines:
            for line in lines:
                if TAG in line:
                    replies.put(line.split(TAG)[1].split())
        replies.put(["crashed"])

    def hear_out(self):
        heard = []
        try:
            while (reply := self.replies.get(timeout=self.patience_s))[0] not in ("done", "crashed"):
                heard.append(reply)
        except queue.Empty:
            reply = ["hung"]
        return heard, reply[0]

    def ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        return self.hear_out()

    def failures(self, collective, algorithm="default", segment=0, branching=0, trials=TRIALS, cases=32):
        """The trials that the choice fails, each with "wrong", "crashed" or "hung"."""
        failed, left = {}, sorted(map(TRIALS.index, trials))
        most_ranks = 2 if algorithm == "two_proc" else 8
        fanout, radix = (branching, 0) if algorithm == "chain" else (0, branching)
        while left:
            if not self.process:
                self.start()
            heard, ending = self.ask(f"test {collective} {sum(1 << trial for trial in left)} {most_ranks} {cases} "
                                     f"{algorithm} {segment} {fanout} {radix}")
            if any(words[0] == "error" for words in heard):
                raise AssertionError(heard)
            for _, trial, verdict in heard:
                left.remove(int(trial))
                if verdict == "wrong":
                    failed[TRIALS[int(trial)]] = verdict
            if ending != "done":
                self.stop()
                if left:
                    failed[TRIALS[left.pop(0)]] = ending
        return failed

    def failures_beyond_default(self, collectives, algorithm="default", default_fails=DEFAULT_FAILS, cases=32):
        """For each collective, what fails although the untuned MPI gets it right."""
        failed = {each: self.failures(each, algorithm, cases=cases, trials=set(TRIALS) - {"negative-extent"}
                                      - set(default_fails.get(each, [])))
                  for each in collectives}
        return {each: trials for each, trials in failed.items() if trials}
