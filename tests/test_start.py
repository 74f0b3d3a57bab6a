"""The commands that must answer at once import little."""

import subprocess
import sys

import pytest

# Besides the standard library. A command imports anything else when it runs.
ALLOWED = {"recuse", "click", "colorama", "msgspec", "pathspec", "typing_extensions"}
SLOW = (
    "recuse.checks",
    "recuse.court",
    "recuse.resolve",
    "asyncio",
    "multiprocessing",
    "ssl",
    "http",
    "email",
)
LIST_IMPORTS = """
import atexit, sys
before = set(sys.modules)
atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr))
from recuse.cli import main
main()
"""


@pytest.mark.parametrize("words", ["--help", "merge --help", "status", "driver f f f"])
def test_no_heavy_module_is_imported(fork, words):
    fork.diverge({"f": "a\n"}, {"f": "b\n"}, {"f": "c\n"}).recuse("merge", "upstream")
    done = subprocess.run(
        [sys.executable, "-c", LIST_IMPORTS, *words.split()], cwd=fork.root, capture_output=True, text=True
    )
    modules = done.stderr.split()
    assert (done.returncode, "recuse.cli" in modules) == (words == "status", True)
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names <= ALLOWED
    assert [name for name in modules if name.startswith(SLOW)] == []
