"""Tables that make the selector run chosen algorithms, and what it says that it ran."""
import collections
import functools
import json
import re

from harness import ALIAS, PROBE, Case, installed_mpi, mpirun, run

LIBRARY = ALIAS / "lib/libcolltune_mpi.so"
ONE_RULE = "gatherv", "scatterv", "alltoallv"


@functools.cache
def own_algorithms():
    listed = collections.defaultdict(list)
    for collective, name in re.findall(r"algorithm (\w+) (colltune\.\S+)", run(*mpirun(2), PROBE, "search").stdout):
        listed[collective].append(name)
    return listed


def rule(algorithm, start=0):
    return {"from_bytes": start, "algorithm": algorithm, "segment": 512, "basis": "measured"}


def block(*rules, ppn=1, ranks=1):
    return {"from_ppn": ppn, "from_ranks": ranks, "rules": list(rules)}


def summary_of(done):
    return {(collective, name): int(calls)
            for collective, name, calls in re.findall(r"colltune: (\w+) +(\S+) +(\d+) calls", done.stderr)}


class SelectorCase(Case):
    def write_table(self, blocks, name="table.json", mpi=None):
        self.site.dir.mkdir(exist_ok=True)
        (self.site.dir / name).write_text(json.dumps({
            "format": "colltune-table", "version": 1, "mpi": mpi or installed_mpi(), "assumptions": [], "library": {},
            "selector": {collective: {"blocks": own, "predictions": []} for collective, own in blocks.items()}}))
        return self.site.dir / name

    def force_own(self, turn=0, skipped=""):
        """Every call gets an own algorithm, and another one at each doubling of its size."""
        usable = {collective: [name for name in names if not (skipped and skipped in name)]
                  for collective, names in own_algorithms().items()}
        self.write_table({collective: [block(*(rule(names[(turn + k) % len(names)], 2 ** k - 1)
                                               for k in range(1 if collective in ONE_RULE else 24)))]
                          for collective, names in usable.items()})

    def with_selector(self, *command, **how):
        return self.site.run("run", "--summary", "--", *command, **how)

    def assert_served(self, done, *collectives):
        served = {collective for collective, name in summary_of(done) if name != "default"}
        self.assertLessEqual(set(collectives), served)
