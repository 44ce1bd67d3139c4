"""The written rules, as Open MPI itself reads them."""
import itertools

from harness import ASSUME_ALL, PROGRAMS, Case, Site, algorithms_run, mpirun, run

SIZES = [8 * 2 ** k for k in range(15)]

# For each collective: the algorithm rigged to win at small sizes and the one at large sizes, each
# with the name of Open MPI's function. Without a second, Open MPI cannot see the size.
WINNERS = {
    "allgather": [("ring", "ring"), ("bruck", "bruck")],
    "allgatherv": [("ring", "ring"), ("bruck", "bruck")],
    "allreduce": [("basic_linear", "basic_linear"), ("nonoverlapping", "nonoverlapping")],
    "alltoall": [("pairwise", "pairwise"), ("modified_bruck", "bruck")],
    "alltoallv": [("basic_linear", "basic_linear")],
    "barrier": [("double_ring", "doublering")],
    "bcast": [("chain", "chain"), ("pipeline", "pipeline")],
    "exscan": [("recursive_doubling", "recursivedoubling")],
    "gather": [("linear_sync", "linear_sync"), ("basic_linear", "basic_linear")],
    "reduce": [("chain", "chain"), ("in-order_binary", "in_order_binary")],
    "reduce_scatter": [("ring", "ring"), ("butterfly", "butterfly")],
    "reduce_scatter_block": [("recursive_doubling", "recursivedoubling"),
                             ("butterfly", "butterfly")],
    "scan": [("recursive_doubling", "recursivedoubling")],
    "scatter": [("linear_nb", "linear_nb"), ("basic_linear", "basic_linear")],
}


def growth(size):
    return 1 + size / 4096


def crossing_rows(rank_counts):
    for (collective, winners), ranks, size in itertools.product(WINNERS.items(), rank_counts, SIZES):
        yield collective, "default", ranks, 1, size, 100 * growth(size)
        for index, (algorithm, _) in enumerate(winners):
            wins = len(winners) == 1 or index == (size >= 4096)
            yield collective, algorithm, ranks, 1, size, (10 if wins else 50) * growth(size)


class WhatRuns(Case):
    def tuned(self, ranks):
        return mpirun(ranks, "--tune", self.site.dir / "openmpi.conf")

    def either_side_of_threshold(self, collective, ranks):
        """The two neighbouring sizes that the call can have, between which the table switches."""
        step = 4 * ranks if collective.startswith("reduce_scatter") else 4
        sizes = range(step, 16384, step)
        answers = self.site.select([(collective, ranks, 1, size) for size in sizes])
        names = [answer["algorithm"] for answer in answers]
        above = names.index(WINNERS[collective][1][0])
        self.assertEqual(names[above - 1], WINNERS[collective][0][0])
        return sizes[above - 1], sizes[above]

    def test_the_named_algorithm_runs_on_both_sides_of_each_threshold(self):
        self.rig(crossing_rows([4, 8]), *ASSUME_ALL)
        calls, expected = [], []
        for (collective, winners), ranks in itertools.product(WINNERS.items(), [4, 5, 7, 8]):
            sizes = (self.either_side_of_threshold(collective, ranks) if len(winners) == 2
                     else (4, 65536))
            for size, (name, symbol) in zip(sizes, itertools.cycle(winners)):
                self.assertEqual(self.site.choice(collective, ranks, 1, size), name)
                calls.append((collective, ranks, size))
                expected.append(f"{collective}_intra_{symbol}")
        observed = [names[0] if names else None for names in algorithms_run(self.tuned(8), *calls)]
        self.assertEqual(list(zip(calls, observed)), list(zip(calls, expected)))

    def test_calls_outside_the_measured_ranks_and_sizes_keep_the_default(self):
        self.rig(crossing_rows([4, 5]), *ASSUME_ALL)
        calls = [("bcast", 3, 64), ("bcast", 6, 64), ("barrier", 6, 0), ("bcast", 4, 1 << 20)]
        for collective, ranks, size in calls:
            self.assertEqual(self.site.choice(collective, ranks, 1, size), "default")
        self.assertEqual(algorithms_run(self.tuned(6), *calls), algorithms_run(mpirun(6), *calls))

    def test_an_algorithm_that_the_site_forces_does_not_wake_up(self):
        self.rig(crossing_rows([4]))
        (self.scratch / ".openmpi").mkdir()
        self.write(".openmpi/mca-params.conf", "coll_tuned_barrier_algorithm=6\n")
        home = ["env", f"HOME={self.scratch}"]
        woken = mpirun(3, "--mca", "coll_tuned_use_dynamic_rules", "1")
        self.assertEqual(algorithms_run(home + woken, ("barrier", 3, 0)), [["barrier_intra_tree"]])
        self.assertEqual(algorithms_run(home + self.tuned(3), ("barrier", 3, 0)), [[]])


HAZARDOUS = {
    "allreduce": [("ring", 0), ("segmented_ring", 64)],
    "bcast": [("scatter_allgather", 0), ("scatter_allgather_ring", 0), ("split_binary_tree", 0),
              ("pipeline", 64), ("binomial", 64), ("knomial", 64), ("binary_tree", 64),
              ("chain", 64)],
    "gather": [("linear_sync", 64)],
    "reduce": [("chain", 0), ("pipeline", 0), ("binary", 0), ("binomial", 0)],
    "reduce_scatter": [("recursive_halving", 0), ("ring", 0)],
}
FOR_TWO_RANKS = ["allgather", "allgatherv", "alltoall", "barrier"]
OTHERS = {
    "allgather": ["neighbor", "ring"],
    "allgatherv": ["bruck", "ring"],
    "allreduce": ["rabenseifner", "nonoverlapping"],
    "alltoall": ["modified_bruck", "pairwise"],
    "barrier": ["tree", "double_ring"],
    "bcast": ["chain", "pipeline"],
    "gather": ["linear_sync", "basic_linear"],
    "reduce": ["rabenseifner", "in-order_binary"],
    "reduce_scatter": ["butterfly", "non-overlapping"],
    "scatter": ["binomial", "linear_nb"],
}


def tempting_rows():
    """Hazardous algorithms are fastest. Two others come next: one at small sizes and one at large,
    which asks for a threshold in every collective."""
    for (collective, others), ranks, size in itertools.product(OTHERS.items(), range(2, 10), SIZES):
        yield collective, "default", ranks, 1, size, 100 * growth(size)
        for algorithm, segment in HAZARDOUS.get(collective, []):
            yield collective, algorithm, ranks, 1, size, growth(size), segment
        if collective in FOR_TWO_RANKS:
            yield collective, "two_proc", ranks, 1, size, growth(size)
        for index, algorithm in enumerate(others):
            wins = index == (size >= 256)
            yield collective, algorithm, ranks, 1, size, (10 if wins else 50) * growth(size)


class AwkwardCalls(Case):
    def test_each_assumption_admits_rules_that_those_calls_break(self):
        for assumption, kind in [("commutative-ops", "ordered"), ("matching-types", "types"),
                                 ("full-arguments", "ignored"), ("full-arguments", "any-count")]:
            with self.subTest(kind):
                site = Site(self.scratch / kind)
                self.rig(tempting_rows(), "--assume", assumption, site=site)
                done = run(*mpirun(4, "--timeout", 5, "--tune", site.dir / "openmpi.conf"),
                           PROGRAMS / "awkward", kind, status=None)
                self.assertNotEqual(done.returncode, 0)
                run(*mpirun(4), PROGRAMS / "awkward", kind)
