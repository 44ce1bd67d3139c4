"""The selector's collectives in shared memory, beside all else that a program and a system do."""
import os
import signal
import subprocess
import unittest

from battery import Battery
from harness import COLLTUNE, HAS_HOSTS, MPICH, MPIRUN, NETLAB, PROGRAMS, THOROUGH, Case, context, mpirun, run
from selector import SelectorCase, block, own_algorithms, rule, summary_of

CASES = 32 if THOROUGH else 5
SHARING = PROGRAMS / "sharing"
THREADS = PROGRAMS / "threads_as_ranks"


def on_nodes(nodes, ppn):
    if MPICH:
        return ["env", f"MPIR_CVAR_NUM_CLIQUES={nodes}"]
    return [NETLAB, "-n", nodes, "-s", ppn, "-r", "10gbit", "--"]


class Sharing(SelectorCase):
    def share(self, bcast="shared_flat"):
        self.write_table({"bcast": [block(rule(f"colltune.{bcast}"))],
                          **{name: [block(rule("colltune.shared_flat"))] for name in ("barrier", "allreduce")}})

    def refusing(self, what):
        return self.with_selector(*mpirun(3, "-x", f"REFUSED={what}"), SHARING, "broadcasts",
                                  env={"LD_PRELOAD": f"{PROGRAMS}/libno_sharing.so",
                                       "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"})

    def test_a_waiting_rank_drives_sends_and_one_sided_calls(self):
        self.share()
        # Open MPI 4 then needs the target's help. Its default would do without.
        helped = {"OMPI_MCA_osc": "pt2pt"} if MPIRUN == "/usr/bin/mpirun" else {}
        done = self.with_selector(*mpirun(3), SHARING, "pending-send", "passive-target", env=helped, timeout=60)
        self.assertEqual(summary_of(done), {("barrier", "colltune.shared_flat"): 2})

    def test_each_predefined_operation_agrees_with_the_mpi(self):
        self.share()
        served = summary_of(self.with_selector(*mpirun(3), SHARING, "integers", "reals"))
        self.assertEqual(served, {("allreduce", "colltune.shared_flat"): 57, ("allreduce", "default"): 1})

    def test_the_pool_grows_with_the_ranks_and_not_with_the_communicators(self):
        self.share()
        done = self.with_selector(*mpirun(2), SHARING, "communicators", "pool")
        self.assertGreater(summary_of(done)["bcast", "colltune.shared_flat"], 2000)
        self.assertTrue(0 < int(done.stdout) <= 2 << 20)
        self.assertEqual(int(self.with_selector(*mpirun(6), SHARING, "pool").stdout), 3 * int(done.stdout))

    def test_ranks_that_disagree_on_a_size_get_an_error(self):
        self.share()
        self.assert_served(self.with_selector(*mpirun(3), SHARING, "disagreement"), "bcast")

    def test_all_ranks_do_without_a_pool_that_one_is_refused(self):
        self.share()
        done = self.refusing("pool")
        self.assertEqual(done.stderr.count("no collective runs in shared memory: No space left"), 1)
        self.assertEqual(summary_of(done), {("bcast", "default"): 6})

    def test_all_ranks_turn_to_chunks_once_one_is_refused_a_copy(self):
        self.share("single_copy")
        for what in "copies", "later-copies":
            done = self.refusing(what)
            self.assertEqual((done.stderr.count("refused a copy"), summary_of(done)),
                             (1, {("bcast", "colltune.single_copy"): 6}))

    @unittest.skipIf(MPICH or os.geteuid() != 0, "needs root, and an MPI that can do without /dev/shm")
    def test_a_full_dev_shm_is_no_matter(self):
        self.share()
        fill = 'mount -t tmpfs -o size=4k none /dev/shm && head -c 4096 /dev/zero >/dev/shm/full && exec "$@"'
        done = run("unshare", "--mount", "sh", "-c", fill, "-", COLLTUNE, "run", "--dir", self.site.dir, "--summary",
                   "--", *mpirun(3), SHARING, "broadcasts",
                   env={"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"})
        self.assert_served(done, "bcast")

    def test_a_kill_leaves_no_file(self):
        self.share()
        with subprocess.Popen([*map(str, (COLLTUNE, "run", "--dir", self.site.dir, "--", *mpirun(2), SHARING))]
                              + ["killed"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, text=True) as job:
            ranks = [int(job.stdout.readline()) for _ in range(2)]
            with open(f"/proc/{ranks[0]}/maps") as maps:
                pools = [line.split(maxsplit=5)[5].strip() for line in maps if "colltune" in line and " rw-s " in line]
            os.kill(ranks[0], signal.SIGKILL)
            job.communicate(timeout=60)
        self.assertEqual(pools, ["/memfd:colltune (deleted)"])
        self.assertEqual([name for name in os.listdir("/dev/shm") if "colltune" in name], [])

    @unittest.skipUnless(HAS_HOSTS or MPICH, "needs root and iproute2")
    def test_sparse_exchanges_soon_go_to_the_mpi(self):
        self.write_table({"alltoallv": [block(rule("colltune.node_linear"))]})
        done = run(*on_nodes(2, 2), COLLTUNE, "run", "--dir", self.site.dir, "--summary", "--", *mpirun(4), SHARING,
                   "exchanges")
        self.assertEqual(summary_of(done), {("alltoallv", "colltune.node_linear"): 106, ("alltoallv", "default"): 94})


class Protocol(Case):
    @unittest.skipUnless(THREADS.exists(), "needs ThreadSanitizer")
    def test_no_access_races_with_threads_as_ranks(self):
        for ranks, calls in (2, 3000), (3, 2000), (7, 1000), (19, 300):
            run("setarch", "--addr-no-randomize", THREADS, ranks, calls, env={"TSAN_OPTIONS": "halt_on_error=1"})


class Conformance(Case):
    def assert_all_pass(self, launcher, is_wanted):
        with Battery(launcher, "search") as battery:
            failed = {(collective, name): battery.failures_beyond_default([collective], name, cases=CASES)
                      for collective, names in own_algorithms().items() for name in names if is_wanted(name)}
        self.assertGreater(len(failed), 20)
        self.assertEqual({choice: trials for choice, trials in failed.items() if trials}, {})

    def test_own_algorithms_pass_the_battery_on_one_node(self):
        self.assert_all_pass(mpirun(8 if THOROUGH else 4), lambda name: "node_" not in name and "leaders_" not in name)

    @unittest.skipUnless(HAS_HOSTS and not MPICH, "needs root and iproute2")
    def test_compositions_pass_the_battery_on_several_nodes(self):
        self.assert_all_pass([*on_nodes(3, 2), MPIRUN, *context(6)], lambda name: "node_" in name or "leaders_" in name)
