"""Open MPI 5, where UCC comes before the other components."""
import itertools
import os
import pathlib
import re
import shlex
import shutil
import unittest
import unittest.mock

from battery import Battery
from harness import COLLTUNE, HAS_HOSTS, MPIRUN, NETLAB, PROBE, PROGRAMS, Case, context, mpirun, run

PREFIX = pathlib.Path(MPIRUN).parents[1]
HAS_UCC = (PREFIX / "bin/ucc_info").exists()
MODULES = pathlib.Path("/usr/share/modules/init/bash")
ON = {"OMPI_MCA_coll_ucc_enable": "1", "OMPI_MCA_coll_ucc_priority": "100"}
TRACED = "-x", f"LD_PRELOAD={PROGRAMS}/libucc_tracer.so"
SIZES = [8 * 4 ** k for k in range(7)]
SITE_RULES = "bcast:0-inf:@sag_knomial#allreduce:@ring"

# As ssh does, this starts other nodes' ranks with none of UCC's variables.
FORGETFUL = ("sh", "-c", 'PRTE_MCA_plm_ssh_agent="env -u UCC_TL_UCP_TUNE -u OMPI_UCC_TL_UCP_TUNE '
             '$PRTE_MCA_plm_ssh_agent" exec "$@"', "-")
HOSTS = (NETLAB, "-n", 4, "-r", "10gbit", "--", *FORGETFUL)

# Untuned, ranks with a derived datatype pass UCC by, and the others wait there for ever.
MIXED = ["types-by-rank", "types-by-side", "types-by-both"]


def first_algorithms(launcher, calls, **how):
    """For each call, the algorithm of UCC that rank 0 starts, if the tracer knows it."""
    out = run(*launcher, *TRACED, PROGRAMS / "caller", *(":".join(map(str, call)) for call in calls), **how).stdout
    return [(re.findall(f"^ran ({call[0].removesuffix('_block')}.*)", part.split("end\n")[0], re.M) + [None])[0]
            for call, part in zip(calls, out.split("begin\n")[1:], strict=True)]


class UnderUcc(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(unittest.mock.patch.dict(os.environ, ON))

    def enrol(self, **how):
        """Lets the store learn about the install."""
        self.site.run("bench", "bcast", "--bytes", 8, "--max-repeats", 6, "--", *mpirun(2), **how)

    def rig_anew(self, winners, sizes=SIZES, layouts=((4, 1),)):
        """`winners` has, for each collective, the choices with the sizes at which they are fastest."""
        self.site.forget_timings()
        self.rig((collective, name, *layout, size, (100 if name == "default" else 10 if size in best else 300)
                  * (1 + size / 4096))
                 for (collective, choices), layout, size in itertools.product(winners.items(), layouts, sizes)
                 for name, best in {"default": [], **choices}.items())

    def switch_on(self):
        return shlex.split(self.site.json("tune")["library"]["switch_on"])


@unittest.skipUnless(HAS_UCC, "needs an Open MPI with UCC")
class Steering(UnderUcc):
    def probe(self, *choices, **env):
        """What it reports, and the algorithms that it runs for each choice, all in one launch."""
        commands = "".join(f"time bcast 64 1 1 1 1 {choice} 0 0 0\n" for choice in choices)
        out = run(*mpirun(3, *TRACED), PROBE, "search", text="layout 1 3\n" + commands, env=env).stdout
        greeting, _, *answers, _ = out.split("@colltune1 done\n")
        return greeting, [set(re.findall(r"^ran (\w*bcast\w*)", answer, re.M)) for answer in answers]

    def test_one_launch_runs_each_choice_and_the_default_is_the_sites(self):
        greeting, ran = self.probe("ucc_dbt", "default", "ucc_off", "ucc_knomial", "default",
                                   UCC_TL_UCP_TUNE=SITE_RULES)
        self.assertEqual(ran, [{"bcast_dbt"}, {"bcast_sag_knomial"}, {"libnbc_ibcast"}, {"bcast_knomial"},
                               {"bcast_sag_knomial"}])
        self.assertEqual("#".join(re.findall("fact ucc_tune (.*)", greeting)), SITE_RULES)
        self.assertEqual(re.findall(r"algorithm alltoall (?!colltune)(\S+)", greeting),
                         ["ucc_pairwise", "ucc_bruck", "ucc_off"])

    def test_what_open_mpi_keeps_from_ucc_is_left_alone(self):
        greeting, ran = self.probe("ucc_off", OMPI_MCA_coll_ucc_cts="^ibcast,reduce")
        self.assertEqual(ran, [set()])
        self.assertNotIn("algorithm reduce ucc_", greeting)
        self.assertEqual(set(re.findall(r"algorithm (ibcast|iallreduce) ", greeting)), {"ibcast"})

    def test_verify_and_check_say_what_they_cannot_do(self):
        self.enrol()
        self.rig_anew({"bcast": {"ucc_dbt": SIZES}})
        done = self.site.run("verify", "--", *mpirun(2), env={"OMPI_MCA_coll_ucc_enable": "0"}, status=1)
        self.assertIn("the tuning is for UCC", done.stderr)
        self.assertIn("names no rules file", self.site.run("check", self.site.dir / "openmpi.conf", status=1).stderr)

    def test_the_sites_rules_are_found_in_uccs_file(self):
        self.write("ucc.conf", "# tuned\r\nUCC_TL_UCP_TUNE = bcast:@dbt\r\n")
        greeting, ran = self.probe("default", HOME=str(self.scratch))
        self.assertEqual((re.findall("fact ucc_tune (.*)", greeting), ran), (["bcast:@dbt"], [{"bcast_dbt"}]))
        sections = self.write("sections.conf", "[team_size=3]\nUCC_TL_UCP_TUNE=bcast:@dbt\n")
        greeting, ran = self.probe("default", UCC_CONFIG_FILE=str(sections))
        self.assertEqual(ran, [{"bcast_dbt"}])
        self.assertIn("UCC ignores those lines under the tuning", greeting)


@unittest.skipUnless(HAS_UCC and HAS_HOSTS, "needs an Open MPI with UCC, root and iproute2")
class Files(UnderUcc):
    def test_each_call_goes_where_the_table_says_up_to_the_last_byte(self):
        self.enrol(env={"UCC_TL_UCP_TUNE": SITE_RULES})
        large = SIZES[4:]
        self.rig_anew({"bcast": {"ucc_dbt": SIZES[2:3], "ucc_off": SIZES[3:4], "ucc_knomial": SIZES[5:]},
                       "allgather": {"ucc_bruck": large}, "allgatherv": {"ucc_off": large},
                       "alltoall": {"ucc_bruck": large}, "reduce_scatter": {"ucc_off": large},
                       "reduce_scatter_block": {"ucc_knomial": SIZES}})
        # With no rule: the site's choice, or UCC's as far as the tracer knows it.
        usual = {"bcast": "bcast_sag_knomial", "allreduce": "allreduce_ring", "reduce_scatter": "reduce_scatterv_ring"}
        calls = [("allreduce", 4, 64), ("bcast", 2, 128), ("reduce_scatter_block", 4, 64)]
        for collective in "bcast", "allgather", "allgatherv", "alltoall", "reduce_scatter":
            factor, step = (4, 4) if collective.startswith("all") else (1, 4 if collective == "bcast" else 16)
            edges = {-(-rule["from_bytes"] // factor // step) * step for block in self.site.blocks(collective)
                     for rule in block["rules"]} - {0}
            self.assertTrue(edges, collective)
            calls += [(collective, 4, size) for edge in edges for size in (edge - step, edge)]
        chosen = [row["algorithm"] for row in self.site.select((name, ranks, 1, size) for name, ranks, size in calls)]
        self.assertLessEqual({"default", "ucc_dbt", "ucc_off", "ucc_knomial", "ucc_bruck"}, set(chosen))
        ran = first_algorithms([*HOSTS, *self.switch_on(), *context(4)], calls, env={"UCC_TL_UCP_TUNE": SITE_RULES})
        for (collective, ranks, size), choice, algorithm in zip(calls, chosen, ran, strict=True):
            with self.subTest(collective=collective, ranks=ranks, size=size, choice=choice):
                if choice == "ucc_off":
                    self.assertIsNone(algorithm)
                elif choice != "default":
                    self.assertEqual(algorithm, collective.removesuffix("_block") + choice.removeprefix("ucc"))
                elif collective == "allgatherv":
                    self.assertEqual(algorithm, "allgatherv_ring" if size * ranks >= 4096 else None)
                else:
                    self.assertEqual(algorithm, usual.get(collective))

    def test_more_rules_than_tune_can_read_get_another_line_and_are_never_cut_short(self):
        many = "#".join(f"reduce:{size}-{size + 1}:host:[100-200]:@dbt" for size in range(40))
        self.enrol(env={"UCC_TL_UCP_TUNE": f"{many}#allreduce:@ring"})
        self.rig_anew({"bcast": {"ucc_dbt": SIZES}})
        self.assertEqual(first_algorithms([*HOSTS, *self.switch_on(), *context(4)],
                                          [("bcast", 4, 128), ("allreduce", 4, 64)]), ["bcast_dbt", "allreduce_ring"])
        done = run(*mpirun(2, "--tune", self.site.dir / "openmpi.conf"), "true", status=None)
        self.assertNotEqual(done.returncode, 0)

    def test_whichever_choice_wins_the_battery_passes_under_the_file(self):
        self.enrol()
        choices = {}
        with Battery(mpirun(2), "search") as battery:
            for collective, name in battery.algorithms:
                if name.startswith("ucc_"):
                    choices.setdefault(collective, []).append(name)
        self.assertEqual(len(choices), 13)
        for turn in range(max(map(len, choices.values()))):
            winners = {collective: names[turn] for collective, names in choices.items() if turn < len(names)}
            self.rig_anew({collective: {name: SIZES} for collective, name in winners.items()},
                          layouts=[(ranks, 1) for ranks in (2, 4, 6)])
            with self.subTest(winners), Battery(mpirun(6), "tuned", self.site.dir, patience_s=20) as battery:
                self.assertEqual({each: self.site.choice(each, 6, 1, 128) for each in winners}, winners)
                self.assertEqual(battery.failures_beyond_default(winners, default_fails=dict.fromkeys(winners, MIXED)),
                                 {})

    def installable(self):
        self.enrol(env={"UCC_TL_UCP_TUNE": SITE_RULES})
        self.rig_anew({"bcast": {"ucc_dbt": SIZES}})
        table = self.site.dir / "table.json"
        table.write_text(re.sub(r'("verified":\s*)false', r"\1true", table.read_text()))

    def assert_in_effect(self, *shell):
        self.assertEqual(first_algorithms([*shell, *HOSTS, MPIRUN, *context(4)],
                                          [("bcast", 4, 128), ("bcast", 2, 128)]), ["bcast_dbt", "bcast_sag_knomial"])
        # A new calibration must see the site's rules, and not the installed ones.
        out = run(*shell, *mpirun(4, *TRACED), PROBE, "search",
                  text="layout 1 4\ntime bcast 128 1 1 1 1 default 0 0 0\n")
        self.assertEqual("#".join(re.findall("fact ucc_tune (.*)", out.stdout)), SITE_RULES)
        self.assertNotIn("ran bcast_dbt", out.stdout)

    @unittest.skipUnless(MODULES.exists(), "needs environment-modules")
    def test_a_module_reaches_other_nodes_and_leaves_the_sites_variable(self):
        self.installable()
        module = self.scratch / "modules/tuned/ucc"
        self.site.run("install", "--module", module, "--yes")
        shutil.rmtree(self.site.dir)

        def shell(steps):
            return ("env", f"UCC_TL_UCP_TUNE={SITE_RULES}", "bash", "-c",
                    f'. {MODULES} && module use "$0" && {steps} && exec "$@"', module.parents[1])
        self.assert_in_effect(*shell("module load tuned"))
        self.assertEqual(re.findall("^.*UCC_.*", run(*shell("module load tuned && module unload tuned"), "env").stdout,
                                    re.M), [f"UCC_TL_UCP_TUNE={SITE_RULES}"])

    def test_a_prefix_is_tuned_unless_that_would_break_a_list_of_variables(self):
        self.installable()
        env = {"HOME": str(self.scratch), "OPAL_SYSCONFDIR": str(self.scratch)}
        self.assertIn("Open MPI 4 could come to read this file",
                      self.site.run("install", "--user", "--yes", env=env, status=1).stderr)
        self.write("openmpi-mca-params.conf", "mca_base_env_list=UCX_TLS=all\n")
        self.assertIn(":1 sets mca_base_env_list",
                      self.site.run("install", "--prefix", PREFIX, "--yes", env=env, status=1).stderr)
        self.write("openmpi-mca-params.conf", "")
        self.site.run("install", "--prefix", PREFIX, "--yes", env=env)
        self.assert_in_effect("env", f"OPAL_SYSCONFDIR={self.scratch}")


@unittest.skipUnless(HAS_UCC and HAS_HOSTS, "needs an Open MPI with UCC, root and iproute2")
class Proof(UnderUcc):
    def test_verify_proves_a_faster_algorithm_and_withdraws_a_slower(self):
        """On these links, the one is 1.8 times as fast as UCC's choice, and the other a third as fast."""
        hosts = NETLAB, "-n", 4, "-s", 2, "-r", "50mbit", "--"
        launcher = "--", MPIRUN, *context(8)
        run(*hosts, COLLTUNE, "bench", "--dir", self.site.dir, "bcast", "--bytes", 8, "--max-repeats", 6,
            *launcher)
        sizes = [8192, 12288, 16384]
        self.rig_anew({"bcast": {"ucc_sag_knomial": sizes}, "allreduce": {"ucc_knomial": sizes}}, sizes, [(4, 2)])
        self.assertEqual(self.site.choice("allreduce", 4, 2, 12288), "ucc_knomial")
        done = run(*hosts, COLLTUNE, "verify", "--dir", self.site.dir, "--budget", "30s", *launcher, status=1)
        self.assertIn("made allreduce slower", done.stderr)
        self.assertIn("checking the tuning files", done.stderr)
        self.assertEqual([self.site.choice(each, 4, 2, 12288) for each in ("bcast", "allreduce")],
                         ["ucc_sag_knomial", "default"])
        self.assertRegex((self.site.dir / "openmpi.conf").read_text(), "UCC_TL_UCP_TUNE=bcast:[^;]*@sag_knomial")
