"""Where input may come from, and the limits of docs/formats.md."""
import concurrent.futures
import contextlib
import json
import os
import re
import sqlite3
import unittest

from dashboard import HAS_SERVER
from harness import COLLTUNE, HEADER, Case, Site, run

MIB = 1 << 20
CALLS = "collective,nodes,ppn,bytes\n"
ROW = "x,bcast,binomial,4,1,8,1.5\n"


class Pipes(Case):
    def test_a_file_to_import_may_be_a_pipe(self):
        self.site.run("import", "/dev/stdin", text=f"{HEADER}\n# {'long ' * 100000}\n{ROW}")
        self.assertEqual([row["time_us"] for row in self.site.export()], ["1.5"])

    def test_a_dash_is_standard_input_and_select_takes_a_file(self):
        self.site.run("import", "-", text=f"{HEADER}\nx,bcast,default,4,1,8,1")
        self.assertIn("standard input:2", self.site.run("import", "-", text=f"{HEADER}\nx", status=1).stderr)
        self.site.run("tune")
        calls = CALLS + "bcast,4,1,8\n"
        self.assertEqual(self.site.run("select", self.write("calls.csv", calls)).stdout,
                         self.site.run("select", text=calls).stdout)

    def test_a_pipe_in_place_of_a_table_is_not_waited_for(self):
        self.site.dir.mkdir()
        os.mkfifo(self.site.dir / "table.json")
        self.assertIn("not a regular file", self.site.run("select", status=1, timeout=20).stderr)


class Repeats(Case):
    def times_after(self, *times):
        self.site.run("import", "-", text=HEADER + "".join(f"\nx,bcast,binomial,4,1,8,{time}" for time in times))
        return sorted(float(row["time_us"]) for row in self.site.export())

    def test_a_file_counts_once_but_runs_may_agree(self):
        self.assertEqual(self.times_after(1, 1, 2), [1, 1, 2])
        self.assertEqual(self.times_after(1, 1, 2), [1, 1, 2])
        self.assertEqual(self.times_after(1, 3), [1, 1, 1, 2, 3], "another run, with one time the same")
        self.assertEqual(self.times_after(1, 3), [1, 1, 1, 2, 3])
        self.assertEqual(self.times_after(4, 1, 1, 1, 1, 2, 3), [1, 1, 1, 1, 2, 3, 4], "a later export")

    def test_a_copy_in_the_same_command_counts_once_too(self):
        rows = ["x,bcast,binomial,4,1,8,1,", "x,point_to_point,gap,2,1,8,2,", "x,bcast,binomial,4,1,8,3,root"]
        first, later = (self.write(name, "\n".join(["mpi,collective,algorithm,nodes,ppn,bytes,time_us,timing_method",
                                                    *rows, *more]))
                        for name, more in [("first.csv", []), ("later.csv", ["x,point_to_point,gap,2,1,8,4,"])])
        self.assertIn("later.csv: timings that", self.site.run("import", first, first, later).stderr)
        self.assertEqual(sorted(row["time_us"] for row in self.site.export()), ["1", "2", "3", "4"])


class Exports(Case):
    def test_an_algorithm_that_has_failed_stays_barred_elsewhere(self):
        self.rig([("bcast", name, 4, 1, size, us) for name, us in [("default", 9), ("binomial", 1)]
                  for size in (8, 64)])
        self.assertEqual(self.site.choice("bcast", 4, 1, 8), "binomial")
        with contextlib.closing(sqlite3.connect(self.site.dir / "colltune.db")) as store, store:
            store.executemany("INSERT INTO faults VALUES ('bcast', 4, 1, 512, ?, 0, 0, 0, ?, 1, 0)",
                              [("binomial", "wrong"), ("pipeline", "absent")])
        other = Site(self.scratch / "other")
        other.run("import", "-", text=self.site.run("export").stdout.upper())
        self.assertEqual([(row["algorithm"], row["bytes"], row["fault"]) for row in other.json("tune")["faults"]],
                         [("binomial", 512, "wrong")])
        self.assertEqual(other.choice("bcast", 4, 1, 8), "default")
        self.assertEqual(other.json("export"), self.site.json("export"))
        replayed = Site(self.scratch / "replayed")
        replayed.run("calibrate", "--recording", self.write("all.csv", self.site.run("export").stdout))
        self.assertEqual(replayed.choice("bcast", 4, 1, 8), "default")

    def test_json_has_the_timings_that_no_decision_rests_on(self):
        self.site.run("import", "-", text=f"{HEADER},timing_method\nx,bcast,binomial,4,1,8,1.5,0,0,root")
        self.assertEqual([(row["probe"], row["method"], row["bytes"], row["time_us"])
                          for row in self.site.json("export")["asides"]], [("bcast", "root", 8, 1.5)])


class Stumbles(Case):
    def test_the_message_says_what_to_do(self):
        conf = self.write("openmpi.conf", "coll_tuned_dynamic_rules_filename=/site.rules\n")
        for advice, status, *words in [
                ("Run colltune calibrate", 1, "select"),
                ("a directory goes after --dir", 2, "report", self.scratch),
                ("--collectives bcast", 2, "calibrate", "bcast"),
                ("quick, standard or thorough", 2, "tune", "--config", "fast"),
                ("goes on the command line", 2, "tune", "--config", self.write("c.conf", "json = 1")),
                ("write $HOME", 2, "tune", "--dir=~/out"),
                ("not valid JSON in line 2, column 7", 1, "profile", "--compare", self.write("w", '{\n "a": x}'),
                 "--", "true"),
                ("verify does not take --collectives", 2, "verify", "--collectives=bcast"),
                ("--max could be one of several", 2, "calibrate", "--max", 5),
                ("--json takes no value", 2, "tune", "--json=yes"),
                ("colltune adds the program", 1, "calibrate", "--", "true"),
                *(("holds no measurements. Run", 1, *words)
                  for words in (["tune"], ["verify"], ["explain"], ["replay", conf], ["install", "--user"])),
                ("needs --bytes", 2, "explain", "bcast", "--ppn", 4),
                ("needs --bytes", 2, "check", conf, "bcast", "--ppn", 4),
                ("the rules file that it names, /site.rules", 1, "check", "--mpi", 5, conf),
                ('"?[2J"', 1, "import", self.write("escape.csv", f"{HEADER}\n\x1b[2J,bcast"))]:
            with self.subTest(words):
                self.assertIn(advice, self.site.run(*words, status=status).stderr)

    def test_a_finding_quotes_its_file_as_plain_text(self):
        rules = json.dumps({"collectives": {"\x1b[2J\nfine": []}})
        self.assertIn('"?[2J?fine"', self.site.run("check", "--mpi", 6, "-", text=rules, status=1).stdout)

    def test_commands_may_write_one_file_at_once(self):
        self.rig([("bcast", "default", 4, 1, 8, 1)])
        before = {path.name: path.read_bytes() for path in self.site.dir.iterdir()}
        with concurrent.futures.ThreadPoolExecutor(12) as pool:
            list(pool.map(self.site.run, ["report"] * 24))
        self.assertEqual({path.name: path.read_bytes() for path in self.site.dir.iterdir()}, before)


class Help(unittest.TestCase):
    def test_no_option_runs_into_its_description(self):
        commands = re.findall(r"^  ([a-z]+)  ", run(COLLTUNE, "--help").stdout, re.M)
        self.assertIn("replay", commands)
        for command in commands:
            for line in re.findall("^  --.*", run(COLLTUNE, command, "--help").stdout, re.M):
                self.assertRegex(line, r"^  --[a-z-]+( [A-Z]+)?  +\S")


class Limits(Case):
    def refused(self, cause, *words, status=1, **how):
        self.assertIn(cause, self.site.run(*words, status=status, timeout=20, **how).stderr)

    def sparse(self, name, size):
        path = self.write(name, "")
        os.truncate(path, size)
        return path

    def tune(self):
        self.rig([("bcast", "default", 4, 1, 8, 1)])

    def test_files_are_refused_by_their_size(self):
        self.tune()
        for name, most, status, words in [
                ("big", 1024, 1, ["import"]), ("big", 1024, 1, ["calibrate", "--recording"]),
                ("big", 1, 2, ["tune", "--config"]), ("big", 16, 1, ["tune", "--workload"]),
                ("big", 4, 1, ["check", "--mpi", "5"]),
                ("out/table.json", 64, 1, ["select", "--dir"]), ("out/result.json", 16, 1, ["report", "--dir"])]:
            with self.subTest(words):
                path = self.sparse(name, most * MIB + 1)
                self.refused(f"limit of {most} MiB", *words, path.parent if "--dir" in words else path, status=status)

    def test_standard_input_and_pipes_have_limits_too(self):
        self.tune()
        done = run("sh", "-c", '"$0" select --dir "$1" < "$2"', COLLTUNE, self.site.dir,
                   self.sparse("big", 1024 * MIB + 1), status=1)
        self.assertIn("limit of 1024 MiB", done.stderr)
        done = run("sh", "-c", 'yes "# more" | "$0" tune --dir "$1" --config /dev/stdin', COLLTUNE, self.site.dir,
                   status=2, timeout=20)
        self.assertIn("limit of 1 MiB", done.stderr)

    def test_a_csv_is_taken_up_to_each_limit_and_no_further(self):
        for most, cause, text in [
                (256, "more than 256 columns", lambda n: f"{HEADER}{',x' * (n - 9)}\n{ROW[:-1]}{',0' * (n - 7)}"),
                (100, "first 100 lines", lambda n: "title\n" * (n - 1) + f"{HEADER}\n{ROW}"),
                (51, "1 to 51 letters", lambda n: f"{HEADER}\nx,bcast,{'a' * n},4,1,8,1"),
                (1 << 24, "16777216", lambda n: f"{HEADER}\nx,bcast,binomial,{n},1,8,1"),
                (1 << 40, "1099511627776", lambda n: f"{HEADER}\nx,bcast,binomial,4,1,{n},1"),
                (64, "size_factors",
                 lambda n: f"{HEADER},size_factors\nx,gatherv,default,99,1,8,1,0,0,2{' 1' * (n - 1)}")]:
            with self.subTest(cause):
                self.site.run("import", self.write("most.csv", text(most)))
                self.refused(cause, "import", self.write("more.csv", text(most + 1)))

    def test_names_are_limited(self):
        self.refused("not an MPI's name", "import", "--mpi", "m" * 52, self.write("one.csv", f"{HEADER}\n{ROW}"))
        rows = "".join(f"x,bcast,a{number},4,1,8,1\n" for number in range(1001))
        self.refused("limit of 1000 algorithms", "import", self.write("many.csv", f"{HEADER}\n{rows}"))

    def test_lines_and_lists_of_a_configuration(self):
        self.tune()
        self.site.run("tune", "--config", self.write("most.conf", f"budget ={'5s':>189}\nfanouts ={' 2' * 16}"))
        for cause, text in [("longer than 197", f"budget ={'5s':>190}"), ("more than 16", "fanouts =" + " 2" * 17)]:
            self.refused(cause, "tune", "--config", self.write("more.conf", text), status=2)

    def test_deep_json_is_refused(self):
        self.tune()
        deep = '{"a":' * 100000 + "0" + "}" * 100000
        self.refused("not valid JSON", "tune", "--workload", self.write("deep", deep))
        self.assertIn("not valid JSON", self.site.run("check", "--mpi", 6, self.scratch / "deep", status=1).stdout)
        self.write("out/table.json", deep)
        self.refused("not valid JSON", "select", text=CALLS)
        self.write("out/result.json", deep)
        self.refused("more than 16 deep", "report")

    def test_a_settings_file_is_refused_by_its_size(self):
        path = self.sparse("module", MIB + 1)
        self.refused("limit of 1 MiB", "uninstall", "--yes", "--module", path)
        self.assertEqual(path.stat().st_size, MIB + 1)

    @unittest.skipUnless(HAS_SERVER, "needs libmicrohttpd")
    def test_a_certificate_is_refused_by_its_size(self):
        path = self.sparse("pem", MIB + 1)
        self.refused("limit of 1 MiB", "serve", "--port", 0, "--tls-cert", path, "--tls-key", path)

    def test_a_result_has_a_short_name(self):
        self.tune()
        result = json.loads((self.site.dir / "result.json").read_text())
        self.write("out/result.json", json.dumps({**result, "cluster": "c" * 200}))
        self.site.run("report")
        self.write("out/result.json", json.dumps({**result, "cluster": "c" * 201}))
        self.refused("200 bytes", "report")


class Configurations(Case):
    def test_pasted_spaces_are_spaces_and_grouped_digits_are_not_guessed_at(self):
        self.rig([("bcast", "default", 4, 1, 8, 1)])
        pasted = self.write("pasted.conf", "assume\u00a0=\u00a0matching-types\n")
        self.assertEqual(self.site.json("tune", "--config", pasted)["assumptions"], ["matching-types"])
        for line in ("max-nodes = 1.000", "max-bytes = 64.000"):
            self.assertIn("ambiguous", self.site.run("tune", "--config", self.write("c.conf", line), status=2).stderr)
