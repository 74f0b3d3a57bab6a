"""The process in which one workflow runs. It reads a call, and writes lines of progress and then the outcome.

A thread would not do: it can be neither stopped, nor forked, nor told of a signal in time to end its gates.
"""

import logging
import pickle
import signal
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from recuse.core import progress
from recuse.core.errors import RecuseError, cause_of, is_out_of_memory
from recuse.core.report import Report

LENGTH = struct.Struct("!Q")
"""It comes before each pickled message."""

Message = str | Report | RecuseError


class _ProgressSender(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _send(record.getMessage())


def on_stop(handler: Callable[[int, object], None]) -> None:
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, handler)


def _interrupt(number: int, frame: object) -> None:
    """End as on Ctrl-C. Only once, since both the client and the server may send a signal."""
    on_stop(lambda number, frame: None)
    raise KeyboardInterrupt


def _send(message: Message) -> None:
    data = pickle.dumps(message)
    sys.stdout.buffer.write(LENGTH.pack(len(data)) + data)
    sys.stdout.buffer.flush()


def _main() -> None:
    on_stop(_interrupt)
    progress.LOG.setLevel(logging.INFO)
    progress.LOG.addHandler(_ProgressSender())
    call = pickle.load(sys.stdin.buffer)
    try:
        _send(replace(call(), ledger=[]))
    except Exception as error:
        if not (isinstance(error, RecuseError) or is_out_of_memory(error)):
            raise
        _send(RecuseError(cause_of(error)))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _main()
