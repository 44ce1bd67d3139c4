"""The patterns' message and byte counts, against Open MPI's own monitoring."""
import concurrent.futures

from harness import PROGRAMS, Case, mpirun, run

# These call other collectives, whose algorithms they do not choose.
COMPOSITE = {"allgather linear", "allgatherv basic_default", "allreduce nonoverlapping",
             "reduce_scatter non-overlapping", "reduce_scatter_block basic_linear"}

# Monitoring does not see the persistent requests that these use.
UNSEEN = {"alltoall linear", "alltoallv basic_linear"}

# Off a power of two these forward data in irregular ways, which their patterns only estimate.
ESTIMATED = {"bcast scatter_allgather", "reduce_scatter butterfly",
             "reduce_scatter_block butterfly", "reduce_scatter_block recursive_doubling"}


class Patterns(Case):
    def monitored(self, ranks, collective, number, size, segment):
        prefix = self.scratch / f"{collective}-{number}"
        settings = {
            "pml": "ob1,monitoring", "pml_monitoring_enable": 2, "pml_monitoring_enable_output": 3,
            "pml_monitoring_filename": prefix, "coll_tuned_use_dynamic_rules": 1,
            f"coll_tuned_{collective}_algorithm": number,
            f"coll_tuned_{collective}_algorithm_segmentsize": segment,
            f"coll_tuned_{collective}_algorithm_chain_fanout": 3,
        }
        run(*mpirun(ranks), PROGRAMS / "caller", f"{collective}:{ranks}:{size}",
            env={f"OMPI_MCA_{name}": str(value) for name, value in settings.items()})
        messages = sent = 0
        for rank in range(ranks):
            for line in prefix.with_suffix(f".{rank}.prof").read_text().splitlines():
                fields = line.split("\t")
                if fields[0] == "I" and fields[1] != fields[2]:
                    sent += int(fields[3].split()[0])
                    messages += int(fields[4].split()[0])
        return messages, sent

    def check(self, ranks, size, segment, only=None):
        lines = [line.split() for line in
                 run(PROGRAMS / "traffic", ranks, size, segment, 3).stdout.splitlines()]
        lines = [line for line in lines
                 if f"{line[0]} {line[1]}" not in COMPOSITE | UNSEEN and (not only or line[0] in only)]
        self.assertGreater(len(lines), 10)
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            counts = pool.map(lambda line: self.monitored(ranks, line[0], line[2], line[3], segment),
                              lines)
        for (collective, name, _, _, *predicted), seen in zip(lines, counts):
            rough = ranks & (ranks - 1) and f"{collective} {name}" in ESTIMATED
            with self.subTest(f"{collective} {name}"):
                for said, counted in zip(map(int, predicted), seen):
                    self.assertAlmostEqual(said, counted, delta=0.25 * counted if rough else 0,
                                           msg=f"{predicted} against {seen}")

    def test_a_power_of_two_in_segments(self):
        self.check(8, 24576, 1024)

    def test_another_rank_count(self):
        self.check(6, 6144, 0)

    def test_fallbacks_on_short_vectors(self):
        self.check(5, 8, 1024, only={"allgather", "allreduce", "bcast", "reduce"})
