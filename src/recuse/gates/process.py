"""Run a command so that nothing it starts outlives it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from recuse.core.phrases import clipped

OUTPUT_LIMIT = 64 * 2**20
_POLL = 0.2  # seconds between looks at `stop`
_NOT_STARTED = {126: "could not be started", 127: "was not found", 9009: "was not found"}  # sh and cmd


class Finished(NamedTuple):
    status: int
    out: str
    err: str
    crash: str  # why the command did not run to its end; empty if it did

    @property
    def tail(self) -> str:
        """The last of what it printed, for a message."""
        lines = [line for text in (self.out, self.err) for line in text.strip().splitlines()[-8:]]
        return "".join(f"\n    {clipped(line, 200)}" for line in lines)


def execute(
    command: str | list[str],
    folder: Path,
    env: Mapping[str, str],
    seconds: float,
    stdin: bytes = b"",
    stop: threading.Event | None = None,
) -> Finished:
    """Run the command, and kill all that it started. A list is run with no shell. `stop` ends the command from
    another thread.

    Output goes to files, since a pipe would stay open for as long as any child lives.
    """
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err, interruptible():
        given.write(stdin)
        given.seek(0)
        shell = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=env,
            stdin=given,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            crash = _wait(shell, seconds, stop)
        finally:
            _end(shell)
        if any(file.seek(0, os.SEEK_END) > OUTPUT_LIMIT for file in (out, err)):
            crash = crash or f"printed more than {OUTPUT_LIMIT >> 20} MiB"
        return Finished(shell.returncode, _text(out), _text(err), crash)


def _wait(shell: subprocess.Popen[bytes], seconds: float, stop: threading.Event | None) -> str:
    """Why the command did not run to its end; empty if it did."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        if stop and stop.is_set():
            return "was interrupted"
        with suppress(subprocess.TimeoutExpired):
            return _crash(shell.wait(min(left, _POLL)))
    return f"was stopped at its time limit of {seconds:g} s"


def _crash(status: int) -> str:
    if status < 0 or 128 < status <= 128 + signal.NSIG:
        return f"was killed by signal {-status if status < 0 else status - 128}"
    return f"{_NOT_STARTED[status]} (exit status {status})" if status in _NOT_STARTED else ""


def _end(shell: subprocess.Popen[bytes]) -> None:
    """Kill the command with its descendants, even those that left its process group, and that group's orphans."""
    import psutil

    family = []
    if shell.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(shell.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(shell.pid, signal.SIGKILL)
    shell.kill()
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    shell.wait()


@contextmanager
def interruptible() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that we live to end a command, which hears neither itself."""
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in signal.Signals if is_main and each.name in ("SIGTERM", "SIGHUP")]
    fatal = [each for each in fatal if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _text(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - OUTPUT_LIMIT, 0))
    return file.read().decode(errors="replace")
