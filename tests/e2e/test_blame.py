"""Which failures bar an algorithm and which do not, and how a bar is shown and lifted."""
import contextlib
import json
import sqlite3
import subprocess

from harness import ASSUME_ALL, COLLTUNE, HEADER, PROGRAMS, Case, mpirun, probes_running, run

# With so much time and so little to time, the search ends by itself, having tried every algorithm.
# The default uses none of the algorithms that are sabotaged at this size.
ONE_CALL = ("--budget", "1h", "--collectives", "bcast", "--min-bytes", "4K", "--max-bytes", "4K",
            "--min-repeats", "3", "--max-repeats", "3", *ASSUME_ALL)


def suffering(library, *options):
    """mpirun is told not to linger over a job that has failed."""
    return ["--", *mpirun(2, "--mca", "odls_base_sigkill_timeout", 0,
                          "-x", f"LD_PRELOAD={PROGRAMS}/lib{library}.so", *options)]


class Blame(Case):
    def faults(self):
        return {(row["algorithm"], row["fault"]) for row in self.site.json("faults")["faults"]}

    def search(self, *words):
        """What a calibration says up to the end of its search, where it is stopped to save time."""
        said = ""
        with subprocess.Popen([COLLTUNE, "calibrate", "--dir", self.site.dir, *ONE_CALL, *words], cwd=self.scratch,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as calibration:
            while "deciding" not in said and (line := calibration.stderr.readline()):
                said += line
            calibration.terminate()
            calibration.communicate()
        self.assertIn("deciding", said)
        return said

    def timed(self):
        return {row["algorithm"] for row in self.site.export() if row["collective"] == "bcast"}

    def test_algorithms_that_fail_are_left_out(self):
        done = self.site.run("calibrate", "--json", *ONE_CALL, *suffering("saboteur", "--tag-output"))
        faults = {(fault["algorithm"], fault["fault"]) for fault in json.loads(done.stdout)["faults"]}
        self.assertEqual(faults, {("pipeline", "wrong"), ("scatter_allgather", "crashed"),
                                  ("scatter_allgather_ring", "hung")}, done.stderr)
        chosen = {rule["algorithm"] for block in self.site.blocks("bcast") for rule in block["rules"]}
        self.assertFalse(chosen & {name for name, _ in faults})
        self.assertEqual(probes_running(), [])

    def test_a_node_that_goes_away_twice_bars_nothing(self):
        self.search(*suffering("node_loss"))
        self.assertTrue((self.scratch / "second loss").exists())
        self.assertEqual(self.faults(), set())
        self.assertIn("scatter_allgather", self.timed())

    def test_a_call_that_kills_the_default_too_bars_nothing(self):
        self.assertIn("fails even with the MPI's default", self.search(*suffering("bad_node")))
        self.assertEqual(self.faults(), set())

    def test_wrong_data_that_the_default_gives_too_bars_nothing(self):
        dropping = suffering("bad_node", "-x", "BAD_NODE_DROPS=1")
        self.rig([("bcast", name, 1, 2, 4096, us) for name, us in [("default", 900), ("binomial", 100)]], *ASSUME_ALL)
        for words in ("bench", "bcast", "--bytes", "4K", "--algorithm", "binomial"), ("verify", "--budget", "10m"):
            done = self.site.run(*words, *dropping, status=None)
            self.assertIn("fails even with the MPI's default", done.stderr)
            self.assertEqual(self.faults(), set())

    def test_a_variable_that_is_read_only_bars_nothing(self):
        said = self.search(*suffering("read_only", "-x", "READ_ONLY=coll_tuned_bcast_algorithm_knomial_radix"))
        self.assertRegex(said, "knomial.* is unavailable for bcast: this MPI refuses to set")
        self.assertEqual(self.faults(), set())
        self.assertIn("binomial", self.timed())

    def test_a_late_start_is_no_sample(self):
        self.assertEqual(run(*mpirun(1), PROGRAMS / "late_start").stdout, "2.000\n")


class MemoryLimits(Case):
    """A call that is killed for want of memory would look like its algorithm's crash."""

    def assert_limit_is_found(self, groups, mount, name):
        self.write("cgroup", groups)
        self.write("mountinfo", f"22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 {mount}\n")
        (self.scratch / "groups/job/step").mkdir(parents=True)
        self.write(f"groups/job/{name}", f"{64 << 20}\n")
        done = self.site.run("calibrate", "--dry-run", "--collectives", "bcast", "--max-bytes", "64M",
                             *suffering("fake_proc"), cwd=self.scratch, status=1)
        self.assertIn("where 32 MiB is free", done.stderr)

    def test_version_1_in_a_container_that_mounts_a_part_of_the_hierarchy(self):
        self.assert_limit_is_found("5:cpu,cpuacct:/\n4:memory:/slurm/job/step\n0::/\n",
                                   "/slurm groups rw shared:9 - cgroup cgroup rw,memory", "memory.limit_in_bytes")

    def test_version_2(self):
        self.assert_limit_is_found("0::/job/step\n", "/ groups rw - cgroup2 cgroup2 rw", "memory.max")


class Lifting(Case):
    def setUp(self):
        super().setUp()
        self.site.run("import", self.write("faults.csv", "\n".join([
            HEADER + ",algorithm_fault",
            *(f"openmpi-4.1.4,{row},4,1,64,{us},0,0,{fault}" for row, us, fault in [
                ("bcast,default", 9, ""), ("bcast,binomial", 3, ""),
                ("bcast,binomial", "", "crashed"), ("bcast,chain", "", "hung"), ("reduce,binomial", "", "wrong")])])))
        self.sql("INSERT INTO conformance (collective, algorithm, segment, fanout, radix, trial, ranks, outcome, run)"
                 " VALUES ('alltoall', 'modified_bruck', 0, 0, 0, 'derived', 5, 'wrong', 1),"
                 " ('alltoall', 'modified_bruck', 0, 0, 0, 'in_place', 5, 'passed', 1),"
                 " ('alltoall', 'pairwise', 0, 0, 0, 'derived', 5, 'passed', 1)")

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            return store.execute(statement).fetchall()

    def listed(self, *words):
        shown = self.site.json("faults", *words)
        return [f"{row['collective']} {row['algorithm']}" for row in shown["faults"] + shown["failed_trials"]]

    def test_it_shows_what_is_barred_and_why(self):
        text = self.site.run("faults").stdout
        self.assertRegex(text, r"bcast +binomial +crashed +4 +1 +64")
        self.assertRegex(text, r"alltoall +modified_bruck +wrong +derived +5")
        self.assertEqual(self.site.json("faults", "alltoall")["failed_trials"], [
            {"collective": "alltoall", "algorithm": "modified_bruck", "trial": "derived", "ranks": 5,
             "fault": "wrong"}])
        self.assertEqual(self.listed("bcast"), ["bcast binomial", "bcast chain"])

    def test_a_lifted_algorithm_can_win_again_and_the_others_stay_barred(self):
        self.assertIn("colltune faults --lift", self.site.run("tune", *ASSUME_ALL).stdout)
        self.assertEqual(self.site.choice("bcast", 4, 1, 64), "default")
        self.assertEqual(self.listed("--lift", "bcast", "binomial"), ["bcast binomial"])
        self.assertEqual(self.listed(), ["bcast chain", "reduce binomial", "alltoall modified_bruck"])
        self.site.run("tune", *ASSUME_ALL)
        self.assertEqual(self.site.choice("bcast", 4, 1, 64), "binomial")

    def test_a_choice_that_failed_a_trial_is_left_untried(self):
        self.site.run("faults", "--lift")
        self.assertEqual(self.site.run("faults").stdout, "No fault is recorded.\n")
        self.assertEqual(self.sql("SELECT algorithm FROM conformance"), [("pairwise",)])

    def test_a_mistyped_name_lifts_nothing(self):
        done = self.site.run("faults", "--lift", "bcast", "chian", status=1)
        self.assertIn('no barred algorithm "chian"', done.stderr)
        self.site.run("faults", "--lift", "binomial", status=2)
        self.assertEqual(len(self.listed()), 4)
