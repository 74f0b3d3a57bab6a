"""Facts about git objects, such as the names that a blob declares. An object never changes, so none goes stale."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from recuse.core.memo import digest

T = TypeVar("T")
Rows = dict[bytes, bytes]
"""Encoded answers by the hashes of their keys, the least recently used first."""


class Table:
    """One kind of fact. A key must hold all that its answer depends on, and an answer is never None."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.fresh: Rows = {}
        self.is_changed = False

    def __contains__(self, key: object) -> bool:
        return digest(key) in self.rows

    def find(self, key: object, kind: type[T]) -> T | None:
        if (row := self.rows.pop(name := digest(key), None)) is None:
            return None
        self.rows[name] = row
        return msgspec.msgpack.decode(row, type=kind)

    def put(self, key: object, answer: object) -> None:
        with suppress(UnicodeEncodeError):  # a path that is not UTF-8
            self.add({digest(key): msgspec.msgpack.encode(answer)})

    def get(self, key: object, kind: type[T], compute: Callable[[], T]) -> T:
        if (answer := self.find(key, kind)) is None:
            self.put(key, answer := compute())
        return answer

    def add(self, rows: Rows) -> None:
        self.rows |= rows
        self.fresh |= rows
        self.is_changed = True


class ObjectCache:
    """Tables by name, each read on first use: `cache["renames"].get(key, dict[str, str], search)`.

    It lasts for one command, unless `runs/cache_files.py` stores it.
    """

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.read: Callable[[str], Rows] | None = None

    def __getitem__(self, name: str) -> Table:
        if name not in self.tables:
            self.tables.setdefault(name, Table(self.read(name) if self.read else {}))
        return self.tables[name]

    def news(self) -> dict[str, Rows]:
        """What was worked out since the last call."""
        news = {name: table.fresh for name, table in self.tables.items() if table.fresh}
        for name in news:
            self.tables[name].fresh = {}
        return news

    def absorb(self, news: dict[str, Rows]) -> None:
        for name, rows in news.items():
            self[name].add(rows)
