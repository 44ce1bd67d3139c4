"""The dashboard in a real browser."""
import http.server
import json
import shutil
import threading
import time
import unittest

from browser import DESKTOP, ENTER, HAS_BROWSER, PHONE, SPACE, TAB, Browser
from dashboard import HAS_CHARTS, HAS_SERVER, DashboardCase, day, history, make_certificate, small_result, variant
from harness import SOURCE

MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">&amp;'"
RELEASED = json.loads((SOURCE / "tests/data/released/90f6b8d/result.json").read_text())
CHART = "Chart.getChart(document.querySelector('.history canvas'))"


class Proxy(http.server.BaseHTTPRequestHandler):
    """Serves each of the server's dashboards under its name."""

    def do_GET(self):
        _, name, path = self.path.split("/", 2)
        answer = self.server.dashboards[name].request("GET", f"/{path}", headers=dict(self.headers))
        self.server.statuses.add(answer.status)
        self.send_response(answer.status)
        self.send_header("Content-Type", answer.headers["Content-Type"])
        self.end_headers()
        self.wfile.write(answer.body)

    def log_message(self, *_):
        pass


@unittest.skipUnless(HAS_BROWSER and HAS_SERVER and HAS_CHARTS and shutil.which("openssl"),
                     "needs Chromium, chromedriver, libmicrohttpd, Chart.js and openssl")
class DashboardPage(DashboardCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def widths(self):
        """The last is the desktop's."""
        for size in PHONE, DESKTOP:
            self.browser.resize(*size)
            yield size[0]

    def text(self, selector):
        """Once the view is there. Nothing in it may need scrolling sideways."""
        return self.browser.wait_for("document.querySelector('main').ariaBusy == 'false' && "
                                     "document.documentElement.scrollWidth <= innerWidth && "
                                     f"document.querySelector('{selector}')?.innerText").replace("\u00a0", " ")

    def use(self, xpath, key=ENTER):
        self.browser.tab_to(xpath)
        self.browser.press(key)

    def open(self, url):
        """If only the fragment changes, the old view would stay for a moment."""
        self.browser.evaluate("document.querySelector('main')?.replaceChildren()")
        self.browser.open(url)

    def enter_token(self, token):
        self.browser.wait_for("(input => input && (input.select(), true))(document.querySelector('[type=password]'))")
        self.browser.call("/goog/cdp/execute", cmd="Input.insertText", params={"text": token})
        self.browser.press(ENTER)

    def expect_refusal(self, status):
        """The browser itself logs a request that fails."""
        complaint, = self.browser.complaints()
        self.assertIn(status, complaint)

    def test_the_overview_keeps_a_flag_up_until_it_is_accepted(self):
        browser, server = self.browser, self.serve()
        server.add_all(history(RELEASED, {"latency_us": [2] * 6 + [3] * 12, "library_gain": [1.9] * 15 + [None] * 3}))
        server.add_all(history(RELEASED, {"latency_us": [9] * 3}, 30, mpi="mpich-4.0.2"))
        server.add_all(history(RELEASED, {"latency_us": [5] * 3}, cluster="calm"))
        for _ in self.widths():
            self.open(server.link)
            self.assertRegex(self.text(".site.worse"),
                             r"(?s)^host\s+Drift.*openmpi.*Latency between nodes\s+3 µs\s+\+50%"
                             r"\s+baseline 2 µs, noise ±\d%\s+drift since 7 Mar 2026 \(12 runs\).*none proved.*mpich")
            self.assertRegex(self.text(".site.steady"), r"(?s)^calm\s+No drift.*Latency between nodes\s+5 µs")
            self.assertEqual(self.text("h1"), "1 cluster has drifted")
            self.assertNotIn(server.read_token, browser.evaluate("location.href"))
            self.use("//a[.='Review']")
            self.assertRegex(self.text(".flags"), r"Latency between nodes: worse since 7 Mar(.|\n)*: lost since 16 Mar")

            self.use("//summary[.='Accept the new level']")
            browser.press(TAB, TAB, TAB, *"new", TAB)
            self.enter_token(server.accept_token)
            self.assertRegex(self.text(".accepted"), r"level of 18 Mar 2026 was accepted on .* \(new\)")
            self.assertEqual(server.flags("host"), [])
            self.assertNotIn(server.accept_token, browser.evaluate("JSON.stringify([localStorage, sessionStorage])"))

            browser.type("//summary[.='Take an acceptance back']", ENTER + TAB + SPACE + TAB + SPACE)
            self.enter_token(server.accept_token)
            self.assertIn("lost", self.text(".flags"))
        browser.click("//summary[.='Accept the new level']")
        self.enter_token(server.read_token)
        self.assertIn("needs the accept token", self.text(".acceptance .warning"))
        self.expect_refusal("403")

    def test_history_is_in_proportion_to_time_and_keeps_paths_apart(self):
        browser, server = self.browser, self.serve()
        for number, latency, path in [(0, 2, "between nodes"), (1, 2, "between nodes"), (2, 0.3, "within a node"),
                                      (95, 2, "between nodes"), (100, 6, "between nodes")]:
            server.add(variant(RELEASED, {"latency_us": latency, "path": path}, created=day(number)))
        for _ in self.widths():
            self.open(server.link + "&cluster=host")
            self.assertRegex(self.text(".histories"),
                             r"Latency between nodes\s+6 µs.*\s+Latency within a node\s+300 ns")
            series = browser.wait_for(f"{CHART} && Object.fromEntries({CHART}.data.datasets.map((each, i) =>"
                                      f" [each.label, {CHART}.getDatasetMeta(i).data.map(point => point.x)]))")
            first, *_, last = series["run"]
            self.assertEqual([round(100 * (x - first) / (last - first)) for x in series["run"]], [0, 1, 95, 100])
            self.assertEqual(series["flagged"], [last])
            self.assertTrue(series["usual range, to"])
            ticks = f"{CHART}?.scales.x.ticks.map(tick => tick.label)"
            self.assertIn("May 2026", browser.evaluate(ticks))
            self.use("//button[.='30 days']")
            self.assertIn("25 May", browser.wait_for(ticks))
            self.assertIn("days=30", browser.evaluate("location.hash"))

    def test_runs_of_two_clusters_are_compared_like_with_like(self):
        browser, server = self.browser, self.serve()
        server.add(variant(RELEASED, created=day(0)))
        server.add(variant(small_result(self.scratch), {"latency_us": 0.4, "path": "within a node"}))
        for _ in self.widths():
            self.open(server.link + "&cluster=host")
            browser.click("//input[@aria-label='Compare run 1']")
            self.use("//a[starts-with(., 'Tick a second run')]")
            self.use("//input[@aria-label='Compare run 2']", SPACE)
            self.assertIn("within a node", self.text(".run-list"))
            self.use("//button[.='Compare']")
            figures = self.text("#figures")
            self.assertRegex(figures,
                             r"between nodes\s+12.1 µs\s+not measured(.|\n)*within a node\s+see below\s+400 ns")
            self.assertNotIn("%", figures)
            self.assertRegex(self.text("#gains"),
                             r"allreduce\s+1.51×\s+[\d. to]+\s+not measured\s+bcast(.|\n)*not proved")
            self.assertRegex(self.text("#decisions"), r"(?s)B did not measure allreduce.*default\s+binomial")
            self.assertNotIn("default", self.text("#decisions details"))
            self.assertIn("Start-up", self.text("#parameters"))

    def test_runs_in_the_released_store_open_and_compare(self):
        server = self.serve_released()
        for _ in self.widths():
            self.open(server.link + "&run=1&collective=bcast")
            self.assertIn("1 figure of this cluster and MPI is flagged now", self.text(".run-bar"))
            self.assertIn("Decision map of bcast", self.text("#collectives"))
            self.open(f"{server.url}/#run=5")
            self.use("//a[.='Compare with the run before']")
            self.assertRegex(self.text("#figures"), r"12.1 µs\s+24.2 µs\s+\+100%")
        server.add(variant(RELEASED, cluster="twin"))
        self.open(f"{server.url}/#compare=1&with=7")
        self.assertRegex(self.text("#times"), r"bcast \d+ calls\t(.*)\t\1\t0%")

    def test_tuning_files_are_on_each_page_and_a_failed_download_is_said(self):
        browser, server = self.browser, self.serve()
        server.add(RELEASED)
        browser.call("/goog/cdp/execute", cmd="Browser.setDownloadBehavior",
                     params={"behavior": "allow", "downloadPath": str(self.scratch)})
        for place, file in zip(["", "&cluster=host", "&run=1"], RELEASED["files"]):
            browser.resize(*DESKTOP if place else PHONE)
            self.open(server.link + place)
            self.use(f"//button[.='{file['name']}']")
            self.assertEqual(browser.evaluate("scrollY"), 0)
            saved, deadline = self.scratch / file["name"], time.monotonic() + 20
            while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
                time.sleep(0.02)
            self.assertEqual(saved.read_text(), file["text"])
        server.stop()
        browser.press(ENTER)
        self.assertEqual(self.text(".run-files [role=alert]"),
                         "table.json was not downloaded: the dashboard cannot be reached.")
        self.expect_refusal("ERR_CONNECTION_REFUSED")

    def test_signing_in_and_out_reaches_every_tab(self):
        browser, server = self.browser, self.serve(tls=make_certificate(self.scratch))
        server.add(variant(RELEASED, cluster="secret"))
        self.open(f"{server.url}/#runs=")
        first = browser.call("/window", method="GET")
        second = browser.call("/window/new", type="tab")["handle"]
        browser.call("/window", handle=second)
        self.open(server.url)
        for _ in self.widths():
            self.enter_token(server.read_token)
            self.assertIn("secret", self.text(".site"))
            browser.call("/window", handle=first)
            browser.click("//input[@aria-label='Compare run 1']")
            browser.call("/window", handle=second)
            self.use("//button[.='Sign out']")
            browser.call("/window", handle=first)
            self.text("#sign-in")
            self.assertNotIn("secret", browser.evaluate("document.documentElement.outerHTML"))
            browser.call("/window", handle=second)
        browser.call("/window", method="DELETE")
        browser.call("/window", handle=first)

    def test_two_dashboards_behind_one_proxy_keep_their_own_tokens(self):
        proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
        proxy.dashboards, proxy.statuses = {name: self.serve(name) for name in "ab"}, set()
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(proxy.server_close)
        self.addCleanup(proxy.shutdown)
        for place, title in [(f"a/#token={proxy.dashboards['a'].read_token}", "No runs yet"),
                             ("b/", "Sign in"), ("a/", "No runs yet")]:
            self.browser.open(f"http://127.0.0.1:{proxy.server_port}/{place}")
            self.assertEqual(self.browser.text("main h2"), title)
        self.assertEqual(proxy.statuses, {200})

    def test_markup_in_names_stays_text(self):
        place = {"nodes": 2, "ppn": 1}
        text = json.dumps(variant(
            small_result(self.scratch), cluster=MARKUP, mpi=MARKUP, warnings=[MARKUP],
            faults=[{"collective": "bcast", "algorithm": "binomial", "fault": "hung", "bytes": 8, **place}],
            links=[{"quantity": MARKUP, "bytes_us": [[0, 5]], **place},
                   {"quantity": "put", "bytes_us": [[8, 1], [64, 2]], **place}],
            parameters={"one_sided": [{"what": MARKUP, "start_us": 1500}]}))
        for name in '"binomial"', '"bcast"':
            text = text.replace(name, json.dumps(MARKUP))
        (self.site.dir / "result.json").write_text(text)
        self.site.run("report")
        server = self.serve()
        server.add(variant(json.loads(text), {"latency_us": 2, "path": MARKUP}, decisions={}, created=day(0)))
        server.add(variant(json.loads(text), {"latency_us": 6, "path": MARKUP}, created=day(1)))
        server.accept(2, note=MARKUP)

        def check(selector):
            self.assertIn(MARKUP, self.browser.text(selector))
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)

        self.browser.open((self.site.dir / "report.html").as_uri())
        check("h1")
        check(".map")
        check("#left-out table")
        check("#network table")
        self.assertRegex(self.browser.text(".parameters"), r"(?s)One sided.*Start.*1\.5\sms")
        self.open(server.link)
        check(".site.unconfirmed h2")
        self.browser.click("//h2/a")
        for selector in ".flags", ".accepted", ".run-list":
            check(selector)
        self.browser.click("//a[@href='#run=2']")
        self.browser.click("//a[.='Compare with the run before']")
        check("#decisions tbody")
