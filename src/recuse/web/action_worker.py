"""A process that records the journal's actions, so that checking a merge never holds up the page.

Each line on its standard input wakes it. When that input closes it records what is left and ends, so it
finishes even if the server is killed.
"""

import gc
import logging
import os
import subprocess
import sys
from contextlib import suppress
from threading import Lock

from recuse.core import progress
from recuse.git.repository import Repository
from recuse.runs.cache_files import stored_cache
from recuse.workflows.browser.action_runner import ActionRunner

ALLOCATIONS = 200_000
"""Between searches for cycles, in a process that lives long. Tokens and nodes are many, and have none."""

_TRUST = "--trust-commands"


class ActionWorker:
    def __init__(self, repo: Repository, trust_commands: bool) -> None:
        # -P keeps Python from importing a module that the code being merged might hold.
        self._command = [sys.executable, "-P", "-m", __name__, *[_TRUST] * trust_commands]
        self._repo = repo
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()

    def wake(self) -> None:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    self._command,
                    cwd=self._repo.cwd,
                    env=self._repo.env,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    bufsize=0,
                    start_new_session=True,  # Ctrl-C is for the server
                )
            assert self._process.stdin
            with suppress(BrokenPipeError):
                self._process.stdin.write(b"\n")

    def finish(self) -> None:
        if self._process:
            self._process.communicate()


def _work() -> None:
    if sys.platform != "win32":
        os.nice(5)  # the page comes first
    gc.set_threshold(ALLOCATIONS)
    progress.LOG.setLevel(logging.INFO)
    with Repository() as repo, stored_cache(repo):
        runner = ActionRunner(repo, _TRUST in sys.argv)
        while os.read(sys.stdin.fileno(), 2**16):
            runner.deliver()


if __name__ == "__main__":
    _work()
