"""check and export --openmpi-json. CHECK_SEEDS sets how many random files meet the real Open MPI."""
import collections
import json
import os
import pathlib
import random
import re
import unittest

from harness import ASSUME_ALL, PROGRAMS, SOURCE, Case, Site, installed_mpi, mpirun, run
from test_rules import WINNERS, crossing_rows, tempting_rows

SAMPLES = pathlib.Path(os.environ.get("COLLTUNE_SHARED", SOURCE.parent / "shared")) / "samples/rules"

# For each collective: its id, and each algorithm's name and, where it differs, its function.
ALGORITHMS = {
    "allgather": (0, "linear:basic_linear bruck recursive_doubling:recursivedoubling ring "
                     "neighbor:neighborexchange two_proc:two_procs sparbit"),
    "allgatherv": (1, "basic_default bruck ring neighbor:neighborexchange two_proc:two_procs sparbit"),
    "allreduce": (2, "basic_linear nonoverlapping recursive_doubling:recursivedoubling ring "
                     "segmented_ring:ring_segmented rabenseifner:redscat_allgather"),
    "alltoall": (3, "linear:basic_linear pairwise modified_bruck:bruck linear_sync two_proc:two_procs"),
    "alltoallv": (4, "basic_linear pairwise"),
    "barrier": (6, "linear:basic_linear double_ring:doublering recursive_doubling:recursivedoubling bruck "
                   "two_proc:two_procs tree"),
    "bcast": (7, "basic_linear chain pipeline split_binary_tree:split_bintree binary_tree:bintree binomial "
                 "knomial scatter_allgather scatter_allgather_ring"),
    "exscan": (8, "linear recursive_doubling:recursivedoubling"),
    "gather": (9, "basic_linear binomial linear_sync"),
    "reduce": (11, "linear:basic_linear chain pipeline binary binomial in-order_binary:in_order_binary "
                   "rabenseifner:redscat_gather"),
    "reduce_scatter": (12, "non-overlapping:nonoverlapping recursive_halving:basic_recursivehalving ring butterfly"),
    "reduce_scatter_block": (13, "basic_linear recursive_doubling:recursivedoubling "
                                 "recursive_halving:recursivehalving butterfly"),
    "scan": (14, "linear recursive_doubling:recursivedoubling"),
    "scatter": (15, "basic_linear binomial linear_nb"),
}
FUNCTIONS = {(collective, entry.split(":")[0]): f"{collective}_intra_{entry.split(':')[-1]}"
             for collective, (_, entries) in ALGORITHMS.items() for entry in entries.split()}
FUNCTIONS["reduce_scatter_block", "basic_linear"] = "reduce_scatter_block_basic_linear"


def classic(collective, *blocks):
    """Each block is (ranks, rule, ...). The first rule is on line 6."""
    lines = [1, ALGORITHMS[collective][0], len(blocks)]
    for ranks, *rules in blocks:
        lines += [ranks, len(rules), *rules]
    return "".join(f"{line}\n" for line in lines)


class Checking(Case):
    def check(self, text, *words, mpi="4.1.4"):
        done = self.site.run("check", "--json", "--mpi", mpi, self.write("rules", text), *words, status=None)
        report = json.loads(done.stdout)
        faults = [finding for finding in report["findings"] if finding["kind"] != "warning"]
        self.assertEqual(done.returncode, 1 if faults else 0, done.stderr)
        return report

    def found(self, text, *words, **how):
        return [(finding["line"], finding["kind"]) for finding in self.check(text, *words, **how)["findings"]]

    def call(self, text, collective, nodes, size, *words, **how):
        return self.check(text, collective, "--nodes", nodes, *(("--bytes", size) if size else ()),
                          *words, **how)["call"]


class Findings(Checking):
    def test_what_drops_a_file_is_named_with_its_line(self):
        good = classic("bcast", (1, "0 6 0 0"))
        self.assertEqual(self.found(good), [])
        for text, line, cause in [
                ("", 1, "numbers end"), (good[:-3], 6, "segment size should follow"),
                (classic("bcast", (1, "8 6 0 0")), 6, "must start at 0"), ("1\n22\n0\n", 2, "no collective's id"),
                ("23\n", 1, "only 22"), (classic("bcast", (1, "0 -6 0 0")), 6, "negative"),
                (("# title\n" + good).replace("\n", "\r"), 1, "CR alone"),
                ("rule-file-version-2\n" + good, 1, "needs Open MPI 4.1.8"), ('{"collectives": {}}', 1, "JSON needs")]:
            with self.subTest(cause):
                report = self.check(text)
                self.assertFalse(report["loads"])
                self.assertEqual(report["findings"][0]["line"], line)
                self.assertIn(cause, report["findings"][0]["message"])

    def test_a_file_as_an_editor_saves_it_reads_the_same(self):
        text = "# title\n" + classic("bcast", (1, "0 6 0 0", "64 3 0 0  # from 64"))
        saved = "\ufeff" + text.replace("\n", " \r\n").replace(" 0", "\t0")
        self.assertEqual(self.check(saved, "bcast", "--ppn", 4, "--bytes", 64),
                         self.check(text, "bcast", "--ppn", 4, "--bytes", 64))

    def test_json_is_as_strict_and_as_lax_as_open_mpis_reader(self):
        text = '{"collectives": {"allreduce": [{"rules": [\n{"msg_size_min": 0, "alg": "recursive_doubling"}]}]}}'
        for old, new, loads in [('"}]}]}}', '",} ,\n],},],},}', True), ("doubling", "doub\\ling", True),
                                ('"}', '",,}', False), ("[{", "[,{", False), (" 0", " 00", False),
                                (" 0", " 0.", False), (" 0", " 1e3", False), ("\n", "// rules\n", False)]:
            with self.subTest(new):
                report = self.check(text.replace(old, new), "allreduce", "--ppn", 4, "--bytes", 8, mpi="6")
                self.assertEqual((report["loads"], report["call"]["algorithm"]),
                                 (loads, "recursive_doubling" if loads else "default"))
        self.assertTrue(self.check(text.replace('"recursive_doubling"', '"ring",'), mpi="6")["loads"])

    def test_a_file_for_han_is_named_as_one(self):
        for text in ["1\nallreduce\n1\nglobal_communicator\n1\n1\n2\n0 han\n4096 tuned\n", "1 2 1 2 1 1 2 0 6 4096 3\n",
                     "1 # collectives\r\nbcast 1 2 1 1 3\r\n0 han @simple\r\n64 tuned\r\n"]:
            done = self.site.run("check", "--mpi", "5.0", "-", text=text, status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn("a file for han", done.stderr)

    def test_version_2_needs_a_late_release_and_the_first_bytes(self):
        text = "rule-file-version-2\n" + classic("alltoall", (1, "0 4 0 0 8", "64 2 0 0"))
        versions = ["4.1.7", "4.1.8", "Open MPI 4.1", "openmpi-5.0.6", "5.0.7", "5", "6.0"]
        self.assertEqual([self.check(text, mpi=mpi)["loads"] for mpi in versions],
                         [False, True, True, False, True, True, True])
        self.assertEqual(self.call(text, "alltoall", 4, 16, mpi="5.0.7")["algorithm"], "pairwise")
        self.assertEqual(self.found("# title\n" + text, mpi="5.0.7"), [(2, "dropped")])

    def test_hazards_go_with_the_assumption_that_excuses_them(self):
        for mpi, collective, rules, assumption in [
                ("5.0", "allreduce", ["0 4 0 0"], "commutative-ops"), ("5.0", "reduce", ["0 5 0 0"], "commutative-ops"),
                ("5.0", "bcast", ["0 8 0 0"], "matching-types"), ("5.0", "bcast", ["0 6 0 1024"], "matching-types"),
                ("5.0", "allgatherv", ["0 6 0 0"], "same-types"),
                ("4.1", "alltoall", ["0 3 0 0", "64 0 0 0"], "same-types"),
                ("5.0", "gather", ["0 0 0 0", "64 1 0 0"], "full-arguments"),
                ("5.0", "scatter", ["0 2 0 0", "64 1 0 0"], "full-arguments")]:
            with self.subTest(collective=collective, rules=rules):
                text = classic(collective, (1, *rules))
                others = ",".join(set(ASSUME_ALL[1].split(",")) - {assumption})
                findings = self.check(text, "--assume", others, mpi=mpi)["findings"]
                self.assertEqual([(each["kind"], each["assumptions"]) for each in findings], [("hazard", [assumption])])
                self.assertEqual(self.found(text, "--assume", assumption, mpi=mpi), [])

    def test_a_fault_that_a_release_has_mended_is_no_hazard_there(self):
        text = classic("alltoall", (1, "0 3 0 0", "64 0 0 0"))
        self.assertEqual([self.found(text, mpi=mpi) for mpi in ("4.1.6", "5.0.11")],
                         [[(6, "hazard")], [(6, "warning")]])

    def test_an_algorithm_that_overflows_must_end_at_2_gib(self):
        for collective, number in ("scatter", 2), ("gather", 2), ("allgather", 2), ("allgather", 3), ("alltoall", 3):
            texts = [classic(collective, (1, f"0 {number} 0 0", f"{end} 0 0 0")) for end in (2 ** 31, 2 ** 31 + 1)]
            self.assertEqual([self.found(text, *ASSUME_ALL) for text in texts], [[], [(6, "hazard")]])

    def test_rules_that_only_look_hazardous_pass(self):
        for text in [classic("scatter", (1, "0 1 0 0", "64 3 0 0")), classic("gather", (1, "0 1 0 0", "64 1 0 0")),
                     classic("bcast", (1, "0 6 0 1024", "1024 6 0 0")),
                     classic("barrier", (2, "0 5 0 0"), (3, "0 0 0 0"))]:
            self.assertEqual(self.found(text), [])

    def test_no_assumption_excuses_an_abort(self):
        for mpi, text in [("4.1", classic("allgather", (1, "0 7 0 0"))), ("4.1", classic("barrier", (2, "0 5 0 0"))),
                          ("5.0", classic("alltoall", (2, "0 5 0 0"), (4, "0 0 0 0"))),
                          ("6.0", classic("allgather", (1, "0 2 0 0")))]:
            self.assertEqual(self.found(text, *ASSUME_ALL, mpi=mpi), [(6, "hazard")])

    def test_slips_that_change_the_meaning_get_a_warning(self):
        for text, line in [(classic("bcast", (1, "0 6 0 0", "1K 3 0 0")), 7),
                           (classic("bcast", (1, "0 6 0 0", "010 3 0 0")), 7),
                           (classic("bcast", (1, "0 6 0 0")) + "64 3 0 0\n", 7),
                           (classic("barrier", (1, "0 6 0 0", "8 5 0 0")), 7),
                           (classic("bcast", (1, "0 6 0 0", "64 3 0 0", "8 1 0 0")), 7)]:
            self.assertEqual(self.found(text), [(line, "warning")])

    def test_open_mpi_6_shifts_classic_blocks(self):
        text = classic("bcast", (4, "0 1 0 0"), (8, "0 3 0 0"), (16, "0 6 0 0"))
        self.assertEqual([self.call(text, "bcast", ranks, 64, mpi="6")["algorithm"] for ranks in (3, 4, 7, 8)],
                         ["basic_linear", "pipeline", "pipeline", "binomial"])
        self.assertEqual(self.found(text, mpi="6"), [(7, "warning")])

    def test_json_takes_the_first_match(self):
        text = """{"note": "a { and a \\" [", "collectives": {
          "allreduce": [
            {"comm_size_max": 7, "comm_rank_distribution": "single-node", "rules": [{"alg": "ring"}]},
            {"comm_size_min": 4, "rules": [
              {"alg": "no such"},
              {"msg_size_min": 64, "msg_size_max": 127, "alg": 1},
              {"msg_size_min": 32, "msg_size_max": "inf", "alg": "allgather_reduce"}]}],
          "gather": [{"rules": [
            {"msg_size_min": 64, "alg": 1}]}]}}"""
        self.assertEqual(self.found(text, mpi="6"), [(3, "hazard"), (5, "warning"), (9, "hazard")])
        self.assertEqual([self.call(text, "allreduce", 4, size, mpi="6")["algorithm"] for size in (8, 32, 64, 128)],
                         ["default", "allgather_reduce", "basic_linear", "allgather_reduce"])
        self.assertEqual(self.call(text, "allreduce", 1, 64, "--ppn", 4, mpi="6")["algorithm"], "ring")
        for broken, line in [(text.replace("gather\":", "Gather\":"), 8), (text.replace("127", "\"1K\""), 6),
                             (text.replace("1},", "1}"), 7)]:
            self.assertIn((line, "dropped"), self.found(broken, mpi="6"))

    def test_the_version_is_the_tables_or_the_installed_one(self):
        rules = self.write("rules", "0\n")
        self.assertEqual(self.site.json("check", rules)["mpi"], installed_mpi().replace("openmpi-", "Open MPI "))
        self.rig(crossing_rows([4]))
        table = self.site.dir / "table.json"
        table.write_text(table.read_text().replace(installed_mpi(), "openmpi-5.0.1"))
        self.assertEqual(self.site.json("check", rules)["mpi"], "Open MPI 5.0.1")
        self.site.run("check", "--mpi", "mpich-4.1", rules, status=2)

    def test_input_past_the_limits_is_refused(self):
        for text in (" " * (5 << 20), classic("bcast", (1, *(f"{size} 6 0 0" for size in range(2001))))):
            self.assertIn("limit", self.site.run("check", "--mpi", 5, self.write("rules", text), status=1).stderr)

    @unittest.skipUnless(SAMPLES.exists(), "needs the samples")
    def test_published_files(self):
        self.assertEqual(self.found((SAMPLES / "commented-template.rules").read_text()), [])
        # Its first block promises eleven rules and has ten.
        self.assertEqual(self.found((SAMPLES / "published-example.rules").read_text()),
                         [(16, "warning"), (24, "dropped")])


class OwnFiles(Checking):
    def test_written_files_pass_under_their_own_assumptions_only(self):
        for assumed in ["none", *ASSUME_ALL[1].split(","), ASSUME_ALL[1]]:
            with self.subTest(assumed):
                site = Site(self.scratch / assumed.replace(",", " "))
                rows = (row for row in tempting_rows() if row[2] <= 4 and row[4] <= 2048)
                self.rig(rows, "--assume", assumed, site=site)
                for mpi, text in [(installed_mpi(), (site.dir / "openmpi.rules").read_text()),
                                  ("6.0", site.run("export", "--openmpi-json").stdout)]:
                    self.assertEqual(self.found(text, "--assume", assumed, mpi=mpi), [])
                    self.assertEqual(bool(self.found(text, mpi=mpi)), assumed != "none")

    def test_json_chooses_what_the_table_does(self):
        self.rig(crossing_rows([4, 8]), *ASSUME_ALL)
        done = self.site.run("export", "--openmpi-json")
        self.assertIn("untried on a real Open MPI 6.0", done.stderr)
        calls = [(collective, ranks, 1, size) for collective in WINNERS
                 for ranks, size in [(3, 64), (4, 64), (8, 16384), (9, 64)]]
        for call, chosen in zip(calls, self.site.select(calls)):
            got = self.call(done.stdout, call[0], call[1], call[3], *ASSUME_ALL, mpi="6.0")
            self.assertEqual(got["algorithm"].replace("-k-fanout", ""), chosen["algorithm"], call)

    def test_json_leaves_han_alone_and_refuses_an_unsafe_table(self):
        self.rig(row for row in crossing_rows([4]) if row[0] == "allreduce")
        table = self.site.dir / "table.json"
        original = table.read_text()
        table.write_text(original.replace('"basic_linear"', '"han_simple"'))
        blocks = json.loads(self.site.run("export", "--openmpi-json").stdout)["collectives"]["allreduce"]
        self.assertEqual([rule["alg"] for block in blocks for rule in block["rules"]], [2])
        table.write_text(original.replace('"basic_linear"', '"ring"'))
        self.assertEqual(self.site.run("export", "--openmpi-json", status=1).stdout, "")

    @unittest.skipUnless(SAMPLES.exists(), "needs Open MPI 6's schema")
    def test_json_meets_the_schema(self):
        """The schema is mended where it is no valid schema, and where it contradicts Open MPI's reader."""
        text = (SAMPLES / "openmpi-6-schema.json").read_text()
        text = text.replace("reducescatter|reducescatterblock", "reduce_scatter|reduce_scatter_block|allgatherv")
        choices = json.dumps(json.loads(text)["$defs"]["int_or_inf"])
        schema = json.loads(re.sub(r'\{ "\$ref" : "#/\$defs/int_or_inf" \}', choices, text))
        del schema["$defs"]["int_or_inf"]
        schema["$defs"]["msg_size_rule"]["properties"]["seg_size"] = {"type": "integer"}
        validate = ["/usr/bin/python3", "-m", "jsonschema", self.write("schema.json", json.dumps(schema))]
        self.rig([*crossing_rows([4]), *(row for row in tempting_rows() if row[2] == 2)], *ASSUME_ALL)
        rules = self.site.run("export", "--openmpi-json").stdout
        self.assertEqual(set(json.loads(rules)["collectives"]), set(ALGORITHMS))
        run(*validate, text=rules)
        run(*validate, text=rules.replace("msg_size_min", "msg_min"), status=1)


def random_rules(dice):
    """Mostly sound files, out of order at times, and with the slips that people make."""
    chosen = dice.choices(list(ALGORITHMS), k=5)
    version_2 = dice.random() < 0.15
    lines = [str(len(chosen))]
    for collective in chosen:
        number, entries = ALGORITHMS[collective]
        ids = [0] + [i + 1 for i, name in enumerate(entries.split()) if name[:3] not in ("two", "spa")]
        counts = sorted(dice.choices(range(1, 6), k=dice.choice([0, 1, 2, 2, 3, 3, 3])), reverse=dice.random() < 0.2)
        lines += [f"{number}  # {collective}", str(len(counts))]
        for ranks in counts:
            sizes = sorted(dice.choices([12, 16, 48, 64, 192, 193, 768], k=dice.randrange(3)),
                           reverse=dice.random() < 0.2)
            sizes = [0, *sizes] if dice.random() < 0.95 else []
            lines += [str(ranks), str(len(sizes))]
            lines += [f"{size} {dice.choice(ids)} {dice.choice([0, 2])} {dice.choice([0, 8, 64])}"
                      + " 2" * (version_2 and dice.random() < 0.5) for size in sizes]
    for _ in range(dice.choice([0, 1, 1, 2, 3])):
        at = dice.randrange(len(lines))
        line = lines[at]
        lines[at] = dice.choice([
            "0" + line, "0x" + line, "+" + line, "--" + line, "-" + line, "size " + line, line + "K", line + " 0x",
            line.replace(" ", ","), line.replace(" ", "\n", 1), "-# 1\n" + line, "# 9 9\n" + line, line + " 1",
            line + "\r", line + " -", "", line.replace(" ", " 1", 1)])
    return "rule-file-version-2\n" * version_2 + "\n".join(lines) + dice.choice(["", "\n", "\n7 7\n"]), chosen


def function_for(answer):
    """The pipeline that a split tree falls back to is a single chain."""
    split = (answer.get("named"), answer["algorithm"]) == ("split_binary_tree", "pipeline")
    name = "chain" if split else answer["algorithm"]
    return [] if name == "default" else [FUNCTIONS[answer["collective"], name]]


class AgainstOpenMpi(Checking):
    RANKS = 4

    def build_tracer(self):
        """The shared tracer, with the functions that it lacks."""
        source = (SOURCE / "tests/programs/tracer.c").read_text()
        source += "".join(f"TRACE({name})\n" for name in FUNCTIONS.values() if f"TRACE({name})" not in source)
        run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", self.write("tracer.c", source), "-o",
            self.scratch / "tracer.so", "-ldl")

    def launch(self, text, calls, **how):
        """For each call, the functions of its own collective that ran: a fallback comes last."""
        self.write("launched", text)
        done = run(*mpirun(self.RANKS, "--mca", "coll_tuned_use_dynamic_rules", 1, "--mca",
                           "coll_tuned_dynamic_rules_filename", "launched", "-x", "LD_PRELOAD=./tracer.so"),
                   PROGRAMS / "caller", *(":".join(map(str, call)) for call in calls), cwd=self.scratch, **how)
        parts = [part.split("end\n")[0].split()[1::2] for part in done.stdout.split("begin\n")[1:]]
        own = [{name for (collective, _), name in FUNCTIONS.items() if collective == call[0]} for call in calls]
        return done, [[name for name in names if name in mine][-1:] for names, mine in zip(parts, own)]

    def test_random_files_do_what_check_says(self):
        self.build_tracer()
        grid = [(collective, ranks, size) for collective in ALGORITHMS for ranks in range(2, self.RANKS + 1)
                for size in ((48, 192) if collective.startswith("reduce_scatter") else (4, 48, 192))]
        defaults = dict(zip(grid, self.launch("0\n", grid)[1]))
        seen = collections.Counter()
        for seed in range(int(os.environ.get("CHECK_SEEDS", 10))):
            text, chosen = random_rules(random.Random(seed))
            with self.subTest(seed=seed, text=text):
                report = self.check(text, *ASSUME_ALL, mpi=installed_mpi())
                calls = [call for call in grid if call[0] in chosen]
                said = [self.call(text, *call, mpi=installed_mpi()) if report["loads"] else
                        {"algorithm": "default", "aborts": False} for call in calls]
                aborting = [call for call, answer in zip(calls, said) if answer["aborts"]]
                if aborting:
                    seen["aborts"] += 1
                    self.assertNotEqual(self.launch(text, aborting[-1:], status=None)[0].returncode, 0)
                elif not any(finding["kind"] == "hazard" for finding in report["findings"]):
                    seen["loads" if report["loads"] else "dropped"] += 1
                    for call, answer, ran in zip(calls, said, self.launch(text, calls)[1]):
                        self.assertEqual(ran, function_for(answer) or defaults[call], answer)
        print(dict(seen))
        self.assertLessEqual({"loads", "dropped"}, set(seen))
