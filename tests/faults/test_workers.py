"""Forked workers must not keep a failing command from ending."""

import subprocess
import sys

import pytest

SCRIPT = """
from recuse.core import parallel
from recuse.core.memo import Memo
from recuse.git.repository import Repository

with Repository() as repo:
    repo.blobs.find("HEAD", "a.txt")
    results = parallel.each("Work", abs, range(4), True, Memo())
    next(results)
    raise SystemExit(3)  # as when nobody reads the progress any more
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux")
def test_a_command_that_fails_while_workers_are_alive_ends(fork):
    fork.commit({"a.txt": "a\n"})
    assert subprocess.run([sys.executable, "-c", SCRIPT], cwd=fork.root, timeout=20).returncode == 3
