"""The failures that a user is told about."""

from collections.abc import Iterator
from contextlib import contextmanager


class RecuseError(Exception):
    """The work could not be finished. The message gives the cause and, where there is one, the cure."""

    exit_status = 3

    def __init__(self, cause: str, cure: str = "") -> None:
        super().__init__(f"{cause}\n{cure}".strip())


class BadInput(RecuseError):
    """The request cannot be carried out as given, and nothing was changed."""

    exit_status = 2


class RolledBack(RecuseError):
    """A write failed, and everything is as it was before."""


@contextmanager
def if_stopped(advice: str, but: tuple[type[BaseException], ...] = (RecuseError,)) -> Iterator[None]:
    """Tell the user how to go on, should this not end. Our own errors mostly say that themselves."""
    try:
        yield
    except BaseException as error:
        if not isinstance(error, but):
            error.add_note(advice)
        raise
