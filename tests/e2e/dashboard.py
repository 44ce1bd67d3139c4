"""A real dashboard on a free port, and results to fill it with."""
import collections
import copy
import datetime
import http.client
import json
import pathlib
import shutil
import ssl
import subprocess
import urllib.parse

from harness import BUILD, COLLTUNE, SOURCE, Case, Site, run

CACHE = (BUILD / "CMakeCache.txt").read_text()
HAS_SERVER = "MICROHTTPD_FOUND:INTERNAL=1" in CACHE
HAS_CHARTS = "COLLTUNE_CHART_JS-NOTFOUND" not in CACHE

# The first release's server stored six runs in it, of which the second and the last were deleted.
RELEASED_STORE = SOURCE / "tests/data/dashboard-90f6b8d.db"

Answer = collections.namedtuple("Answer", "status headers body")


def make_certificate(folder, name="dashboard"):
    """A certificate for 127.0.0.1 that is its own authority, and its key."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
        "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key)
    return certificate, key


def small_result(folder):
    """The result of a tuning from two timings."""
    timings = pathlib.Path(folder) / "two.csv"
    timings.write_text("mpi,collective,algorithm,nodes,ppn,bytes,time_us\n"
                       "openmpi-4.1.6,bcast,default,4,1,64,9\nopenmpi-4.1.6,bcast,binomial,4,1,64,3\n")
    site = Site(pathlib.Path(folder) / "out")
    site.run("import", timings)
    site.run("tune")
    return json.loads((site.dir / "result.json").read_text())


def variant(result, headline=None, **members):
    result = {**copy.deepcopy(result), **members}
    result["headline"].update(headline or {})
    return result


def day(number):
    return f"{datetime.datetime(2026, 3, 1, 8) + datetime.timedelta(days=number):%FT%TZ}"


def history(result, figures, start=0, headline=None, **members):
    """A run for each day, from a list of values for each figure. None leaves the figure out."""
    runs = [variant(result, {"path": "between nodes", **(headline or {}), **dict(zip(figures, values))},
                    created=day(start + number), **members) for number, values in enumerate(zip(*figures.values()))]
    return [{**run, "headline": {key: value for key, value in run["headline"].items() if value is not None}}
            for run in runs]


class Dashboard:
    def __init__(self, directory, tls=None):
        self.dir, self.tls, self.port = pathlib.Path(directory), tls, 0
        self.start()
        self.token_file = self.dir / "dashboard/upload.token"
        self.upload_token = self.token_file.read_text().strip()
        self.accept_token = (self.dir / "dashboard/accept.token").read_text().strip()
        self.read_token = (self.dir / "dashboard/read.token").read_text().strip()

    def start(self):
        tls = ["--tls-cert", self.tls[0], "--tls-key", self.tls[1]] if self.tls else []
        self.process = subprocess.Popen([COLLTUNE, "serve", "--dir", self.dir, "--port", str(self.port), *tls],
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.link = self.process.stdout.readline().strip()
        assert self.link, self.process.communicate()[1]
        self.url = self.link.split("#")[0].rstrip("/")
        self.port = urllib.parse.urlsplit(self.url).port

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            messages = self.process.communicate()[1]
            assert self.process.returncode == 0, messages

    def connect(self):
        if not self.tls:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=30,
                                           context=ssl.create_default_context(cafile=self.tls[0]))

    def request(self, method, path, token=None, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(method, path, body,
                               {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})})
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())
        finally:
            connection.close()

    def post(self, body, **how):
        return self.request("POST", "/api/runs", self.upload_token, body, **how)

    def add(self, result):
        answer = self.post(json.dumps(result).encode())
        assert answer.status in (200, 201), answer
        return json.loads(answer.body)["id"]

    def add_all(self, results):
        return [self.add(result) for result in results]

    def accept(self, series, method="POST", **body):
        return self.request(method, f"/api/series/{series}/accept", self.accept_token, json.dumps(body) if body else "")

    def flags(self, cluster="out"):
        return self.get("clusters", cluster=cluster)["clusters"][0]["drift"]

    def get(self, path, **query):
        answer = self.request("GET", f"/api/{path}?{urllib.parse.urlencode(query)}", self.read_token)
        assert answer.status == 200, answer
        return json.loads(answer.body)

    def runs(self, **query):
        page = self.get("runs", **query)
        return page["runs"] + (self.runs(**{**query, "before": page["runs"][-1]["id"]}) if page["more"] else [])


class DashboardCase(Case):
    def serve(self, name="served", tls=None):
        dashboard = Dashboard(self.scratch / name, tls)
        self.addCleanup(dashboard.stop)
        return dashboard

    def serve_released(self):
        (self.scratch / "released/dashboard").mkdir(parents=True)
        shutil.copy(RELEASED_STORE, self.scratch / "released/dashboard/dashboard.db")
        return self.serve("released")
