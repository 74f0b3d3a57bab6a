"""How long work tells a front end where it is. Front ends attach a handler to the logger."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

LOG = logging.getLogger("recuse.progress")


def step(doing: str) -> None:
    LOG.info("%s", doing)


def each(doing: str, work: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    """The results in order, worked out on threads: parsing and git both run outside the GIL."""
    pool = ThreadPoolExecutor(min(cpu_count() or 1, 4))
    try:
        for done, result in enumerate(pool.map(work, items), 1):
            step(f"{doing}: {done} of {len(items)}")
            yield result
    finally:
        pool.shutdown(cancel_futures=True)
