"""Let other processes see how far the command at work has got."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recuse.core import progress
from recuse.runs.files import write_whole

_BETWEEN = 0.25  # seconds


class _StepFile(logging.Handler):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file, self._owner, self._due = file, os.getpid(), 0.0

    def note(self, doing: str) -> None:
        with suppress(OSError):  # progress is no reason to stop the work
            write_whole(self._file, f"{self._owner} {doing}")

    def emit(self, record: logging.LogRecord) -> None:
        doing = ascii(record.getMessage())[1:-1]
        if not doing[-1].isdigit() or time.monotonic() >= self._due:
            self.note(doing)
            self._due = time.monotonic() + _BETWEEN


@contextmanager
def published(file: Path) -> Iterator[None]:
    """Keep the latest step of progress in the file meanwhile."""
    if any(isinstance(each, _StepFile) for each in progress.LOG.handlers):
        yield
        return
    handler = _StepFile(file)
    handler.note("Working")
    progress.LOG.addHandler(handler)
    try:
        yield
    finally:
        progress.LOG.removeHandler(handler)
        with suppress(OSError):
            file.unlink()


def read(file: Path) -> str:
    """The step in the file, unless the command that wrote it was killed."""
    import psutil

    try:
        owner, _, doing = file.read_text("utf-8").partition(" ")
    except OSError:
        return ""
    return doing if psutil.pid_exists(int(owner)) else ""
