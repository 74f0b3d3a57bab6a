"""Running out of memory or threads ends in a plain error, with exit 3."""

import subprocess
import sys

import pytest

SCRIPT = """
import os, threading
from recuse import checks
from recuse.cli import main
from recuse.core import parallel
from recuse.workflows.merge import compute

parent, start = os.getpid(), threading.Thread.start
checks._MANY_CHANGES, parallel.cores = 0, lambda: 2

def exhaust(*args):
    bytearray(2**62)

def refuse_threads(when):
    def refusing(thread):
        if when(thread):
            raise RuntimeError("can't start new thread")
        start(thread)
    threading.Thread.start = refusing

{fault}
main()
"""

FAULTS = {
    "the main thread": "compute.draft = exhaust",
    "a thread": "compute.merge_trees = exhaust",
    "a check in a worker": "checks.TREE_CHECKS['twins'] = exhaust",
    "a worker that is killed": "checks.TREE_CHECKS['twins'] = lambda _: os.getpid() == parent or os.abort()",
    "no thread": "refuse_threads(lambda thread: True)",
    "no thread in a worker": "refuse_threads(lambda thread: os.getpid() != parent)",
    "no thread for the pool": "refuse_threads(lambda thread: 'Manager' in type(thread).__name__)",
    "no thread for its queue": "refuse_threads(lambda thread: 'Feeder' in thread.name)",
}


@pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux")
@pytest.mark.parametrize("fault", FAULTS)
def test_it_is_a_plain_error(fork, fault):
    fork.diverge({"a": "a\n"}, {"b": "b\n"}, {"c": "c\n"})
    command = [sys.executable, "-c", SCRIPT.format(fault=FAULTS[fault]), "merge", "upstream", "--dry-run"]
    done = subprocess.run(command, cwd=fork.root, capture_output=True, text=True, timeout=60)
    assert done.returncode == 3
    assert "ran out of memory" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
