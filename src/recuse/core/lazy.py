"""An attribute that is computed on first use."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """`functools.cached_property` with a lock for each instance.

    Python 3.11 shares one lock among all instances, and later versions have none.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        attributes, name = instance.__dict__, self.compute.__name__
        with attributes.setdefault(f"{name} lock", Lock()):
            if name not in attributes:
                attributes[name] = self.compute(instance)
        value: T = attributes[name]
        return value
