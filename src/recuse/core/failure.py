"""A step that did not run to its end."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Failure:
    """A step that did not run to its end."""

    step: str
    error: str
    is_waiting: bool = False  # for `recuse answer`, so nothing went wrong

    def __str__(self) -> str:
        return f"{self.step}: {self.error}"
