"""A conflict, and a way to end one, as values."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from recuse.core.decisions import FIRST_OF_BOTH, Choice
from recuse.core.findings import GENERATED, Finding, Suggestion, quote
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry


class Patch(NamedTuple):
    """In the file at `path`, `new` takes the place of `old`."""

    path: str
    old: bytes
    new: bytes


@dataclass(frozen=True, slots=True)
class Resolution:
    rule: str
    reason: str
    text: bytes = b""  # replaces the region, where the conflict has one
    entries: dict[str, Entry | None] = field(default_factory=dict)  # whole files to put or delete
    patches: tuple[Patch, ...] = ()  # edits elsewhere that go with it
    reliable: bool = False  # it keeps every edit, and its rule may settle a conflict unasked
    cause: str = ""  # that of its conflict, where one answer holds for all suggestions with it
    fallbacks: tuple["Resolution", ...] = ()  # the next candidates, until a suggestion has been checked
    drops_edit: bool | None = None  # by the ledger's account of the tree, once it is a suggestion
    dropped_sides: tuple[Side, ...] = ()  # whose edits it drops

    @property
    def paths(self) -> list[str]:
        """The files that it writes, besides that of its region."""
        return [*self.entries, *(patch.path for patch in self.patches)]

    @property
    def as_suggestion(self) -> Suggestion:
        shown = quote(self.text.splitlines())
        shown += "".join(f"{'keep' if entry else 'delete'} {path}\n" for path, entry in self.entries.items())
        for path, patches in groupby(reversed(self.patches), key=lambda patch: patch.path):
            shown += f"in {path}:\n"
            for patch in patches:
                old, new = patch.old.splitlines(), patch.new.splitlines()
                shown += quote((line for line in old if line not in new), "- ")
                shown += quote((line for line in new if line not in old), "+ ")
        return Suggestion(self.rule, self.reason, shown, self.drops_edit, self.dropped_sides)

    def in_doubt(self, why: str) -> "Resolution":
        """The same, as a mere suggestion."""
        return replace(self, reason=f"{self.reason} {why}", reliable=False)


@dataclass(frozen=True, slots=True)
class Conflict:
    """A region of a text, or a whole file. A region is open for as long as its file holds `marked`."""

    finding: Finding
    region: Versions[bytes] | None
    marked: bytes = b""  # the region as markers show it
    entries: dict[Side, dict[str, Entry | None]] = field(default_factory=dict)  # each side's way with a file
    related: tuple[str, ...] = ()  # the file's other names
    suggestion: Resolution | None = None
    command: str = ""  # that makes the file again, if it is a lockfile

    @property
    def id(self) -> str:
        return self.finding.id

    @property
    def path(self) -> str:
        return self.finding.file

    @property
    def written(self) -> set[str]:
        """The paths that taking one side or the other puts or deletes."""
        return {path for way in self.entries.values() for path in way}

    @property
    def choices(self) -> list[Choice]:
        """The answers that it takes, besides a suggestion."""
        if not (self.region or self.entries):
            return [Choice.EDIT, Choice.ACCEPT]
        if GENERATED in self.finding.labels:
            return [*([Choice.REGENERATE] if self.command else []), Choice.OURS, Choice.THEIRS, Choice.EDIT]
        has_both = self.region and all(self.region[side].strip() for side in Side)
        both = list(FIRST_OF_BOTH) if has_both else []
        return [Choice.OURS, Choice.THEIRS, *both, *([Choice.PORT] if self.ported_side else []), Choice.EDIT]

    @property
    def ported_side(self) -> Side | None:
        """Whose edit `port` keeps open: ours, unless we moved or deleted the code. None where no text is at stake."""
        if self.finding.homes:
            return self.finding.homes[0].side
        if self.region:
            return Side.OURS if self.region.ours.strip() else Side.THEIRS
        keepers = [side for side, way in self.entries.items() if any(way.values())]
        return keepers[0] if len(keepers) == 1 and self.written == {self.path} else None

    def suggesting(self, suggestion: Resolution | None) -> "Conflict":
        """The same with this suggestion, which its finding shows too."""
        choices = (Choice.SUGGESTION, *self.choices) if suggestion else tuple(self.choices)
        finding = replace(
            self.finding, suggestion=suggestion.as_suggestion if suggestion else None, choices=choices
        )
        return replace(self, finding=finding, suggestion=suggestion)

    def take(self, side: Side) -> Resolution:
        text = self.region[side] if self.region else b""
        return Resolution(side, f"Take {side.whose} version.", text, self.entries.get(side, {}))


def paths_of(conflicts: Iterable[Conflict]) -> set[str]:
    """Every name of their files."""
    return {path for conflict in conflicts for path in (conflict.path, *conflict.related)}


def with_endings_of(marked: bytes, text: bytes) -> bytes:
    """The text as whole lines that end as the region's do, however it was typed."""
    ending = b"\r\n" if marked.endswith(b"\r\n") else b"\n"
    lines = text.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n") if text else []
    return b"".join(line + ending for line in lines)
