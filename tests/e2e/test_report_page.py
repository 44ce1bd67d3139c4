"""The report in a real browser."""
import json
import random
import unittest

from browser import HAS_BROWSER, Browser
from dashboard import HAS_CHARTS
from harness import ASSUME_ALL, SOURCE, Case

DRAWN = "Chart.getChart(document.querySelector('.curves canvas'))?.data.datasets.map(each => each.label)"


@unittest.skipUnless(HAS_BROWSER and HAS_CHARTS, "needs Chromium, chromedriver and Chart.js")
class ReportPage(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def pick(self, collective):
        self.browser.click(f"//*[@aria-label='Collective']/button[.='{collective}']")
        self.assertIn(f"Decision map of {collective}", self.browser.text("#collectives"))
        self.assertIn("default, measured", self.browser.wait_for(DRAWN))

    def test_the_report_opens_offline_and_maps_what_select_answers(self):
        self.site.run("calibrate", *ASSUME_ALL, "--recording", SOURCE / "tests/data/simulated-fat-tree.csv",
                      "--budget", "1s")
        self.browser.open((self.site.dir / "report.html").as_uri())
        self.assertIn("not verified", self.browser.text(".tiles"))
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"), [])
        names = [each["name"] for each in json.loads((self.site.dir / "result.json").read_text())["collectives"]]
        for name in names[:3]:
            self.pick(name)
        chance = random.Random(1)
        calls = [(chance.choice(names), chance.randint(2, 140), chance.randint(1, 4), int(2 ** chance.uniform(0, 22)))
                 for _ in range(500)]
        drawn = self.browser.evaluate(
            "(result => %s.map(([name, nodes, ppn, bytes]) =>"
            " ruleAt(rulesFor(result, 'library', name, {nodes, ppn}), bytes).algorithm))"
            "(JSON.parse(document.getElementById('result').textContent))" % json.dumps(calls))
        self.assertEqual(drawn, [row["algorithm"] for row in self.site.select(calls)])
        self.assertGreater(len(set(drawn)), 4)
        self.addCleanup(self.browser.resize, 1366, 800)
        self.browser.resize(360, 740)
        self.browser.wait_for("document.documentElement.scrollWidth <= 360")
