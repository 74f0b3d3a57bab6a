"""The failures that a user is told about."""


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
