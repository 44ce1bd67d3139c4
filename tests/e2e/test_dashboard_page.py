"""The dashboard in a real browser."""
import http.server
import json
import shutil
import threading
import unittest

from browser import HAS_BROWSER, Browser
from dashboard import HAS_CHARTS, HAS_SERVER, DashboardCase, make_certificate, small_result, variant
from harness import Site, mpirun

MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">&amp;'"
DRAWN = "Chart.getChart(document.querySelector('.curves canvas'))?.data.datasets.map(each => each.label)"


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

    def pick(self, collective):
        self.browser.click(f"//*[@aria-label='Collective']/button[.='{collective}']")
        self.assertIn(f"Decision map of {collective}", self.browser.text("#collectives"))
        self.assertIn("default, measured", self.browser.wait_for(DRAWN))

    def test_from_a_calibration_to_a_comparison(self):
        browser, tls = self.browser, make_certificate(self.scratch)
        plain = self.serve()
        done = self.site.run("calibrate", "--budget", "30s", "--collectives", "bcast,scan", "--max-bytes", "128",
                             "--cluster", "this machine", "--upload", plain.url, "--token-file", plain.token_file,
                             "--", *mpirun(2))
        self.assertIn(f"uploaded: {plain.url}/#run=1", done.stderr)
        browser.open(plain.link)
        self.assertIn("1 cluster · 1 run", browser.text(".meta"))
        self.assertNotIn(plain.read_token, browser.evaluate("location.href"))
        plain.stop()

        secure = self.serve(tls=tls)
        later = Site(self.scratch / "later")
        self.rig([("bcast", name, 1, 4, 64, us) for name, us in [("default", 9), ("knomial", 1)]], site=later)
        later.run("upload", "--cluster", "this machine", "--token-file", secure.token_file, "--ca-file", tls[0],
                  secure.url)
        browser.open(secure.url)
        browser.type("//input[@type='password']", secure.read_token + "\n")
        browser.click("//a[h2='this machine']")
        browser.click("//a[@href='#run=1']")
        self.assertIn("protocol switch", browser.text("#network").lower())
        self.pick("scan")
        self.pick("bcast")
        browser.click("//nav/a[.='this machine']")
        browser.click("//input[@aria-label='Compare run 1']")
        browser.click("//input[@aria-label='Compare run 2']")
        browser.click("//button[.='Compare']")
        self.assertIn("Start-up", browser.text("#parameters"))
        self.assertRegex(browser.text("#gains"), "bcast\t.*\tnot verified")
        self.assertRegex(browser.evaluate("document.querySelector('#decisions').textContent"),
                         "1 × 4[^×]*defaultknomial")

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
        server.add(variant(json.loads(text), {"latency_us": 2}, decisions={}, created="2020-01-01T00:00:00Z"))
        server.add(variant(json.loads(text), {"latency_us": 6}))

        def check(selector):
            self.assertIn(MARKUP, self.browser.text(selector))
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)

        self.browser.open((self.site.dir / "report.html").as_uri())
        check("h1")
        check(".map")
        check("#left-out table")
        check("#network table")
        self.assertRegex(self.browser.text(".parameters"), r"(?s)One sided.*Start.*1\.5\sms")
        self.browser.open(server.link)
        check(".cluster.drifting h2")
        self.browser.click("//a[h2]")
        check("#runs")
        self.assertIn("Latency +200%", self.browser.text(".warning"))
        self.browser.click("//a[@href='#run=2']")
        check(".rules")
        self.browser.click("//a[.='Compare with the run before']")
        check("#decisions tbody")
