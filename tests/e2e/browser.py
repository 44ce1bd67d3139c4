"""Headless Chromium, driven through chromedriver's WebDriver protocol."""
import base64
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import urllib.error
import urllib.request

HAS_BROWSER = bool(shutil.which("chromium") and shutil.which("chromedriver"))
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

DESKTOP, PHONE = (1366, 800), (360, 740)
TAB, ENTER, SPACE, LEFT, UP, RIGHT, DOWN = "\ue004", "\ue007", " ", "\ue012", "\ue013", "\ue014", "\ue015"
HOME = "\ue011"


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory()
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        port = next(found[1] for line in self.driver.stdout
                    if (found := re.search(r"successfully on port (\d+)", line)))
        self.url = f"http://127.0.0.1:{port}/session"
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        self.url += "/" + self.call("", capabilities={"alwaysMatch": {
            "acceptInsecureCerts": True,
            "timeouts": {"implicit": 20000},
            "goog:loggingPrefs": {"browser": "ALL"},
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags}}})["sessionId"]
        self.resize(*DESKTOP)

    def call(self, path, method="POST", **body):
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=90) as answer:
                return json.load(answer)["value"]
        except urllib.error.HTTPError as failure:
            raise AssertionError(f"{body}: {json.load(failure)['value']['message']}") from None

    def close(self):
        self.call("", method="DELETE")
        self.driver.terminate()
        self.driver.communicate()
        self.profile.cleanup()

    def resize(self, width, height):
        self.call("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride",
                  params={"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def open(self, url):
        self.call("/url", url=str(url))

    def reload(self):
        self.call("/refresh")

    def evaluate(self, expression):
        return self.call("/execute/sync", script=f"return {expression}", args=[])

    def wait_for(self, expression):
        deadline = time.monotonic() + 20
        while not (value := self.evaluate(expression)):
            assert time.monotonic() < deadline, f"{expression} never held: {self.complaints()}"
            time.sleep(0.03)
        return value

    def find(self, xpath):
        """Waits for the element."""
        element, = self.call("/element", using="xpath", value=xpath).values()
        return f"/element/{element}"

    def click(self, xpath):
        self.call(self.find(xpath) + "/click")

    def type(self, xpath, text):
        self.call(self.find(xpath) + "/value", text=text)

    def press(self, *keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def tab_to(self, xpath):
        """Presses Tab until the element has the focus."""
        wanted = self.find(xpath)
        for _ in range(200):
            if f"/element/{next(iter(self.evaluate('document.activeElement').values()))}" == wanted:
                return
            self.press(TAB)
        raise AssertionError(f"Tab never reaches {xpath}")

    def spoken(self, xpath):
        """The role and the name that a screen reader is given."""
        return [self.call(f"{self.find(xpath)}/computed{what}", method="GET") for what in ("role", "label")]

    def text(self, selector):
        return self.wait_for(f"document.querySelector({json.dumps(selector)})?.innerText")

    def complaints(self):
        """The console's errors and warnings since the last call."""
        return [entry["message"] for entry in self.call("/se/log", type="browser")
                if entry["level"] in ("SEVERE", "WARNING")]

    def screenshot(self, height=None):
        """A PNG of the window, or of that much of the page from its top."""
        clip = {"x": 0, "y": 0, "width": self.evaluate("innerWidth"), "height": height, "scale": 1}
        params = {"clip": clip, "captureBeyondViewport": True} if height else {}
        return base64.b64decode(self.call("/goog/cdp/execute", cmd="Page.captureScreenshot", params=params)["data"])
