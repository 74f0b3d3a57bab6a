"""The answers of work that depends on nothing but its key."""

from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import Any, Protocol, TypeVar, TypeVarTuple

T = TypeVar("T")
Values = TypeVarTuple("Values")


class Memo:
    """Answers by key. None is changed in place, and those that are plain data outlast a command (runs/plain_data.py).

    A key is known by its `repr`, which unlike equality tells two empty ranges apart.
    """

    def __init__(self) -> None:
        self.answers: dict[bytes, Any] = {}
        self._fresh: list[bytes] = []

    def find(self, key: object) -> Any:
        """None if there is no answer yet."""
        return self.answers.get(digest(key))

    def get(self, key: object, compute: Callable[[], T]) -> T:
        if (name := digest(key)) not in self.answers:
            self._store(name, compute())
        answer: T = self.answers[name]
        return answer

    def put(self, key: object, answer: object) -> None:
        self._store(digest(key), answer)

    def _store(self, name: bytes, answer: object) -> None:
        self.answers[name] = answer
        self._fresh.append(name)

    def news(self) -> dict[bytes, Any]:
        """What was worked out since the last call."""
        names, self._fresh = self._fresh, []
        return {name: self.answers[name] for name in names}

    def absorb(self, news: dict[bytes, Any]) -> None:
        self.answers |= news


def digest(key: object) -> bytes:
    return blake2b(repr(key).encode(), digest_size=20).digest()


class _Owner(Protocol):
    memo: Memo


Owner = TypeVar("Owner", bound=_Owner)


def remembered(work: Callable[[Owner, *Values], T]) -> Callable[[Owner, *Values], T]:
    """Cache a function in the memo of its first argument, which must never change."""

    @wraps(work)
    def recall(owner: Owner, /, *values: *Values) -> T:
        return owner.memo.get((work.__module__, work.__name__, *values), lambda: work(owner, *values))

    return recall
