"""Lines that a side wrote in one file and the result has in another, where their names may mean nothing."""

from collections.abc import Iterator

from recuse.checks.interfaces.candidates import Suspect, places_of
from recuse.checks.interfaces.changes import Alteration
from recuse.merge.moves import Moves
from recuse.merge.side_changes import SideChanges
from recuse.syntax.tokens import words

LEFT_BEHIND = "`$name` is not declared or imported in this file, to which $user code was moved."


def carried(own: list[Alteration], user: SideChanges, moves: Moves) -> Iterator[tuple[str, Suspect]]:
    """Each with the file in which the side wrote the lines. `own` is what the result has of its work."""
    for change in own:
        file = change.file
        if not file.result or file.result == file.entries[user.side]:
            continue
        there = user.documents.line_counts(file.entries[user.side])
        arrived = {line.strip() for line in change.fresh}.difference(there)
        for origin, written in moves.files_with(arrived).items():
            if origin == file.paths[user.side]:
                continue
            lines = {line for line in change.fresh if line.strip() in written}
            yield origin, Suspect(change.path, set(), places_of(change.text, words(lines), lines), set())
