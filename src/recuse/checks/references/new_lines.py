"""The lines that one side added, where the result has them, and what can be wrong with one."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename
from typing import NamedTuple

from recuse.core.findings import Commit
from recuse.core.sides import Side
from recuse.merging.result import MergedFile, MergeResult
from recuse.merging.side_changes import SideChanges
from recuse.syntax.diff import diff_texts
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import GENERATED_NAME, is_changelog, is_lock_file, is_prose, is_vendored

_LONGEST = 2000  # bytes in a line that a person wrote
_RECORDS = re.compile(
    r"(?i)\.(?:patch|diff|snap|log|pot?|svg)$|(?:^|/)\.?change(?:log|s|set)[^/]*/|release[-_]?notes"
)
_TOOL_FILE = re.compile(
    r"(?:file|BUILD|BUCK|WORKSPACE|Kbuild|Kconfig)(?:[-_]\w+)?$"
)  # others with no suffix are text
_COMMENT = re.compile(rb"(?:^|\s)#(?:\s|#)|^\s*#(?!include|import|embed|\[|!)")


class Line(NamedTuple):
    """A line of the result."""

    path: str
    own_path: str  # in the side that wrote it
    document: Document
    number: int  # from 0

    @property
    def text(self) -> bytes:
        return self.document.lines[self.number]

    def kind_at(self, column: int) -> str:
        """The kind of span that the column is in, such as `comment`. Empty in code."""
        offset = self.document.starts[self.number] + column
        return next((span.kind for span in self.document.spans_in(offset, offset + 1)), "")

    def is_prose_at(self, column: int) -> bool:
        if is_prose(self.path) or self.document.language.prose or self.kind_at(column) == "comment":
            return True
        if "." not in basename(self.path) and not (
            _TOOL_FILE.search(self.path) or self.document.text[:2] == b"#!"
        ):
            return True
        return _COMMENT.search(self.text[:column]) is not None  # as in a script within YAML

    def keys_at(self, column: int) -> str:
        """The keys that lead to the column in a data file, such as `jobs/deploy/needs`."""
        return "/".join(self.document.place_at(self.document.starts[self.number] + column))


class Removal(NamedTuple):
    noun: str
    key: tuple[str | bytes, ...]  # the same for all that went at once
    verb: str
    proof: str
    commits: tuple[Commit, ...]


class BrokenReference(NamedTuple):
    name: bytes
    removal: Removal
    is_sure: bool


def added_lines(side: SideChanges) -> Iterator[tuple[str, list[bytes]]]:
    """Each file's lines, without indentation, that the side has more often than the base.

    Files that record the past, or that a tool or another project wrote, are left out.
    """
    for path in sorted(side.changed & side.tree.keys()):
        is_foreign = is_lock_file(path) or is_vendored(path) or GENERATED_NAME.search(path)
        old, new = side.base.get(side.origin_of(path) or ""), side.tree[path]
        if old != new and not (is_foreign or is_changelog(path) or _RECORDS.search(path)):
            before, after = side.documents.differing_lines(old, new)
            yield path, [line for line in after - before if len(line) <= _LONGEST]


def in_result(merge: MergeResult, side: Side, file: MergedFile, texts: Collection[bytes]) -> Iterator[Line]:
    """Where the result has these lines of the side, and the other side does not."""
    if merge.is_open(file) or not (document := merge.document(merge.result, file.result_path or "")):
        return
    other = merge.inputs.documents.text(file.entries[side.other] or file.entries.base) or b""
    for hunk in diff_texts(other, document.text):
        for number in hunk.new:
            if document.lines[number].strip() in texts and not merge.is_assumed(file.path, number):
                yield Line(file.path, file.paths[side] or file.path, document, number)
