#!/usr/bin/env python3
"""report_opening.py [RECORDING...]: how long the report of each whole recording takes to open in Chromium.

The time runs from the start of the navigation to the first frame that has the curves. It is the median of five, and
must be under a second. Without a recording, the simulated fat tree is taken. COLLTUNE_BUILD names the build folder.
"""
import pathlib
import statistics
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))
from browser import Browser  # noqa: E402
from harness import ASSUME_ALL, SOURCE, Site  # noqa: E402

ROUNDS = 5
SHOWN = """new Promise(done => (function look() {
    const drawn = Chart.getChart(document.querySelector('.curves canvas'));
    requestAnimationFrame(() => drawn ? setTimeout(() => done(performance.now())) : look());
})())"""


def opening_ms(browser, page):
    browser.open("about:blank")
    browser.open(page.as_uri())
    return browser.evaluate(SHOWN)


missed = False
for recording in map(pathlib.Path, sys.argv[1:] or [SOURCE / "tests/data/simulated-fat-tree.csv"]):
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(scratch)
        site.run("import", recording)
        site.run("tune", *ASSUME_ALL)
        page = site.dir / "report.html"
        browser = Browser()
        try:
            times = [opening_ms(browser, page) for _ in range(ROUNDS)]
        finally:
            browser.close()
        print(f"{recording.name:24} {page.stat().st_size / 1e6:.2f} MB, opens in {statistics.median(times):.0f} ms; "
              f"{times[0]:.0f} ms in a fresh browser")
        missed |= statistics.median(times) >= 1000
sys.exit(missed)
