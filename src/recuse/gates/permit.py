"""Whether a gate's or a generator's command may run."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from recuse.core.errors import RecuseError
from recuse.git.repository import Repository
from recuse.runs.paths import Paths


class Unconfirmed(RecuseError):
    """The command was not run."""


@dataclass(frozen=True)
class Permit:
    """How a front end lets commands run."""

    ask: Callable[[str], bool] | None = None  # puts a command to a person; a yes holds for the clone
    trusted: bool = False  # every command may run, this time
    rerun: bool = False  # stored results are not used
    offer: Callable[[str], bool] | None = None  # asks a person whether merges are to run a quick check

    def require(self, command: str, repo: Repository) -> None:
        record = Paths(repo).confirmed_commands / hashlib.sha256(command.encode()).hexdigest()
        if self.trusted or record.exists():
            return
        if not (self.ask and self.ask(command)):
            raise Unconfirmed(
                f"`{command}` was not run, since nobody has confirmed it in this clone.",
                "Confirm it at a terminal, or pass --trust-commands.",
            )
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(command.encode())


CONFIRMED = Permit()
"""Only what this clone has confirmed runs, and nobody is asked."""
