"""Look up which of many sets hold a key."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from recuse.core.lazy import lazy

V = TypeVar("V")

_TESTS_PER_ENTRY = 8  # testing so many sets takes as long as making one entry of the index


class InvertedIndex(Generic[V]):
    """`InvertedIndex([("a.py", {b"x"}), ("b.py", {b"y"})])[b"x"]` is `["a.py"]`.

    The first keys are searched for. The index is built only once that has cost as much, which a small sync never does.
    """

    def __init__(self, sets: Iterable[tuple[V, set[bytes]]]) -> None:
        self._sets = [(value, keys) for value, keys in sets if keys]
        self._searches = _TESTS_PER_ENTRY * sum(len(keys) for _, keys in self._sets) // (len(self._sets) or 1)
        self._found: dict[bytes, list[V]] = {}

    @lazy
    def keys(self) -> set[bytes]:
        return set().union(*(keys for _, keys in self._sets))

    @property
    def counts(self) -> Counter[bytes]:
        """How many sets hold each key."""
        return Counter(chain.from_iterable(keys for _, keys in self._sets))

    def __contains__(self, key: bytes) -> bool:
        return key in self.keys

    def __getitem__(self, key: bytes) -> Sequence[V]:
        """The values whose sets hold the key, in the order given."""
        if key not in self._found and key in self.keys:
            if len(self._found) < self._searches:
                self._found[key] = [value for value, keys in self._sets if key in keys]
            else:
                self._found = self._whole()
        return self._found.get(key, ())

    def _whole(self) -> dict[bytes, list[V]]:
        values = defaultdict(list)
        for value, keys in self._sets:
            for key in keys:
                values[key].append(value)
        return values
