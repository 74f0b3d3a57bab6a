import json
import os
import shutil
import signal
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.repositories import RECUSE, allow_ctrl_c

_NAMES = ("chromium", "chromium-browser", "google-chrome")


class Served:
    """A running `recuse ui`."""

    def __init__(self, fork, *options):
        command = [*RECUSE, "ui", "--no-browser", *options]
        self.process = subprocess.Popen(
            command, cwd=fork.root, stdout=subprocess.PIPE, text=True, preexec_fn=allow_ctrl_c
        )
        self.url = self.process.stdout.readline().strip()
        self.address = urlsplit(self.url)

    def request(self, target, body=None, **headers):
        connection = HTTPConnection(self.address.netloc, timeout=60)
        connection.request("GET" if body is None else "POST", target, body, headers)
        return connection.getresponse()

    def call(self, name, **fields):
        response = self.request(f"/api/{name}?{self.address.query}", json.dumps(fields))
        return response.status, json.load(response)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate()
        return self.process.returncode


@pytest.fixture
def serve():
    started = []
    yield lambda fork, *options: started.append(Served(fork, *options)) or started[-1]
    for served in started:
        if served.process.poll() is None:
            served.stop()


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright keeps an event loop running that other tests cannot have."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        pytest.skip("No Chromium was found, so the browser view is not tested. Install it, or set CHROMIUM.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """A script error, a breach of the page's policy, a dialog or a request to another place fails the test."""
    page, faults = browser.new_page(viewport={"width": 1440, "height": 900}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on(
        "request", lambda each: each.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(each.url)
    )
    yield page
    page.close()
    assert faults == []
