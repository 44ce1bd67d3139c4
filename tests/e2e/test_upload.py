"""upload and calibrate --upload, against the real server and against ones that misbehave."""
import http.server
import json
import select
import shutil
import socket
import threading
import time
import unittest

from dashboard import HAS_SERVER, DashboardCase, history, make_certificate, small_result
from harness import SOURCE

TOKEN = "a-token-for-the-tests"
STORED = (201, {}, '{"id": 7}')
REPLAY = ("--recording", SOURCE / "tests/data/simulated-fat-tree.csv", "--budget", "0.1s")


class Scripted(http.server.BaseHTTPRequestHandler):
    """Gives the server's answers in turn, and tunnels as a proxy would."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((time.monotonic(), self.path, self.headers["Authorization"]))
        status, headers, body = self.server.answers.pop(0)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_CONNECT(self):
        self.server.seen.append((time.monotonic(), self.path, self.headers["Authorization"]))
        with socket.create_connection(("127.0.0.1", int(self.path.split(":")[1]))) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)

    def log_message(self, *_):
        pass


class Upload(DashboardCase):
    def setUp(self):
        super().setUp()
        self.result = small_result(self.scratch)

    def mock(self, *answers):
        server = http.server.HTTPServer(("127.0.0.1", 0), Scripted)
        server.answers, server.seen, server.url = list(answers), [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def upload(self, *words, env=None, **how):
        return self.site.run("upload", *words, env={"COLLTUNE_TOKEN": TOKEN, "no_proxy": "*", **(env or {})}, **how)

    def test_it_backs_off_and_waits_as_long_as_it_is_asked_to(self):
        server = self.mock((502, {}, ""), (429, {"Retry-After": "2"}, ""), STORED)
        self.assertEqual(self.upload(server.url + "/under/").stdout, f"{server.url}/under/#run=7\n")
        first, second, third = (when for when, _, _ in server.seen)
        self.assertGreaterEqual(second - first, 0.5)
        self.assertGreaterEqual(third - second, 2)
        self.assertEqual({seen[1:] for seen in server.seen}, {("/under/api/runs", f"Bearer {TOKEN}")})

    def test_what_a_retry_cannot_mend_is_tried_once(self):
        elsewhere = self.mock(STORED)
        for answer, cause in [((400, {}, '{"error": "no \\u001b[2J good"}'), "HTTP 400: no ?[2J good"),
                              ((307, {"Location": elsewhere.url + "/api/runs"}, ""), "follows no redirect"),
                              ((200, {}, "<html>Please log in</html>"), "not a colltune dashboard"),
                              ((503, {"Retry-After": "3600"}, ""), "in 3600 s")]:
            server = self.mock(answer, STORED)
            self.assertIn(cause, self.upload(server.url, status=1).stderr)
            self.assertEqual(len(server.seen), 1)
        self.assertEqual(elsewhere.seen, [])

    def test_a_silent_server_is_given_up(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            done = self.upload("--timeout", "0.3s", f"http://127.0.0.1:{silent.getsockname()[1]}", status=1, timeout=15)
        self.assertIn("timed out", done.stderr)

    def test_a_token_stays_off_the_command_line_and_out_of_messages(self):
        server = self.mock()
        for words in ([f"{server.url}/#token={TOKEN}"], [f"{server.url}/?token={TOKEN}"],
                      [server.url.replace("//", f"//me:{TOKEN}@")], ["--token", TOKEN, server.url]):
            self.assertNotIn(TOKEN, self.upload(*words, status=2).stderr)
        self.assertIn("COLLTUNE_TOKEN", self.upload(server.url, env={"COLLTUNE_TOKEN": ""}, status=2).stderr)
        two_lines = self.write("token", f"{TOKEN}\nX-More: 1\n")
        self.assertIn("one word", self.upload("--token-file", two_lines, server.url, status=1).stderr)
        self.assertEqual(server.seen, [])

    def test_a_token_file_from_windows_serves(self):
        server = self.mock(STORED)
        self.upload("--token-file", self.write("token", "\ufeff from-the-file \r\n\r\n"), server.url)
        self.assertEqual(server.seen[0][2], "Bearer from-the-file")

    def test_plain_http_never_goes_through_a_proxy(self):
        server, proxy = self.mock(STORED), self.mock(STORED)
        self.upload(server.url, env={"http_proxy": proxy.url, "all_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""})
        self.assertEqual((len(server.seen), proxy.seen), (1, []))

    @unittest.skipUnless(HAS_SERVER and shutil.which("openssl"), "needs libmicrohttpd and openssl")
    def test_tls_is_verified_with_the_sites_authority_and_through_its_proxy(self):
        tls = make_certificate(self.scratch)
        server, proxy = self.serve(tls=tls), self.mock()
        token = ("--token-file", server.token_file)
        self.assertIn("--ca-file", self.upload(*token, server.url, status=1).stderr)
        misnamed = server.url.replace("127.0.0.1", "localhost")
        self.assertIn("localhost", self.upload(*token, "--ca-file", tls[0], misnamed, status=1).stderr)
        self.assertEqual(server.runs(), [])
        self.upload(*token, server.url,
                    env={"CURL_CA_BUNDLE": str(tls[0]), "https_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""})
        self.assertEqual([seen[1:] for seen in proxy.seen], [(f"127.0.0.1:{server.port}", None)])
        again = self.upload(*token, "--ca-file", tls[0], "--json", server.url)
        self.assertEqual(json.loads(again.stdout), {"id": 1, "new": False, "link": f"{server.url}/#run=1",
                                                    "drift": []})

    @unittest.skipUnless(HAS_SERVER, "needs libmicrohttpd")
    def test_a_failed_upload_fails_no_calibration_and_can_be_made_up_for(self):
        shutil.rmtree(self.site.dir)
        server = self.serve()
        server.stop()
        token = {"COLLTUNE_TOKEN": server.upload_token}
        done = self.site.run("calibrate", *REPLAY, "--json", "--cluster", "far", "--upload", server.url, env=token)
        self.assertIn("send it later with colltune upload", done.stderr)
        self.assertEqual(json.loads(done.stdout)["report"], str(self.site.dir.resolve() / "report.html"))
        for file in self.site.dir.iterdir():
            self.assertNotIn(server.upload_token.encode(), file.read_bytes())
        server.start()
        self.upload(server.url, env=token)
        self.assertEqual([run["cluster"] for run in server.runs()], ["far"])

    @unittest.skipUnless(HAS_SERVER, "needs libmicrohttpd")
    def test_drift_is_said_and_fails_only_a_job_that_asks(self):
        server = self.serve()

        def upload(result, *words, **how):
            self.write("out/result.json", json.dumps(result))
            return self.upload(*words, server.url, env={"COLLTUNE_TOKEN": server.upload_token}, **how)
        *steady, slow, still_slow = history(self.result, {"latency_us": [2] * 5 + [3, 3]})
        server.add_all(steady[:-1])
        self.assertEqual(upload(steady[-1], "--fail-on-drift").stderr, "")
        done = upload(slow)
        self.assertEqual(done.stdout, f"{server.url}/#run=6\n")
        self.assertIn("drift: latency_us is 3, +50% from its baseline of 2: worse since 2026-03-06, in one run so far "
                      "(series 1: between nodes)", done.stderr)
        flag, = json.loads(upload(still_slow, "--json", "--fail-on-drift", status=3).stdout)["drift"]
        self.assertEqual((flag["figure"], flag["change"], flag["state"]), ("latency_us", 0.5, "drifted"))
        upload({**still_slow, "mpi": "mpich-4.0.2"}, "--fail-on-drift")
        server.accept(flag["series"])
        upload(still_slow, "--fail-on-drift")

    @unittest.skipUnless(HAS_SERVER, "needs libmicrohttpd")
    def test_no_number_of_flags_makes_the_answer_longer_than_any_release_reads(self):
        server = self.serve()
        for number in range(8):
            runs = history(self.result, {"library_gain": [2, 2, 1], "library_overall_gain": [2, 2, 1]},
                           start=3 * number, headline={"nodes": 20 - number})
            server.add_all(runs)
        self.assertEqual(len(server.flags()), 16)
        self.assertLessEqual(len(server.post(json.dumps(runs[-1]).encode()).body), 4096)
        self.write("out/result.json", json.dumps(runs[-1]))
        done = self.upload("--json", "--fail-on-drift", server.url, env={"COLLTUNE_TOKEN": server.upload_token},
                           status=3)
        self.assertIn("further flags", done.stderr)
        self.assertEqual(json.loads(done.stdout)["drift"][-2:], server.flags()[-2:])

    def test_calibrate_says_what_it_uploaded_and_what_has_drifted(self):
        shutil.rmtree(self.site.dir)
        flag = {"figure": "library_gain", "value": 1, "baseline": 2, "change": -0.5, "worse": True, "series": 4,
                "setup": "\x1b[2J"}
        server = self.mock((201, {}, json.dumps({"id": 7, "drift": [flag]})))
        done = self.site.run("calibrate", *REPLAY, "--upload", server.url, env={"COLLTUNE_TOKEN": TOKEN})
        self.assertIn(f"uploaded: {server.url}/#run=7\ncolltune: drift: library_gain is 1, -50% from its baseline of "
                      "2: worse for a long time (series 4: ?[2J)", done.stderr)

    def test_a_dashboard_that_says_nothing_of_drift_is_not_taken_for_a_steady_one(self):
        self.assertIn("too old", self.upload("--fail-on-drift", self.mock(STORED).url, status=1).stderr)

    def test_calibrate_refuses_a_bad_upload_before_it_measures(self):
        shutil.rmtree(self.site.dir)
        for url, token in ("no url", TOKEN), (self.mock().url, ""):
            self.site.run("calibrate", *REPLAY, "--upload", url, env={"COLLTUNE_TOKEN": token}, status=2)
        self.assertFalse(self.site.dir.exists())

    def test_the_launcher_does_not_inherit_the_token(self):
        for command in ["calibrate", "--dry-run"], ["verify"], ["bench", "bcast"]:
            seen = self.scratch / command[0]
            self.site.run(*command, "--", "sh", "-c", 'env >"$0"', seen, env={"COLLTUNE_TOKEN": TOKEN}, status=1)
            self.assertIn("PATH=", seen.read_text())
            self.assertFalse(TOKEN in seen.read_text(), command)
