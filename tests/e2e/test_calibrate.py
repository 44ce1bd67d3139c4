"""calibrate and verify on real Open MPI."""
import contextlib
import os
import pty
import re
import signal
import sqlite3
import subprocess
import unittest

from harness import (ASSUME_ALL, COLLTUNE, HAS_HOSTS, HEADER, NETLAB, PROBE, PROGRAMS, Case, installed_mpi,
                     mpirun, probes_running, run)

FOR_A_NETWORK = r"colltune\.(node_|leaders_|k_|knomial|circulant|double_tree|recursive_multiplying)"
BRIEF = ("--budget", "10s", "--collectives", "bcast", "--max-bytes", "16K")


class Calibrate(Case):
    def stored(self, query):
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store:
            return store.execute(query).fetchall()

    def test_every_algorithm_of_every_collective_is_timed_in_one_launch(self):
        log = self.scratch / "launches"
        counting = ["sh", "-c", 'echo "$*" >>"$0"; exec "$@"', log]
        summary = self.site.json("calibrate", "--budget", "40s", "--max-bytes", "16K", "--",
                                 *counting, *mpirun(3))
        rows = self.site.export()
        timed = {(row["collective"], row["algorithm"]) for row in rows}
        listed = set(self.stored("SELECT collective, name FROM algorithms WHERE collective NOT LIKE 'i%'"))
        self.assertEqual(len({collective for collective, _ in listed}), 16)
        self.assertEqual({name for _, name in listed - timed if not re.search(FOR_A_NETWORK, name)}, set())
        self.assertEqual({(row["nodes"], row["ppn"]) for row in rows}, {("1", "2"), ("1", "3")})
        self.assertEqual(log.read_text().count(" search\n"), 1)
        self.assertEqual((summary["faults"], summary["library"]["unverified_rules"],
                          summary["selector"]["unverified_rules"]), ([], 0, 0))
        # Noise can put any one piece's line through the origin.
        self.assertGreater(max(piece["alpha_us"] for piece in summary["hockney"]), 0)
        self.assertGreater(max(piece["gap_us"] + piece["gap_ns_per_byte"] for piece in summary["loggp"]), 0)
        (mpi, build, transports, hosts), = self.stored(
            "SELECT mpi, build, transports, hosts FROM runs")
        self.assertEqual(mpi, installed_mpi())
        self.assertIn("Open MPI", build)
        self.assertIn("btl_vader", transports)
        self.assertTrue(hosts)
        run(*mpirun(3, "--tune", self.site.dir / "openmpi.conf"), PROGRAMS / "awkward")
        self.assertEqual(sorted(path.name for path in self.site.dir.glob("[!.]*")),
                         ["colltune.db", "openmpi.conf", "openmpi.rules", "report.html", "result.json",
                          "table.json"])

    def test_a_component_that_outranks_tuned_gets_no_rules(self):
        summary = self.site.json("calibrate", *BRIEF, "--budget", "5s", "--",
                                 *mpirun(2, "--mca", "coll_basic_priority", 90,
                                         "--mca", "coll_tuned_bcast_algorithm", 3))
        self.assertEqual(summary["library"]["rules"], 0)
        timed = {row["algorithm"] for row in self.site.export() if row["collective"] == "bcast"}
        self.assertEqual({name for name in timed if not name.startswith("colltune.")}, {"default"})
        self.assertRegex(" ".join(summary["warnings"]), "basic component outranks tuned.*coll_basic_priority=90")
        self.assertIn("coll_tuned_bcast_algorithm=3 was shut out", summary["warnings"][0])
        self.assertIn('another component: "basic"', self.site.run("calibrate", "--", *mpirun(2), status=1).stderr)

    def test_an_interrupted_run_keeps_its_timings_and_the_next_resumes(self):
        words = [COLLTUNE, "calibrate", "--dir", self.site.dir, "--budget", "5m", "--", *mpirun(3)]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as first:
            while "searching" not in first.stderr.readline():
                self.assertIsNone(first.poll())
            self.assertIn("another colltune is at work", self.site.run("tune", status=1).stderr)
            first.send_signal(signal.SIGTERM)
            self.assertIn("the same command resumes", first.stderr.read())
            self.assertEqual(first.wait(), 1)
        self.assertEqual(probes_running(), [])
        before = self.site.export()
        self.site.run("calibrate", *BRIEF, "--", *mpirun(2))
        after = self.site.export()
        self.assertTrue(before and all(row in after for row in before))

    def test_a_terminal_gets_one_line_with_the_time_left(self):
        screen, terminal = pty.openpty()
        words = [COLLTUNE, "calibrate", "--dir", self.site.dir, "--dry-run", "--", *mpirun(2)]
        plan = subprocess.run(words, stderr=terminal, stdout=subprocess.PIPE, text=True, check=True)
        shown = os.read(screen, 65536).decode()
        os.close(screen)
        os.close(terminal)
        self.assertRegex(shown, r"\r.*\[[# ]+\] 0:\d\d left  launching")
        self.assertNotIn("\n", shown)
        self.assertIn("1x2", plan.stdout)
        self.assertFalse(self.site.dir.exists())

    def test_without_a_launcher_it_uses_this_machine(self):
        plan = self.site.json("calibrate", "--dry-run", "--config", "quick",
                              env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual((plan["budget_s"], len(plan["collectives"])), (20, 5))
        self.assertEqual({layout["nodes"] for layout in plan["layouts"]}, {1})

    def test_bad_input_is_named_and_earlier_outputs_stay_whole(self):
        self.rig([("bcast", name, 1, 2, 64, us) for name, us in [("default", 9), ("binomial", 1)]])
        before = self.site.outputs()
        broken = self.write("broken.conf", "budget = 10s\nmax bytes = plenty\n")
        for words, status, complaint in [
            (["--", "no-such-launcher"], 1, "cannot run the launcher no-such-launcher"),
            (["--", "false"], 1, "false could not start the probe"),
            (["--", *mpirun(2, "--no-such-flag")], 1, "no-such-flag"),
            (["--", *mpirun(1)], 1, "one rank"),
            (["mpirun", "-np", "2"], 2, "a launcher goes after --"),
            (["--collectives", "bcast,gossip"], 2, 'unknown collective "gossip"'),
            (["--assume", "luck"], 2, 'unknown assumption "luck"'),
            (["--config", broken], 2, 'broken.conf:2: max-bytes: "plenty" is not a size'),
            (["--config", "absent.conf"], 2, "cannot read absent.conf"),
            (["--max-bytes", "512G", "--", *mpirun(2)], 1, "will not fit in memory"),
            (["--budget", "0.01s", "--", *mpirun(2)], 1, "budget"),
            (["--dir", "/proc/colltune"], 1, "cannot create the directory /proc/colltune"),
            (["--dir", self.scratch / "a,b", "--", *mpirun(2)], 2, "path has a comma"),
            (["--", *mpirun(2, "--mca", "coll", "^tuned")], 1, "tuned component is switched off"),
        ]:
            with self.subTest(words):
                self.assertIn(complaint, self.site.run("calibrate", *words, status=status).stderr)
                self.assertEqual(self.site.outputs(), before)


class Probe(Case):
    def traced(self, mode, *commands, options=(), env=None):
        out = run(*mpirun(4, "-x", f"LD_PRELOAD={PROGRAMS}/libtracer.so", *options), PROBE, *mode,
                  text="layout 1 4\n" + "".join(f"time {c}\n" for c in commands), env=env).stdout
        self.assertNotIn("wrong", out)
        return [{line[4:] for line in part.splitlines() if line.startswith("ran ")}
                for part in out.split("@colltune1 done")[2:-1]]

    def test_the_algorithm_asked_for_is_the_one_timed(self):
        asked = [("allgatherv", "basic_default", "basic_default"), ("allgatherv", "ring", "ring"),
                 ("allgatherv", "neighbor", "neighborexchange"), ("bcast", "chain", "chain"),
                 ("scan", "recursive_doubling", "recursivedoubling"), ("barrier", "tree", "tree")]
        ran = self.traced(["search"], *(f"{c} 768 2 2 0.1 1 {name} 0 0 0" for c, name, _ in asked))
        for (collective, _, symbol), names in zip(asked, ran, strict=True):
            self.assertEqual({name for name in names if name.startswith(collective + "_")},
                             {f"{collective}_intra_{symbol}"})

    def test_a_sites_own_tuning_does_not_leak_in(self):
        rules = self.write("site.rules", "1 6 1 1 1 0 2 0 0\n")
        settings = f"coll_tuned_use_dynamic_rules=1\ncoll_tuned_dynamic_rules_filename={rules}\n"
        (self.scratch / ".openmpi").mkdir()
        self.write(".openmpi/mca-params.conf", settings)
        self.rig([("bcast", name, 1, 4, 64, us) for name, us in [("default", 9), ("chain", 1)]])
        ways = [{"env": {"HOME": str(self.scratch)}},
                {"options": ("--tune", self.write("site.conf", settings))},
                {"options": ("--mca", "coll_tuned_use_dynamic_rules", "1",
                             "--mca", "coll_tuned_barrier_algorithm", "2")}]
        for way in ways:
            plain = run(*mpirun(4, "-x", f"LD_PRELOAD={PROGRAMS}/libtracer.so", *way.get("options", ())),
                        PROGRAMS / "caller", "barrier:4:0", env=way.get("env"))
            self.assertIn("barrier_intra_doublering", plain.stdout)
            for mode in ["search"], ["tuned", self.site.dir]:
                with self.subTest(way=way, mode=mode):
                    ran, = self.traced(mode, "barrier 0 2 2 0.1 1 default 0 0 0", **way)
                    self.assertNotIn("barrier_intra_doublering", ran)

    @unittest.skipUnless(run("unshare", "--time", "true", status=None).returncode == 0,
                         "needs the right to make a time namespace")
    def test_ranks_whose_clocks_differ_by_hours_start_together(self):
        skewed = ["sh", "-c", 'exec unshare --time --monotonic "${OMPI_COMM_WORLD_RANK}0000" "$@"', "-"]
        out = run(*mpirun(3), *skewed, PROBE, "search", timeout=60,
                  text="layout 1 3\ntime barrier 0 9 9 0.1 1 default 0 0 0\n").stdout
        self.assertLess(float(out.split("sample 0 ")[1].split()[0]), 1)


class Verify(Case):
    def rig_bcast(self, algorithm, segment):
        self.rig([("bcast", name, 1, 2, size, us, part) for size in (1 << 18, 1 << 20)
                  for name, us, part in [("default", 900, 0), (algorithm, 100, segment)]], *ASSUME_ALL)
        self.assertEqual(self.site.choice("bcast", 1, 2, 1 << 20), algorithm)

    def test_a_harmful_rule_fails_the_check_and_is_withdrawn(self):
        self.rig_bcast("pipeline", 16)
        done = self.site.run("verify", "--", *mpirun(2), status=1)
        self.assertIn("made bcast slower", done.stderr)
        self.assertEqual(self.site.blocks("bcast"), [])
        self.assertNotIn(b"pipeline", self.site.outputs()["openmpi.rules"])
        self.assertIn("no gain", self.site.run("verify", "--", *mpirun(2)).stdout)

    def test_a_rule_that_gives_wrong_data_is_withdrawn_for_good(self):
        self.rig_bcast("pipeline", 0)
        done = self.site.run("verify", "--", *mpirun(2, "-x", f"LD_PRELOAD={PROGRAMS}/libsaboteur.so"),
                             status=1)
        self.assertIn("made bcast wrong", done.stderr)
        self.site.run("tune", *ASSUME_ALL)
        self.assertEqual(self.site.blocks("bcast"), [])

    def test_a_rule_that_crashes_is_withdrawn_and_the_fault_recorded(self):
        self.rig_bcast("scatter_allgather", 0)
        done = self.site.run("verify", "--", *mpirun(2, "-x", f"LD_PRELOAD={PROGRAMS}/libsaboteur.so"), status=1)
        self.assertRegex(done.stdout, "bcast +scatter_allgather +crashed")
        self.assertEqual(self.site.blocks("bcast"), [])

    def test_a_race_says_nothing_about_more_ranks_than_it_had(self):
        rows = [("bcast", name, 1, ranks, size, us, part) for size in (1 << 18, 1 << 20) for ranks in (2, 4, 8)
                for name, us, part in [("default", 900, 0), ("pipeline", 100, 16)]]
        self.rig(rows, *ASSUME_ALL)
        self.site.run("verify", "--budget", "8s", "--", *mpirun(2), status=1)
        self.assertEqual([self.site.choice("bcast", 1, ranks, 1 << 20) for ranks in (2, 3, 8)],
                         ["default", "pipeline", "pipeline"])
        self.assertFalse(any(rule["verified"] for block in self.site.blocks("bcast") for rule in block["rules"]))

    def test_after_an_upgrade_it_is_a_health_check_that_changes_nothing(self):
        rows = [f"openmpi-4.0.1,bcast,{name},1,2,{size},{us},{part},0" for size in (1 << 18, 1 << 20)
                for name, us, part in [("default", 900, 0), ("pipeline", 100, 16)]]
        self.site.run("import", self.write("old.csv", "\n".join([HEADER, *rows])))
        self.site.run("tune", *ASSUME_ALL)
        before = self.site.outputs(), self.site.export()
        done = self.site.run("verify", "--budget", "8s", "--", *mpirun(2), status=1)
        self.assertRegex(done.stderr, "(?s)only a health check.*made bcast slower; uninstall it")
        self.assertEqual((self.site.outputs(), self.site.export()), before)
        self.assertIn("another MPI", self.site.run("calibrate", "--", *mpirun(2), status=1).stderr)

    def test_files_that_were_edited_are_not_vouched_for(self):
        self.rig_bcast("pipeline", 0)
        (self.site.dir / "openmpi.rules").write_text("0\n")
        self.assertIn("does not match", self.site.run("verify", "--", *mpirun(2), status=1).stderr)


@unittest.skipUnless(HAS_HOSTS, "needs root and iproute2")
class AcrossHosts(Case):
    def on_hosts(self, shape, *words, **how):
        return run(NETLAB, *shape, "--", COLLTUNE, *words, "--dir", self.site.dir, "--",
                   *mpirun(4, "--map-by", "node"), **how)

    def test_a_slow_network_gets_verified_rules_and_another_is_refused(self):
        words = ("calibrate", "--budget", "20s", "--collectives", "bcast", "--min-bytes", "64K",
                 "--max-bytes", "256K", *ASSUME_ALL)
        done = self.on_hosts(["-n", "4"], *words)
        self.assertRegex(done.stdout, r"bcast .* \d\.\d\dx faster \(")
        self.assertIn(f"colltune run --dir '{self.site.dir}' -- mpirun", done.stdout)
        self.assertIn(f"mpirun --tune '{self.site.dir}/openmpi.conf'", done.stdout)
        self.assertEqual({row["nodes"] for row in self.site.export()}, {"2", "3", "4"})
        # The links carry 25 MB/s.
        self.assertAlmostEqual(self.site.json("explain")["hockney"][-1]["beta_ns_per_byte"], 40, delta=10)
        self.assertIn("another network",
                      self.on_hosts(["-n", "4", "-r", "20mbit"], *words, status=1).stderr)
        before = self.site.outputs(), self.site.export()
        self.assertIn("only a health check",
                      self.on_hosts(["-n", "4", "-r", "20mbit"], "verify", "--budget", "5s", status=None).stderr)
        self.assertEqual((self.site.outputs(), self.site.export()), before)

    def test_a_slow_link_is_named(self):
        def warnings(rate):
            slow = '$NETLAB_ENTER host2 tc qdisc change dev eth0 root tbf rate $0 burst 3200 limit 16m && exec "$@"'
            out = run(NETLAB, "-n", 5, "--", "sh", "-c", slow, rate, *mpirun(5, "--map-by", "node"), PROBE, "search")
            return [line for line in out.stdout.splitlines() if "fact caveats" in line]
        self.assertEqual(warnings("200mbit"), [])
        named, = warnings("40mbit")
        self.assertRegex(named, r"The link of host2 is [23]\.\d times slower than its peers")

    def test_layouts_are_cut_by_node_however_ranks_are_mapped(self):
        self.on_hosts(["-n", "2", "-s", "2"], "calibrate", *BRIEF, "--budget", "12s")
        rows = self.site.export()
        self.assertEqual({(row["nodes"], row["ppn"]) for row in rows if row["collective"] == "bcast"},
                         {("1", "2"), ("2", "1"), ("2", "2")})
        longest = {row["nodes"]: float(row["time_us"]) for row in rows
                   if row["algorithm"] == "pingpong_half_rtt" and row["bytes"] == "32768"}
        self.assertGreater(longest["2"], 1000)
        self.assertIn("shared_gap", {row["algorithm"] for row in rows})
