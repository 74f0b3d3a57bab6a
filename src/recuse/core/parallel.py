"""Spread work over the cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from recuse.core import progress

T = TypeVar("T")
U = TypeVar("U")

_WORKERS = 8  # more would spend their time on building the same indexes
_task: Callable[[int], Any] | None = None  # in a worker, what it inherited


def each(doing: str, work: Callable[[T], U], items: Sequence[T], is_heavy: bool) -> Iterator[U]:
    """The results in order. Heavy work goes to forked copies of this process, where there can be any.

    A copy starts with all that is loaded here, and only the value that `work` returns comes back.
    """
    results = _forked(work, items) if is_heavy and _can_fork() else map(work, items)
    for done, result in enumerate(results, 1):
        progress.step(f"{doing}: {done} of {len(items)}")
        yield result


def _can_fork() -> bool:
    from multiprocessing import parent_process

    is_alone = parent_process() is None and threading.active_count() == 1
    return sys.platform == "linux" and is_alone and len(os.sched_getaffinity(0)) > 1


def _forked(work: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    workers = min(os.cpu_count() or 1, _WORKERS, len(items)) or 1
    pool = ProcessPoolExecutor(workers, get_context("fork"), _adopt, (lambda index: work(items[index]),))
    try:
        yield from pool.map(_run, range(len(items)), chunksize=1 + len(items) // (32 * workers))
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(task: Callable[[int], Any]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers it
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed run would go on holding that run's lock."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    assert _task
    return _task(index)
