"""References to a target, job, script or dependency that the other side removed or renamed."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from recuse.checks.references import dependencies, jobs, resources, tasks
from recuse.checks.references.kind import Kind, Mention
from recuse.checks.references.new_lines import BrokenReference, Line, Removal
from recuse.core.findings import quote
from recuse.core.lazy import lazy
from recuse.core.memo import remembered
from recuse.core.sides import Side
from recuse.core.tree_entry import Entry
from recuse.git.trees import Tree
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergeResult

KINDS = (*tasks.KINDS, *jobs.KINDS, *dependencies.KINDS, *resources.KINDS)

_HINTS = 3  # with more new names in a file, none is offered as the successor


def line_filter(inputs: MergeInputs, changer: Side) -> Callable[[bytes], object] | None:
    """A test of whether a line has a name that the side removed. None if it removed none."""
    names = {name for _, name, _ in _removed(inputs, changer)}
    return re.compile(b"|".join(map(re.escape, sorted(names)))).search if names else None


@remembered
def _removed(inputs: MergeInputs, changer: Side) -> list[tuple[int, bytes, str]]:
    """The index in `KINDS`, the name and the base's path of each definition that the side took from a file."""
    side = inputs[changer]
    return [
        (index, name, path)
        for path in sorted(side.changed & side.base.keys())
        for index, kind in enumerate(KINDS)
        if re.search(kind.files, path)
        for name in sorted(
            _defined(inputs, kind, path, side.base[path]).keys()
            - _defined(inputs, kind, path, side.tree.get(path))
        )
    ]


def _defined(inputs: MergeInputs, kind: Kind, path: str, entry: Entry | None) -> dict[bytes, bytes]:
    """Each name that this version of the file defines, with its line."""
    document = inputs.documents.document(path, entry)
    return (
        {name: document.lines[document.line_at(at)] for name, at in kind.defined(document)}
        if document
        else {}
    )


class Finder:
    """Finds the broken names in the lines of one side."""

    def __init__(self, merge: MergeResult, user: Side) -> None:
        self._merge, self._user, self._changer = merge, merge.inputs[user], merge.inputs[user.other]
        self._defined = cache(partial(_defined, merge.inputs))
        self._removal = cache(self._read_removal)

    @lazy
    def _homes(self) -> dict[tuple[Kind, bytes], set[str]]:
        """The files of the base that each name was taken from."""
        homes: dict[tuple[Kind, bytes], set[str]] = {}
        for index, name, path in _removed(self._merge.inputs, self._changer.side):
            homes.setdefault((KINDS[index], name), set()).add(path)
        return homes

    def broken(self, line: Line) -> Iterator[BrokenReference]:
        for kind, name in (each for each in self._homes if each[1] in line.text):
            for match in re.finditer(rb"(?<![\w-])%b(?![\w-])" % re.escape(name), line.text):
                mention = Mention(self._merge, self._user.tree, line.own_path, line, match.start(), name)
                if fault := self._fault(kind, mention):
                    yield fault

    def _fault(self, kind: Kind, mention: Mention) -> BrokenReference | None:
        line, name, result = mention.line, mention.name, self._merge.result
        if not (before := kind.scope(mention)):
            return None
        home = self._user.origin_of(self._provider(kind, name, mention.tree, before.files)) or ""
        after = home in self._homes[kind, name] and kind.scope(mention._replace(tree=result, path=line.path))
        if not after or self._provider(kind, name, result, after.files):
            return None
        if not any(path in self._merge.open for path in after.files):
            is_sure = after.is_sure and not line.is_prose_at(mention.column)
            return BrokenReference(name, self._removal(kind, name, home), is_sure)
        return None

    def _provider(self, kind: Kind, name: bytes, tree: Tree, files: list[str]) -> str:
        """The first of the files that defines the name."""
        return next((path for path in files if name in self._defined(kind, path, tree.get(path))), "")

    def _read_removal(self, kind: Kind, name: bytes, path: str) -> Removal:
        side, new_path = self._changer, self._changer.path_of(path) or path
        old, new = (
            self._defined(kind, path, side.base[path]),
            self._defined(kind, new_path, side.tree.get(new_path)),
        )
        added = [line for each, line in new.items() if each not in old]
        shown = quote([old[name].strip()], "- ") + quote(
            map(bytes.strip, added * (len(added) <= _HINTS)), "+ "
        )
        commits = side.last(
            [new_path, path],
            lambda step: (
                name in self._defined(kind, path, step.old)
                and name not in self._defined(kind, path, step.new)
            ),
        )
        verb = "removed or renamed" if added else "removed"
        return Removal(kind.noun, (path, name), verb, f"It was defined in {path}:\n{shown}".rstrip(), commits)
