"""Time the browser view on the largest sync of manifests/large.tsv. Usage: CORPUS=DIR browser.py

DIR holds the clone, as DIR/owner+name. Chromium must be on PATH. A script stands in for a person who takes a second
for each conflict, and times run from a key press to the frame that shows its effect.
"""

import csv
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from syncs import check_out

RECUSE = [sys.executable, "-m", "recuse"]
COUNT = 50
READING = 1000  # milliseconds
TIMED = """([key, until]) => new Promise((done) => {
  const shown = () => document.querySelector(".finding")?.dataset.id;
  const [before, start] = [shown(), performance.now()];
  const isThere = () => (until ? document.querySelector(until) : shown() !== before);
  const stop = () => done(performance.now() - start);
  const look = () => requestAnimationFrame(() => (isThere() ? setTimeout(stop) : look()));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  look();
})"""


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def tell(what, times):
    print(f"{what:<44}median {statistics.median(times):5.0f} ms, slowest {max(times):5.0f} ms", flush=True)


def measure(page, url):
    print(f"The queue opens in {seconds(lambda: (page.goto(url), page.wait_for_selector('.choices'))):.2f} s")
    print("Open findings:", page.locator(".rows a").count())
    tell("Next finding, with the key held down", [page.evaluate(TIMED, ["j", None]) for _ in range(COUNT)])
    page.get_by_label("Filter").fill("both sides .go")
    page.wait_for_timeout(READING)
    previews, answers = [], []
    start = time.perf_counter()
    for number in range(COUNT):
        page.wait_for_timeout(READING)
        previews.append(page.evaluate(TIMED, ["ot"[number % 2], ".choices .primary:enabled"]))
        answers.append(page.evaluate(TIMED, ["Enter", None]))
    print(f"{COUNT} conflicts decided in {time.perf_counter() - start:.0f} s")
    tell("From a choice to what it drops", previews)
    tell("From Enter to the next finding", answers)
    print(f"All are recorded {seconds(page.get_by_text('All recorded').wait_for):.1f} s after the last")
    page.get_by_label("Filter").fill("")
    print(
        "Decided:",
        page.locator(".segments .count").nth(1).inner_text(),
        "refused:",
        page.locator(".notice").count(),
    )
    page.get_by_text("Decided").first.click()
    return page.locator(".rows a").first.get_attribute("href").rpartition("/")[2]


def main():
    with Path(__file__).with_name("manifests").joinpath("large.tsv").open() as file:
        row = max(csv.DictReader(file, delimiter="\t"), key=lambda row: int(row["conflicted_files"]))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        check_out(Path(folder), row)
        subprocess.run([*RECUSE, "merge", "theirs", "--model", "none"], cwd=folder, capture_output=True)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(600_000)
        start = time.perf_counter()
        server = subprocess.Popen(
            [*RECUSE, "ui", "--no-browser"], cwd=folder, stdout=subprocess.PIPE, text=True
        )
        try:
            url = server.stdout.readline().strip()
            print(f"The address is printed in {time.perf_counter() - start:.2f} s")
            decided = measure(page, url)
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
        command = [*RECUSE, "decide", "--take-back", decided, "--scripted"]
        took = seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True))
        print(f"One `recuse decide`, which checks the whole merge, takes {took:.1f} s")


if __name__ == "__main__":
    main()
