"""Tell a person where one side put the code that the other edited."""

from collections.abc import Iterator, Sequence
from posixpath import basename, splitext

from recuse.core.findings import Home
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.moves import COPY_LINES
from recuse.merging.reworded_moves import similarity
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.file_kinds import is_lock_file
from recuse.syntax.tokens import words

_EDITS = 12  # of one conflict that are looked for
_STRONG = 5  # equal lines that show a move with no other sign of it
_FILES = 8  # a name that was written in more tells nothing
_RELATED = 0.4  # the share of its words that code keeps when it is rewritten

Place = tuple[str, int]
"""A file of the side that moved the code, and a line in it."""


def new_homes(
    inputs: MergeInputs,
    side: Side,
    base_path: str,
    base: Document,
    edits: Sequence[range],
    left: Sequence[bytes],
) -> tuple[Home, ...]:
    """Where the side's edits to these lines of the base belong now. `left` is what took their place."""
    if is_lock_file(base_path):  # its entries all look alike
        return ()
    mover = inputs[side.other]
    homes: dict[tuple[str, str], Home] = {}
    places = [next(_places(inputs, side.other, base_path, base, edit, left), None) for edit in edits[:_EDITS]]
    for path, line in list(filter(None, places)) or _successor(inputs, side.other, base_path, base):
        document = inputs.documents.document(path, mover.tree[path])
        entity = document.entity_name(line) if document else ""
        homes.setdefault((path, entity), Home(side, path, line + 1, entity))
    return tuple(homes.values())


def _places(
    inputs: MergeInputs, mover: Side, base_path: str, base: Document, edit: range, left: Sequence[bytes]
) -> Iterator[Place]:
    """The surest first: the same lines, similar lines, and a function of the same name."""
    moves = inputs.moves[mover].around(base_path, edit)
    moves = [it for it in moves[:1] if all(other.strength < it.strength for other in moves[1:])]
    if not any(it.strength >= _STRONG for it in moves):
        similar = inputs.reworded_moves[mover].around(base_path, edit)
        moves = [similar.move] if similar else []
    for move in moves:
        target = inputs.documents.document(move.path, inputs[mover].tree[move.path])
        if target and sum(target.lines[line] not in left for line in move.target) >= COPY_LINES:
            offset = min(max(edit.start - move.source.start, 0), len(move.target) - 1)
            yield move.path, move.target[offset]
    yield from _namesake(inputs, mover, base_path, base, edit)


def _namesake(inputs: MergeInputs, mover: Side, base_path: str, base: Document, edit: range) -> list[Place]:
    """The function around the edit, if it has left its file and was written anew in another."""
    changes, place, lines = inputs[mover], base.place_of(edit.start), base.innermost(edit)
    if not (lines and inputs.reworded_moves[mover].has_left(base_path, place)):
        return []
    written = inputs.reworded_moves[mover].files_by_word[_name(place).encode()]
    paths = [path for path in written if path != changes.path_of(base_path)]
    old, found = words(base.lines[lines.start : lines.stop]), []
    for path in paths if len(paths) <= _FILES else ():
        document = inputs.documents.document(path, changes.tree[path])
        for entity in document.entities if document else ():
            if document and _name(entity.place) == _name(place):
                line = document.line_at(entity.start)
                is_related = similarity(old, words([document.text[entity.start : entity.end]])) >= _RELATED
                found += [(path, line)] if is_related and line in inputs.moves[mover].added(path)[0] else []
    return found if len(found) == 1 else []


def _name(place: QualifiedName) -> str:
    return place[-1].rpartition(".")[2]


def _successor(inputs: MergeInputs, mover: Side, base_path: str, base: Document) -> list[Place]:
    """For a deleted file, the one new file with its name and many of its words, as `menu.tsx` for `menu.jsx`."""
    changes, stem = inputs[mover], splitext(basename(base_path))[0]
    if changes.path_of(base_path):
        return []
    old = words([base.text])
    found = [
        (each.new_path, 0)
        for each in changes.line_changes
        if each.new_path and not each.old_path and splitext(basename(each.new_path))[0] == stem
        if similarity(old, each.added_words) >= _RELATED
    ]
    return found if len(found) == 1 else []
