"""What a cache must be thrown away for."""

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_LIBRARIES = ("pygit2", "tree_sitter")


@cache
def code_version() -> str:
    """A fingerprint of this code, and of Python and the libraries that it runs on.

    As for Python's own bytecode, a file counts by its size and time.
    """
    folders = {Path(spec.origin).parents[1] for spec in map(find_spec, _LIBRARIES) if spec and spec.origin}
    installed = sorted(file.name for it in folders for file in it.glob("*.dist-info"))
    sources = sorted(_sources(Path(__file__).parents[1]))
    return hashlib.sha256(repr((sys.version, installed, sources)).encode()).hexdigest()


def _sources(folder: Path | str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry.path)
