"""Forked workers must not keep a failing command from ending."""

import subprocess
import sys

import pytest

SCRIPT = """
from recuse.core import parallel
from recuse.git.repository import Repository

with Repository() as repo:
    repo.blobs.find("HEAD", "a.txt")
    results = parallel.each("Work", abs, range(4), True)
    next(results)
    raise SystemExit(3)  # as when nobody reads the progress any more
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux")
def test_a_command_that_fails_while_workers_are_alive_ends(fork):
    fork.commit({"a.txt": "a\n"})
    assert subprocess.run([sys.executable, "-c", SCRIPT], cwd=fork.root, timeout=20).returncode == 3


AHEAD = """
import os, time
from recuse.core import parallel
from recuse.core.memo import Memo

parallel.cores = lambda: 2
memo, (reader, writer) = Memo(), os.pipe()

def job():
    memo.put("first", 1)
    os.write(writer, b".")
    %s

with parallel.ahead(job, memo):
    os.read(reader, 1)
    time.sleep(0.1)
print(memo.find("first"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux")
@pytest.mark.parametrize(
    ("then", "kept"), [("time.sleep(600)", b"1\n"), ("1 / 0", b"1\n"), ("os.kill(os.getpid(), 9)", b"None\n")]
)
def test_work_done_ahead_is_never_waited_for_and_never_fails_the_command(then, kept):
    done = subprocess.run([sys.executable, "-c", AHEAD % then], capture_output=True, timeout=20)
    assert (done.returncode, done.stdout, done.stderr) == (0, kept, b"")
