"""Spread work over the cores."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

from recuse.core import progress

T = TypeVar("T")
U = TypeVar("U")

FORKS = sys.platform == "linux"  # macOS does not promise that a fork works, and Windows has none

may_spawn = False
"""Whether `each` may start new interpreters. They import the main script again, so that must be Recuse's own."""

_WORKERS = 8  # more would spend their time on building the same indexes
_MANY_ITEMS = 40  # fewer are done in the time that a new interpreter takes to load the merge
_task: Callable[[int], Any] | None = None  # in a worker, what it was started for


class Cache(Protocol):
    """What a worker adds to its copy of one is added to the original."""

    def news(self) -> Any: ...
    def absorb(self, news: Any) -> None: ...


def together(first: Callable[[], T], *others: Callable[[], object]) -> T:
    """What the first job returns, once all have ended. Threads suit jobs that mostly wait for git."""
    with ThreadPoolExecutor() as threads:
        futures = [threads.submit(job) for job in others]
        result = first()
    for future in futures:
        future.result()
    return result


@contextmanager
def meanwhile(job: Callable[[], T]) -> Iterator[Future[T]]:
    """Run it in a thread, which has ended when the block has. Its error counts only if its result is asked for."""
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(job)


def each(
    doing: str,
    work: Callable[[T], U],
    items: Sequence[T],
    is_heavy: bool,
    *caches: Cache,
    is_portable: bool = False,
) -> Iterator[U]:
    """Yield `work(item)` for each item in order, and report progress. Heavy work goes to other processes.

    A fork starts with all that is loaded here. Where there is none, only portable work, which can be pickled, is
    spread. Only what `work` returns or puts in the caches comes back. Give the longest items first, so that no core
    is left alone with one at the end.
    """
    can_spawn = is_portable and may_spawn and not FORKS and len(items) >= _MANY_ITEMS and _has_idle_cores()
    results = _spread(work, items, caches) if is_heavy and (can_spawn or _can_fork()) else map(work, items)
    for done, result in enumerate(results, 1):
        progress.step(f"{doing}: {done} of {len(items)}")
        yield result


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """The items in runs of this size, for work that is too quick to send to a worker item by item."""
    return [items[at : at + size] for at in range(0, len(items), size)]


@contextmanager
def ahead(job: Callable[[], object], *caches: Cache) -> Iterator[None]:
    """Run a job in a forked process, on an idle core, until the block ends. Only what it has cached by then is kept."""
    if sys.platform != "linux" or not _can_fork():
        yield
        return
    from multiprocessing import get_context

    context = get_context("fork")
    own, theirs = context.Pipe()
    _news(caches)  # the copies have these
    process = context.Process(target=_work_ahead, args=(job, caches, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        yield
        with suppress(OSError, EOFError):  # if it died, the work is done later
            own.send(None)
            _absorb(caches, own.recv())
    finally:
        process.kill()
        process.join()
        own.close()


def _work_ahead(job: Callable[[], object], caches: Sequence[Cache], parent: Any) -> None:
    def work() -> None:
        with suppress(Exception):  # it shows when the work is done in earnest
            job()

    _adopt(None)
    logging.disable()
    if sys.platform == "linux":
        os.nice(10)
    with suppress(Exception):
        threading.Thread(target=work, daemon=True).start()
        parent.recv()
        parent.send(_news(caches))
    os._exit(0)


def _news(caches: Sequence[Cache]) -> list[Any]:
    return [cache.news() for cache in caches]


def _absorb(caches: Sequence[Cache], news: list[Any]) -> None:
    for cache, own in zip(caches, news, strict=True):
        cache.absorb(own)


def _can_fork() -> bool:
    return FORKS and threading.active_count() == 1 and _has_idle_cores()


def _has_idle_cores() -> bool:
    """Whether there are several cores, and this is not a worker, whose siblings have the others."""
    from multiprocessing import parent_process

    return parent_process() is None and cores() > 1


def cores() -> int:
    """How many cores this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def pool(most: int, task: Callable[[int], Any] | None = None) -> Iterator[Executor]:
    """A process for each core, up to so many. Each inherits the task, or else gets it pickled."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if _can_fork() else "spawn")
    executor = ProcessPoolExecutor(min(cores(), most) or 1, context, _adopt, (task,))
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def _spread(work: Callable[[T], U], items: Sequence[T], caches: Sequence[Cache]) -> Iterator[U]:
    _news(caches)  # the copies have these
    with pool(min(_WORKERS, len(items)), partial(_with_news, work, items, caches)) as executor:
        for result, news in executor.map(_run, range(len(items))):
            _absorb(caches, news)
            yield result


def _with_news(
    work: Callable[[T], U], items: Sequence[T], caches: Sequence[Cache], index: int
) -> tuple[U, list[Any]]:
    return work(items[index]), _news(caches)


def _adopt(task: Callable[[int], Any] | None) -> None:
    global _task
    _task = task
    progress.LOG.disabled = True  # the parent reports it
    gc.freeze()  # a search for cycles would write to, and so copy, every page that is shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers it
    try:
        threading.Thread(target=_end_with_parent, daemon=True).start()
    except (RuntimeError, MemoryError):  # the parent reports a dead worker; the pool would print a traceback
        os._exit(1)


def _end_with_parent() -> None:
    """Exit when the parent does, or a killed run's worker would go on holding that run's lock."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    assert _task
    return _task(index)
