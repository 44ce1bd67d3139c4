"""The report in a real browser, at a desktop's width and a phone's. Each result is made once."""
import copy
import functools
import json
import os
import pathlib
import random
import re
import tempfile
import unittest

from browser import DESKTOP, DOWN, ENTER, HAS_BROWSER, HOME, PHONE, SPACE, Browser
from dashboard import HAS_CHARTS, HAS_SERVER, Dashboard
from harness import ASSUME_ALL, COLLTUNE, HEADER, SOURCE, Site, run
from virtual import VirtualSite

SCRATCH = tempfile.TemporaryDirectory(prefix="colltune test ")
unittest.addModuleCleanup(SCRATCH.cleanup)
FOLDER = pathlib.Path(SCRATCH.name)
DRAWN = "Chart.getChart(document.querySelector('.curves canvas'))?.data.datasets.map(each => each.label)"
UNITS = {"ns": 1e-3, "µs": 1, "ms": 1e3, "s": 1e6}


def result_of(site):
    return json.loads((site.dir / "result.json").read_text())


def report_of(name, result):
    site = Site(FOLDER / name)
    site.dir.mkdir(exist_ok=True)
    (site.dir / "result.json").write_text(json.dumps(result))
    site.run("report")
    return site


@functools.cache
def live():
    site = VirtualSite(FOLDER / "live", nodes=2, ppn=4)
    site.calibrate("--collectives", "bcast,allreduce", "--max-bytes", "64K", "--budget", "8s")
    return site


@functools.cache
def workload():
    calls = [{"collective": name, "nodes": 2, "ppn": 4, "bytes": size, "count": 20000}
             for name, size in [("allreduce", 1000), ("allreduce", 5004), ("allreduce", 70000)]]
    calls.append({"collective": "scan", "nodes": 2, "ppn": 4, "bytes": 8, "count": 1})
    path = FOLDER / "workload.json"
    path.write_text(json.dumps({
        "format": "colltune-workload", "version": 1, "ranks": 8, "run_us": 9e6, "most_saved_us": 4e6, "calls": calls,
        "split": {"point_to_point_us": 9e5, "collectives_us": 3.6e6, "waiting_us": 1.8e6}}))
    site = VirtualSite(FOLDER / "workload", nodes=2, ppn=4)
    site.calibrate("--workload", path, "--budget", "6s")
    return site


@functools.cache
def simulated():
    site = Site(FOLDER / "simulated")
    site.run("calibrate", *ASSUME_ALL, "--recording", SOURCE / "tests/data/simulated-fat-tree.csv", "--budget", "1s")
    return site


@functools.cache
def from_elsewhere(mpi, command, binomial_us=3):
    """Binomial may gain in bcast, ring would in allreduce under an assumption, and reduce lacks the default."""
    times = [("bcast", "default", 9), ("bcast", "binomial", binomial_us)]
    if binomial_us < 9:
        times += [("allreduce", "default", 9), ("allreduce", "ring", 3), ("reduce", "linear", 5)]
    path = FOLDER / f"{mpi} {command} {binomial_us}.csv"
    path.write_text("\n".join([HEADER, *(f"{mpi},{collective},{name},{nodes},1,{size},{us * (1 + size / 4096)}"
                                         for collective, name, us in times for nodes in (4, 8)
                                         for size in (64, 1024, 16384))]))
    site = Site(FOLDER / path.stem)
    if command == "import":
        site.run("import", path)
    site.run(*(["tune"] if command == "import" else ["calibrate", "--recording", path]))
    return site


def with_rules(name, blocks, races=()):
    """An import's result in which bcast has these blocks: {from ranks: [(from bytes, algorithm), ...]}."""
    result = result_of(from_elsewhere("openmpi-4.1.6", "import"))
    result["decisions"]["library"]["bcast"]["blocks"] = [
        {"from_ppn": 1, "from_ranks": ranks, "rules": [
            {"from_bytes": start, "algorithm": algorithm, "basis": "measured", "verified": True}
            for start, algorithm in rules]} for ranks, rules in blocks.items()]
    next(row for row in result["verification"]["library"]["collectives"] if row["collective"] == "bcast")["races"] = [
        {"nodes": nodes, "ppn": 1, "bytes": size, "algorithm": "binomial", "default_us": 9, "tuned_us": us}
        for nodes, size, us in races]
    bcast = next(each for each in result["collectives"] if each["name"] == "bcast")
    bcast["layouts"].append({**bcast["layouts"][-1], "nodes": 16, "measured": []})
    return report_of(name, result)


def microseconds(text):
    number, unit = text.split()[:2]
    return float(number.replace(",", "")) * UNITS[unit]


@unittest.skipUnless(HAS_BROWSER and HAS_CHARTS and HAS_SERVER,
                     "needs Chromium, chromedriver, Chart.js and libmicrohttpd")
class ReportPage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def open(self, site, place=""):
        self.browser.open((site.dir / "report.html").as_uri() + (place and f"#{place}"))

    def widths(self):
        """Nothing may stick out at either."""
        for size in PHONE, DESKTOP:
            self.browser.resize(*size)
            yield size
            self.browser.wait_for(f"document.documentElement.scrollWidth <= {size[0]}")

    def text(self, selector):
        return " ".join(self.browser.text(selector).split())

    def each(self, selector, expression="each.textContent.replace(/\\s+/g, ' ').trim()"):
        return self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(each => {expression})")

    def rows(self, selector):
        return self.each(f"{selector} tbody tr",
                         "[...each.cells].map(cell => cell.textContent.replace(/\\s+/g, ' ').trim())")

    def first_screen(self):
        """What of the answer can be read without scrolling."""
        return " | ".join(self.each("#answer :is(h2, .tile, code, li)", "each.getBoundingClientRect().bottom <= "
                                    "innerHeight ? each.innerText.replace(/\\s+/g, ' ') : ''"))

    def place(self):
        return self.each(".controls [aria-pressed=true]") + self.each(".call select", "each.value")

    def test_the_first_screen_gives_the_gain_the_way_its_command_and_its_risks(self):
        result = result_of(live())
        for better, worse, name in ("selector", "library", "selector"), ("library", "selector", "rules file"):
            result["verification"][better].update(overall_gain=1.75, gain_low=1.5)
            result["verification"][worse].update(overall_gain=1.25, gain_low=1.2)
            result["assumptions"] = ["same-types"]
            self.open(report_of(better, result))
            for _ in self.widths():
                seen = self.first_screen()
                for words in (f"Yes: deploy the {name}", "Overall gain 1.75×", "tested call", "last bits",
                              result["verification"][better]["install"]):
                    self.assertIn(words, seen)
                self.assertEqual("programs that do not meet same-types" in seen, better == "library")
                self.assertEqual("--selector" in seen, better == "selector")
            self.browser.tab_to("//*[@id='verdict']//summary")
            self.browser.press(ENTER)
            self.assertIn(result["verification"][worse]["install"], self.text("#verdict details"))

    def test_the_install_commands_are_accepted_as_they_are_shown(self):
        self.open(live())
        commands = [text for text in self.each(".command") if " install " in text]
        self.assertEqual(len(commands), 2)
        for command in commands:
            done = run("bash", "-c", f"{command} --dry-run", env={
                "HOME": str(FOLDER), "PATH": f"{COLLTUNE.parent}:{os.environ['PATH']}"}, status=None)
            # The virtual cluster's MPI need not be the one that is installed here.
            self.assertRegex(done.stdout + done.stderr, "modulefiles/colltune|was made for")

    def test_the_answer_follows_the_proof_and_the_size_of_the_gain(self):
        result = result_of(live())
        cases = [({"overall_gain": 1.30}, {"overall_gain": 1.33}, "Yes: deploy the rules file", "gains little more"),
                 ({"overall_gain": 1.01}, {"overall_gain": 1.01}, "Hardly", "few tuned calls"),
                 ({"overall_gain": 1.1}, {"overall_gain": 2, "unverified_rules": 1}, "Yes: deploy the rules", "proof"),
                 ({"rules": 0}, {"unverified_rules": 1}, "Not yet: prove the selector", "1 of")]
        self.open(live())
        for library, selector, answer, why in cases:
            changed = copy.deepcopy(result)
            changed["verification"]["library"].update(library, gain_low=1.2)
            changed["verification"]["selector"].update(selector, gain_low=1.2)
            self.assertRegex(self.browser.evaluate(f"answerSection({json.dumps(changed)}).textContent"),
                             f"{answer}.*{why}")

    def test_a_workloads_saving_is_on_the_first_screen(self):
        self.open(workload())
        for _ in self.widths():
            seen = self.first_screen()
            own = result_of(workload())["verification"]["selector" if "--selector" in seen else "library"]
            saved, share = re.search(r"Time saved (\S+ \S+) ([\d.]+)% of the profiled run", seen).groups()
            self.assertAlmostEqual(microseconds(saved) / 1e6 / own["application"]["saved_s"], 1, delta=0.01)
            self.assertAlmostEqual(float(share), 100 * own["application"]["saved_share"], delta=0.51)
            for words in f"Workload {own['application']['gain']:.2f}×", own["install"], "tested call":
                self.assertIn(words, seen)
            self.assertRegex(self.text("#workload"), "collectives 40% waiting for late ranks 20% point-to-point 10% "
                                                     "computation 30% .* more than 4 s")
        self.assertIn("scan not measured: the workload spends too little time in it", self.text("#defaults"))
        self.assertEqual(self.place()[2:], ["2x4", "70000"])
        self.browser.tab_to("//*[@id='workload']//button[contains(., '5,004')]")
        self.browser.press(ENTER)
        self.assertEqual(self.place()[2:], ["2x4", "5004"])

    def test_with_no_gain_it_says_no(self):
        self.open(from_elsewhere("openmpi-4.1.6", "import", binomial_us=20))
        for _ in self.widths():
            self.assertIn("No: keep the MPI’s default", self.first_screen())
            self.assertIn("no gain: the default was measured to be as good", self.text("#defaults"))
            self.assertEqual(self.each(".command"), [])

    def test_what_keeps_the_default_has_the_reason_and_cure_of_the_summary(self):
        for site in live(), from_elsewhere("openmpi-4.1.6", "import"):
            said = re.findall(r"^  (\S.*)\n    (\S.*)", site.run("tune").stdout, re.M)
            self.open(site)
            for _ in self.widths():
                self.assertCountEqual(zip(self.each("#defaults dt"), self.each("#defaults dd")), said)
        self.assertEqual([advice.split(":")[0] for _, advice in said], ["needs an assumption", "not measured"])
        self.open(site, "collective=allreduce&layout=4x1&bytes=1024")
        reason = site.json("explain", "allreduce", "--nodes", 4, "--bytes", 1024)["reason"]
        self.assertEqual(self.text(".choice"), f"This call keeps the default – {reason}.")
        self.assertIn("ring left out: needs commutative-ops", [row[0] for row in self.rows(".times")])

    def test_timings_from_elsewhere_get_no_advice_that_they_cannot_follow(self):
        for site in from_elsewhere("vendor-1", "recording"), from_elsewhere("vendor-1", "import"), simulated():
            self.open(site)
            for _ in self.widths():
                self.assertRegex(self.first_screen(), r"nothing to install.*Overall gain \S+ predicted")
            self.assertNotRegex(self.text("main"), "verify|colltune (run|install)|calibrate (this|with|again)|--budget")
        self.open(from_elsewhere("openmpi-4.1.6", "import"))
        for _ in self.widths():
            self.assertRegex(self.first_screen(), "Not yet.*colltune verify --dir")
            self.assertIn("on the cluster that was timed", self.text("#answer .step"))
        self.assertNotRegex(self.text("main"), "colltune install |calibrate (this|with|again)|--budget")

    def test_the_table_has_the_times_of_explain(self):
        for site, target, name, size in (live(), "library", "bcast", 4096), (workload(), "selector", "allreduce", 5004):
            self.open(site, f"collective={name}&target={target}&layout=2x4&bytes={size}")
            explained = site.json(*self.text(".times .note code").split()[1:])
            self.assertEqual((explained["nodes"], explained["ppn"], explained["bytes"]), (2, 4, size))
            runs = [each for each in explained["candidates"] if "falls back" not in each["remark"]]
            for _ in self.widths():
                rows = [row for row in self.rows(".times") if row[1] != "–"]
                self.assertGreater(len(rows), 3)
                self.assertEqual(sum(row[0] == f"{explained['choice']} chosen" for row in rows), 1)
                for label, predicted, _, timed in rows:
                    self.assertTrue([each for each in runs if each["algorithm"] == re.split("[ ,]", label)[0]
                                     and abs(microseconds(predicted) / each["predicted_us"] - 1) < 0.006
                                     and ("measured_us" not in each if timed == "–" else
                                          abs(microseconds(timed) / each.get("measured_us", 1e-9) - 1) < 0.006)], label)

    def test_proved_timed_and_predicted_are_told_apart(self):
        site = with_rules("evidence", {1: [(0, "binomial")]}, races=[(8, 1024, 10)])
        for nodes, level, words in [(8, "proved", "Proved: in paired runs it took 10 µs, and the default 9 µs"),
                                    (4, "timed", "Timed: it was timed for this call, but not in pairs"),
                                    (16, "predicted", "Predicted: it was never timed for this call")]:
            self.open(site, f"collective=bcast&layout={nodes}x1&bytes=1024")
            for _ in self.widths():
                self.assertEqual(self.each(".map [aria-pressed=true] .stretch", "each.classList[1]"), [level])
                self.assertEqual(self.rows(".rules")[0][2].split(";")[0], level)
                self.assertIn(words, self.text(".choice"))
        self.assertEqual(len(set(self.each(".stretch", "getComputedStyle(each).background"))), 3)
        self.assertNotIn("verified", self.text("main"))
        self.assertIn("took 11% longer: bcast of 1 KiB on 8 × 1", self.text("#answer"))

    def test_no_rule_is_hidden_and_each_range_names_its_ends(self):
        rules = [(0, "binomial"), (4, "chain"), (1024, "linear"), (1025, "knomial"), (1538, "default"),
                 (2 ** 20 + 1, "pipeline")]
        self.open(with_rules("narrow", {1: rules, 5: [(0, "binary_tree")], 8: [(0, "default")]}),
                  "collective=bcast&layout=4x1")
        for _ in self.widths():
            self.browser.evaluate("document.querySelector('.map').scrollIntoView()")
            on_top = self.each(".map [aria-pressed=true] .stretch",
                               "(box => box.width >= 4 && [1, box.width - 1].every("
                               "x => each.contains(document.elementFromPoint(box.x + x, box.y + 15))))"
                               "(each.getBoundingClientRect())")
            self.assertEqual(on_top, [True] * len(rules))
            self.assertEqual([row[0] for row in self.rows(".rules")],
                             ["size < 4 B", "4 B ≤ size < 1 KiB", "1 KiB ≤ size ≤ 1 KiB", "1 KiB < size < 1,538 B",
                              "size > 1 MiB"])
        self.browser.tab_to("//*[@class='rules']//summary")
        self.browser.press(ENTER)
        self.browser.find("//*[@class='rules']/details//table")
        self.assertEqual(self.rows(".rules details")[-1], ["5–7", "all sizes", "binary_tree", "–"])

    def test_a_keyboard_and_a_screen_reader_reach_every_time(self):
        self.open(live())
        self.browser.tab_to("//*[@aria-label='Collective']/button[.='allreduce']")
        self.browser.press(SPACE)
        self.browser.tab_to("//*[@class='map']/button[starts-with(@aria-label, '1 × 4.')]")
        self.browser.press(ENTER)
        self.browser.tab_to("//label[span='Size']/select")
        self.browser.press(HOME, DOWN)
        self.assertEqual(self.browser.evaluate("document.activeElement.selectedIndex"), 1)
        table = "//*[@class='times']/*[@role='region']"
        self.browser.tab_to(table)
        self.assertEqual(self.browser.spoken(table)[1].replace("\xa0", " "),
                         f"allreduce of {self.place()[3]} B on 1 × 4")
        self.assertEqual(self.browser.spoken(f"{table}//tbody//th")[0], "rowheader")

    def test_another_collective_and_a_reload_keep_the_place(self):
        self.open(live(), "collective=allreduce&target=library&layout=1x4&bytes=512")
        for _, name in zip(self.widths(), ("bcast", "allreduce")):
            self.browser.click(f"//*[@aria-label='Collective']/button[.='{name}']")
            self.assertEqual(self.browser.evaluate("location.hash"),
                             f"#collective={name}&target=library&layout=1x4&bytes=512")
            scrolled = self.browser.evaluate("(document.querySelector('.times').scrollIntoView(), scrollY)")
            self.browser.reload()
            self.assertEqual(self.place(), [name, "Rules file", "1x4", "512"])
            self.browser.wait_for(f"Math.abs(scrollY - {scrolled}) < 2")

    def test_a_link_leads_to_its_call_or_to_the_nearest(self):
        self.open(live(), "collective=bcast&target=library&layout=9x4&bytes=1e9")
        self.assertEqual(self.place(), ["bcast", "Rules file", "2x4", "65536"])
        self.browser.wait_for("Math.abs(document.getElementById('collectives').getBoundingClientRect().top) < 2")
        self.browser.click("//*[@class='map']/button[starts-with(@aria-label, '1 × 4.')]/*[@class='strip']")
        self.assertRegex(self.browser.evaluate("location.hash"), r"layout=1x4&bytes=\d{3,4}$")
        self.open(live(), "collective=constructor&target=%3Cb%3E&layout=x&bytes=-")
        self.assertIn("default, measured", self.browser.wait_for(DRAWN))

    def test_in_the_dashboard_the_place_shares_the_address_with_the_run(self):
        server = Dashboard(FOLDER / "served")
        self.addCleanup(server.stop)
        self.browser.open(f"{server.link}&run={server.add(result_of(live()))}&layout=1x4")
        self.browser.click("//*[@aria-label='Collective']/button[.='allreduce']")
        place = self.place()
        self.assertRegex(self.browser.evaluate("location.hash"), "^#run=1&layout=1x4&collective=allreduce&")
        self.browser.reload()
        self.browser.wait_for("scrollY > 0")
        self.assertEqual(self.place(), place)

    def test_a_result_of_the_first_release_opens_and_is_not_recommended(self):
        result = json.loads((SOURCE / "tests/data/released/90f6b8d/result.json").read_text())
        self.open(report_of("released", result), "collective=allreduce&target=library&layout=4x2&bytes=4096")
        for _ in self.widths():
            self.assertRegex(self.text("#answer"), "an earlier colltune wrote it.*On tuned calls 1.92×")
            self.assertEqual(self.each(".command"), [])
            self.assertIn("it took 988 µs, and the default 2.59 ms", self.text(".choice"))
            self.assertIn("default, measured", self.browser.wait_for(DRAWN))

    def test_it_opens_offline_and_maps_what_select_answers(self):
        self.open(simulated())
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"), [])
        names = [each["name"] for each in result_of(simulated())["collectives"]]
        chance = random.Random(1)
        calls = [(chance.choice(names), chance.randint(2, 140), chance.randint(1, 4), int(2 ** chance.uniform(0, 22)))
                 for _ in range(500)]
        drawn, listed = zip(*self.browser.evaluate(
            "(result => %s.map(([name, nodes, ppn, bytes]) => ["
            " ruleAt(rulesFor(result, 'library', name, {nodes, ppn}), bytes).algorithm,"
            " regionsOf(result, 'library', name).filter(region => regionHas(region, {nodes, ppn, bytes}))"
            "   .map(region => region.rule.algorithm).join() || 'default']))"
            "(JSON.parse(document.getElementById('result').textContent))" % json.dumps(calls)))
        self.assertEqual(drawn, tuple(row["algorithm"] for row in simulated().select(calls)))
        self.assertEqual(listed, drawn)
        self.assertGreater(len(set(drawn)), 4)
