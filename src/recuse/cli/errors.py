"""Turn every failure of a command into a message and an exit status."""

import io
import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from traceback import clear_frames
from typing import Any

import click

from recuse.core import parallel
from recuse.core.errors import OUT_OF_MEMORY, RecuseError, is_out_of_memory
from recuse.report.text import printable

INTERRUPTED = 130
_OUT_OF_MEMORY_LINE = f"error: {OUT_OF_MEMORY}\n".encode()


class ErrorBoundary(click.Group):
    """Turns every failure into a message and its exit status. A crash must never read as 0 or 1."""

    is_own_process = False

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        if args is None:  # the process is ours
            _use_utf8()
            self.is_own_process = parallel.may_spawn = True
            threading.excepthook = partial(_uncaught, threading.excepthook)
            sys.unraisablehook = partial(_uncaught, sys.unraisablehook)
        return super().main(args, *more, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort) as error:
            click.echo(f"\nInterrupted.{_advice(error)}", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(RecuseError.exit_status)
        except Exception as error:
            if is_out_of_memory(error):
                clear_frames(error.__traceback__)  # frees the room to say so
                click.echo(f"error: {OUT_OF_MEMORY}{_advice(error)}", err=True)
                if self.is_own_process:  # Python would wait for ever for a pool that only half started
                    os._exit(RecuseError.exit_status)
            elif isinstance(error, RecuseError | OSError):
                click.echo(f"error: {printable(str(error))}{_advice(error)}", err=True)
            else:
                logging.getLogger("recuse").exception("Recuse crashed. This is a bug.")
            ctx.exit(getattr(error, "exit_status", RecuseError.exit_status))


def _uncaught(usual: Callable[[Any], object], failure: Any) -> None:
    """End the process when a thread dies for lack of memory, since others would wait for it for ever."""
    if is_out_of_memory(failure.exc_value):
        os.write(2, _OUT_OF_MEMORY_LINE)
        os._exit(RecuseError.exit_status)
    usual(failure)


def _advice(error: BaseException) -> str:
    return printable("".join(f"\n{note}" for note in getattr(error, "__notes__", ())))


def _use_utf8() -> None:
    """Make paths and output UTF-8. Paths, and with them the ids of findings, must not depend on the locale.

    Python fixes their encoding when it starts, so it is started again. On Windows that is always UTF-8.
    """
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
