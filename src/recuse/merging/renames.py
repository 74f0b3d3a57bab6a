"""The names that a side changed, as far as its own diff proves it."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import takewhile
from operator import methodcaller
from posixpath import basename, splitext

from recuse.core.inverted_index import InvertedIndex
from recuse.core.lazy import lazy
from recuse.core.memo import Memo
from recuse.merging.side_changes import LineChanges, SideChanges
from recuse.syntax.document import Document
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import COMMENT, MARKS, WORD, has_word

_DEFINING_FIELDS = ("name", "left", "declarator", "pattern", "alias", "key")
_USES = re.compile(r"call|invocation|argument|access|binary|selector|scoped|qualified")


class Renames:
    """A name is renamed if it is gone from the file that defined it, and one new name is in its place."""

    def __init__(self, changes: SideChanges, memo: Memo) -> None:
        self._changes = changes
        self._memo = memo

    def apply(self, name: bytes) -> bytes:
        """The name's new spelling, or the name itself."""
        if name not in self.removed_from and name not in self._modules:
            return name
        return self._memo.get(("renamed", self._changes.side, name), lambda: self._find(name))

    def changes_only_the_name(self, name: bytes) -> bool:
        """Whether a renamed definition is otherwise as it was. `WAIT_S = 5` is not `WAIT_MS = 5000`."""
        new_name, changes = self.apply(name), self._changes
        for change in self.removed_from[name]:
            if change.old_path and change.new_path and self._in_file(change, name):
                old = changes.documents.document(change.old_path, changes.base[change.old_path])
                new = changes.documents.document(change.new_path, changes.tree[change.new_path])
                if old and new and _definition(old, name) != _definition(new, new_name):
                    return False
        return True

    def _find(self, name: bytes) -> bytes:
        found: set[bytes] = set()
        for change in () if name[:1].isdigit() else self.removed_from[name]:  # a number is a value
            found.update(filter(None, [self._in_file(change, name)]))
            if len(found) > 1:
                break
        found = found or self._modules.get(name, set())
        return min(found) if len(found) == 1 else name

    def _in_file(self, change: LineChanges, name: bytes) -> bytes | None:
        changes, spellings = self._changes, _spellings(change, name)
        if not spellings or not change.old_path or not change.new_path:
            return None
        old = changes.documents.document(change.old_path, changes.base[change.old_path])
        new = changes.documents.document(change.new_path, changes.tree[change.new_path])
        if not old or not new or (was := definition_line(old, name)) is None or _in_code(new, name):
            return None
        body, fresh, alike = _body(old, was), [], []
        for spelling, is_only_change in spellings.items():
            if not _in_code(old, spelling) and (now := definition_line(new, spelling)) is not None:
                is_alike = _are_alike(body, _body(new, now))
                fresh += [spelling] * (is_only_change or is_alike)
                alike += [spelling] * is_alike
                if len(alike) > 1 or (len(fresh) > 1 and not body):  # no later spelling can break the tie
                    return None
        found = fresh if len(fresh) == 1 else alike
        return found[0] if found else None

    @lazy
    def removed_from(self) -> InvertedIndex[LineChanges]:
        """The edited files in which each word is on a removed line and on no added one."""
        return InvertedIndex((it, it.removed_words - it.added_words) for it in self._changes.edits)

    @lazy
    def _modules(self) -> dict[bytes, set[bytes]]:
        """Renamed files, by the names under which code imports them."""
        stems = defaultdict(set)
        for paths in self._changes.renames.items():
            old, new = (splitext(basename(path))[0].encode(errors="surrogateescape") for path in paths)
            stems[old].add(new)
        return stems


def _spellings(change: LineChanges, name: bytes) -> dict[bytes, bool]:
    """The words that added lines have where removed ones had the name, and whether a line differs in that alone."""
    spellings: dict[bytes, bool] = {}
    pattern, added = _whole_word(name), sorted(change.added)
    for parts in [pattern.split(line) for line in change.removed if name in line]:
        head = parts[0]
        alike = takewhile(methodcaller("startswith", head), added[bisect_left(added, head) :])
        for line in alike if len(parts) > 1 else ():
            if word := WORD.match(line, len(head)):
                rest = line[word.end() :]
                if line == word[0].join(parts):
                    spellings[word[0]] = True
                elif head and parts[1][:1] == rest[:1] == b"(":
                    spellings.setdefault(word[0], False)
    return spellings


def _whole_word(name: bytes) -> re.Pattern[bytes]:
    """The name comes first, since a search can skip to a literal start."""
    return re.compile(rb"%b(?<![\w\x80-\xff]%b)(?![\w\x80-\xff])" % (re.escape(name), re.escape(name)))


def _in_code(document: Document, name: bytes) -> bool:
    """Whether the name is anywhere outside comments and strings."""
    return any(document.may_be_code(*match.span()) for match in _whole_word(name).finditer(document.text))


def _body(document: Document, line: int) -> set[bytes]:
    """What follows the first line of the entity that is defined there."""
    lines = document.innermost(range(line, line + 1)) or range(line, line)
    return {text.strip() for text in document.lines[line + 1 : lines.stop] if has_word(text)}


def _definition(document: Document, name: bytes) -> list[bytes]:
    """The code that defines the name, without the name and the layout."""
    line = definition_line(document, name) or 0
    named = (it for it in document.entities if it.place[-1].rpartition(".")[2].encode() == name)
    lines = next((it for it in map(document.lines_of, named) if line in it), range(line, line + 1))
    return [
        it
        for it in TokenRun(document, lines).texts
        if it.lstrip(MARKS) != name and not it.startswith(COMMENT)
    ]


def _are_alike(old: set[bytes], new: set[bytes]) -> bool:
    """Where the signature changed too, only the body shows that it is the same function."""
    return 2 * len(old & new) > max(len(old), len(new))


def definition_line(document: Document, name: bytes) -> int | None:
    """The first line that defines the name."""
    roles = document.language.roles
    for match in _whole_word(name).finditer(document.text):
        node = document.root and document.root.descendant_for_byte_range(*match.span())
        if not node or not node.is_named or not (parent := node.parent):
            continue
        if _USES.search(parent.type) or parent.type in roles.markup:
            continue
        defined = map(parent.child_by_field_name, _DEFINING_FIELDS)
        is_target = (
            parent.type in roles.targets
            and parent.parent
            and parent == parent.parent.child_by_field_name("left")
        )
        is_listed = parent.type.endswith("parameters") or parent.type in roles.declaring
        is_declared = is_listed or is_target or node in defined
        if is_declared and not document.spans_in(*match.span()):
            return document.line_at(match.start())
    return None
