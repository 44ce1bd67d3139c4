"""The dashboard's API, against the real server."""
import concurrent.futures
import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import sqlite3
import struct
import subprocess
import threading
import time
import unittest

from dashboard import HAS_SERVER, RELEASED_STORE, DashboardCase, make_certificate, small_result, variant
from harness import ALIAS, COLLTUNE, SOURCE, run


@unittest.skipUnless(HAS_SERVER, "needs libmicrohttpd")
class Serve(DashboardCase):
    def setUp(self):
        super().setUp()
        self.result = small_result(self.scratch)
        self.server = self.serve()

    def test_the_first_start_makes_private_tokens_and_only_it_prints_one(self):
        self.assertEqual(self.server.link, f"http://127.0.0.1:{self.server.port}/#token={self.server.read_token}")
        self.assertNotEqual(self.server.read_token, self.server.upload_token)
        for name in ".", "read.token", "upload.token", "accept.token":
            self.assertEqual((self.server.dir / "dashboard" / name).stat().st_mode & 0o077, 0)
        self.server.stop()
        self.server.start()
        self.assertEqual(self.server.link, self.server.url + "/")
        self.assertEqual(self.server.get("clusters"), {"clusters": []})

    def test_a_default_access_list_opens_neither_tokens_nor_runs(self):
        folder = self.scratch / "project/dashboard"
        folder.mkdir(parents=True)
        owner, group, others = (struct.pack("<HHi", who, 0o7, -1) for who in (1, 4, 32))
        try:
            os.setxattr(folder, "system.posix_acl_default", struct.pack("<I", 2) + owner + group + others)
        except OSError:
            self.skipTest("needs access lists")
        self.serve("project").add(self.result)
        self.assertEqual({path.stat().st_mode & 0o777 for path in folder.iterdir()}, {0o600})

    def test_each_token_does_its_own_job_only(self):
        self.server.add(self.result)
        read, upload, accept = self.server.read_token, self.server.upload_token, self.server.accept_token
        for path in ("/api/clusters", "/api/runs", "/api/runs/1", "/api/runs/1/report.html",
                     "/api/runs/1/files/table.json", "/api/series/1", "/metrics"):
            statuses = [self.server.request("GET", path, token).status
                        for token in (None, read[:-1], read + "0", upload, accept, read)]
            self.assertEqual(statuses, [401, 401, 401, 403, 403, 200], path)
        for method in "POST", "DELETE":
            self.assertEqual([self.server.request(method, "/api/series/1/accept", token).status
                              for token in (None, read, upload, accept)], [401, 403, 403, 200])
        other = json.dumps(variant(self.result, cluster="other"))
        self.assertEqual([self.server.request("POST", "/api/runs", token, other).status
                          for token in (None, "x", read, accept)], [401, 401, 403, 403])
        self.assertEqual(len(self.server.runs()), 1)

    def test_a_run_comes_back_whole_and_is_stored_once(self):
        first = self.server.post(json.dumps(self.result))
        saved_on_windows = "\ufeff" + json.dumps(self.result, indent=2).replace("\n", "\r\n") + "\r\n"
        again = self.server.post(saved_on_windows.encode())
        self.assertEqual([(answer.status, json.loads(answer.body)) for answer in (first, again)],
                         [(201, {"id": 1, "new": True, "drift": []}), (200, {"id": 1, "new": False, "drift": []})])
        self.assertEqual(self.server.get("runs/1"), self.result)
        names = [file["name"] for file in self.result["files"]]
        self.assertIn("openmpi.rules", names)
        for path in "report.html", *(f"files/{name}" for name in names):
            answer = self.server.request("GET", f"/api/runs/1/{path}", self.server.read_token)
            self.assertEqual(answer.body, (self.site.dir / path.split("/")[-1]).read_bytes(), path)
            self.assertEqual(answer.headers["Content-Disposition"], "attachment")
        for path, status in [("/api/runs/2", 404), ("/api/runs/1/files/read.token", 404), ("/read.token", 404),
                             ("/api/runs?limit=0", 400), ("/api/runs?before=x", 400), ("/api/runs?mpi=m", 400),
                             ("/api/series/9", 404), ("/api/series/1/x", 404)]:
            self.assertEqual(self.server.request("GET", path, self.server.read_token).status, status, path)

    def test_a_bad_document_is_refused_with_its_cause(self):
        whole = json.dumps(self.result)
        cases = [
            (b"", 400, "empty"),
            (whole[:200], 400, "not valid JSON"),
            (whole + "{}", 400, "not valid JSON"),
            (whole.encode("utf-16"), 400, "UTF-8"),
            ((self.site.dir / "table.json").read_bytes(), 400, '"format"'),
            (json.dumps(variant(self.result, version=2)), 400, "version 2"),
            (json.dumps(variant(self.result, cluster="two\nlines")), 400, "cluster must be one line"),
            (whole.replace('"out"', '"caf\xe9"').encode("latin-1"), 400, "UTF-8"),
            (json.dumps(variant(self.result, created="2026-02-30T00:00:00Z")), 400, "created must be a time"),
            (json.dumps(variant(self.result, files=[{"name": "a/b", "text": ""}])), 400, "files[0].name"),
            (whole.replace('"sizes"', '"Sizes"'), 400, "collectives[0].sizes is missing"),
            (whole[:-1] + ', "cluster": "again"}', 400, "cluster stands twice"),
            ("[" * 100000, 400, "nested"),
            ("[" + "0," * 3000000 + "0]", 400, "values"),
            (b" " * (17 << 20), 413, "16 MiB"),
            (iter([b" " * (1 << 20)] * 17), 413, "16 MiB"),
        ]
        for body, status, cause in cases:
            answer = self.server.post(body)
            self.assertEqual(answer.status, status, cause)
            self.assertIn(cause, json.loads(answer.body)["error"])
        self.assertEqual(self.server.post(None, headers={"Content-Length": str(1 << 40)}).status, 413)
        self.assertEqual(self.server.runs(), [])

    def test_stalled_clients_hold_up_nobody(self):
        head = f"POST /api/runs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {self.server.upload_token}\r\n"
        body = json.dumps(variant(self.result, cluster="slow")).encode()
        whole = f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body
        with contextlib.ExitStack() as stack:
            stalled = [stack.enter_context(socket.create_connection(("127.0.0.1", self.server.port), 30))
                       for _ in range(200)]
            for number, client in enumerate(stalled):
                client.sendall(whole[:-100] if number % 2 else whole[:number // 4])
            self.server.add(self.result)
            self.assertEqual(len(self.server.runs()), 1)
            stalled[1].sendall(whole[-100:])
            self.assertIn(b" 201 ", stalled[1].recv(100))
        self.assertEqual(len(self.server.runs()), 2)

    def test_every_acknowledged_run_survives_kills(self):
        acknowledged, broken = {}, []
        progress = threading.Semaphore(0)
        deadline = time.monotonic() + 120

        def upload(number):
            result = {**self.result, "cluster": f"c{number % 7}", "timings": number}
            while number not in acknowledged and time.monotonic() < deadline:
                try:
                    answer = self.server.post(json.dumps(result))
                    acknowledged[number] = json.loads(answer.body)["id"]
                except (OSError, http.client.HTTPException, KeyError, ValueError) as failure:
                    broken.append(failure)
                    time.sleep(0.02)
            progress.release()

        with concurrent.futures.ThreadPoolExecutor(32) as clients:
            uploads = clients.map(upload, range(1000))
            for _ in range(5):
                for _ in range(150):
                    progress.acquire()
                self.server.kill()
                self.server.start()
            list(uploads)
        self.server.kill()
        self.server.start()
        self.assertTrue(broken, "no kill met an upload")
        self.assertEqual(len(acknowledged), 1000)
        self.assertEqual(sorted((run["timings"], run["id"]) for run in self.server.runs()),
                         sorted(acknowledged.items()))
        for number, run_id in acknowledged.items():
            self.assertEqual(self.server.get(f"runs/{run_id}")["timings"], number)
        self.assertEqual(sum(row["runs"] for row in self.server.get("clusters")["clusters"]), 1000)

    def test_a_start_that_cannot_work_says_why_and_makes_no_tokens(self):
        cases = [(["--listen", "0.0.0.0"], 2, "in the clear"),
                 (["--listen", "127.0.0.1:80"], 2, "--port"),
                 (["--tls-cert", "a.pem"], 2, "both"),
                 (["--port", self.server.port], 1, "in use")]
        if shutil.which("openssl"):
            one, other = make_certificate(self.scratch, "one"), make_certificate(self.scratch, "other")
            cases.append((["--port", 0, "--tls-cert", one[0], "--tls-key", other[1]], 1, "its own key"))
        for words, status, cause in cases:
            done = run(COLLTUNE, "serve", "--dir", self.scratch / "new", *words, status=status, timeout=20)
            self.assertIn(cause, done.stderr)
        self.assertFalse((self.scratch / "new").exists())

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd")
    def test_the_service_unit_is_sound_and_its_command_serves(self):
        text = (SOURCE / "configs/colltune-dashboard.service").read_text()
        unit = self.write("dashboard.service", text.replace("ExecStart=colltune", f"ExecStart={ALIAS}/bin/colltune"))
        self.assertNotIn(unit.name, run("systemd-analyze", "verify", unit).stderr)
        words = re.search("^ExecStart=colltune (.*)", text, re.M)[1].replace("%S", "state").split()
        with subprocess.Popen([COLLTUNE, *words, "--port", "0"], cwd=self.scratch, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as service:
            link = service.stdout.readline()
            service.terminate()
        self.assertEqual(service.returncode, 0)
        self.assertIn((self.scratch / "state/colltune/dashboard/read.token").read_text().strip(), link)

    def test_the_released_store_opens_whole(self):
        with contextlib.closing(sqlite3.connect(shutil.copy(RELEASED_STORE, self.scratch))) as store:
            self.assertEqual(store.execute("PRAGMA user_version").fetchall(), [(1,)])
            store.row_factory = sqlite3.Row
            rows = [dict(row) for row in store.execute("SELECT * FROM runs ORDER BY created DESC")]
            documents = {run: json.loads(text) for run, text in store.execute("SELECT * FROM documents")}
        server = self.serve_released()
        self.assertEqual([run["id"] for run in server.runs()], [5, 4, 3, 1])
        for row, now in zip(rows, server.runs()):
            listed = {key: value for key, value in row.items() if key not in ("network", "scope", "digest")}
            self.assertEqual({key: now.get(key) for key in listed}, listed)
            self.assertEqual(server.get(f"runs/{now['id']}"), documents[now["id"]])
        self.assertEqual([(flag["figure"], flag["change"]) for flag in server.flags("host")], [("latency_us", 1)])
        server.stop()
        server.start()
        self.assertEqual(server.add_all([documents[1], self.result]), [1, 7])

    def test_a_newer_store_is_refused(self):
        self.server.stop()
        with contextlib.closing(sqlite3.connect(self.server.dir / "dashboard/dashboard.db")) as store:
            store.execute("PRAGMA user_version = 3")
        done = run(COLLTUNE, "serve", "--dir", self.server.dir, "--port", 0, status=1, timeout=20)
        self.assertIn("needs a newer colltune", done.stderr)
