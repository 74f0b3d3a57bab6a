"""Compare the edits that the executor declares with what its text does."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from recuse.core.findings import quote
from recuse.core.sides import Side
from recuse.court.answers import DeclaredEdit, EditOutcome, Objection
from recuse.syntax.document import Document
from recuse.syntax.lines import tally, without_whitespace
from recuse.syntax.tokens import COMMENT, has_word, tokens

LineCode = Mapping[bytes, bytes]
"""For each line of a passage, without white space, its code without comments."""

_COMMENT_LINE = re.compile(rb"\s*(#\s|//|/\*|\*[\s/]|--\s|<!--)")  # in a language that is not parsed
_INVENTED = "This code comes from neither side, or repeats a line, and is in the `now` of no declared edit:"
_OR_DROP = "If it is left out, declare it as dropped."


def quoted(text: str) -> set[bytes]:
    return set(filter(None, map(without_whitespace, text.encode().split(b"\n"))))


def code_of(document: Document, lines: Iterable[int]) -> LineCode:
    def code(line: int) -> bytes:
        if not document.language.grammar and _COMMENT_LINE.match(document.lines[line]):
            return b""
        return b"".join(token.text for token in tokens(document, line) if not token.text.startswith(COMMENT))

    return {without_whitespace(document.lines[line]): code(line) for line in lines}


def undeclared(
    edits: Sequence[DeclaredEdit], side: Side | None, what: str, lines: Sequence[bytes]
) -> Iterator[Objection]:
    """Object to those lines that no edit of the side declares. With no side, either side's edit counts."""
    named = {line for edit in edits if side in (None, edit.side) for line in quoted(edit.was)}
    unnamed = tally(lines).keys() - named
    if left := [line for line in lines if without_whitespace(line) in unnamed]:
        yield Objection("lost", f"{what}, and no edit declares it:\n{quote(left, '  ')}")


def false_adaptations(
    edits: Sequence[DeclaredEdit], own: Mapping[Side, LineCode], old: LineCode, new: LineCode
) -> Iterator[Objection]:
    """Object to each adaptation that points neither to similar new code nor to its own code in a new place."""
    for number, edit in enumerate(edits, 1):
        was, now = quoted(edit.was), quoted(edit.now)
        if edit.fate is EditOutcome.DROPPED:
            continue
        if not now or not now <= new.keys():
            yield Objection("declaration", f"`now` of edit {number} must quote whole lines of your text.")
        elif not _is_new(was, now, old, new) and not _is_moved(was, now, own[edit.side], new):
            yield Objection("declaration", f"Edit {number} points to no new code. {_OR_DROP}")
        elif (words := _words(edit.was)) and words.isdisjoint(_words(edit.now)):
            yield Objection("declaration", f"`now` of edit {number} has no word of its `was`. {_OR_DROP}")


def _is_new(was: set[bytes], now: set[bytes], old: LineCode, new: LineCode) -> bool:
    """Whether `now` holds new text. Code does not live on as a comment, or between quotes."""
    if any(has_word(old.get(line, b"")) for line in was):
        return any(map(has_word, {new[line] for line in now - old.keys()}.difference(old.values())))
    return not now <= old.keys()


def _is_moved(was: set[bytes], now: set[bytes], own: LineCode, new: LineCode) -> bool:
    """Whether the side's own lines stand elsewhere unchanged. Bringing back lines that it deleted is no move."""
    return bool(was) and was <= now and all(own.get(line) == new[line] for line in was)


def _words(text: str) -> set[str]:
    """The words of the text, with names split, since an adaptation may follow a rename."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)}


def invented(edits: Sequence[DeclaredEdit], lines: Sequence[bytes], new: LineCode) -> Iterator[Objection]:
    """Object to those of the new lines that no edit declares. Comments need no declaration."""
    named = {line for edit in edits for line in quoted(edit.now)}
    keys = {key for key in map(without_whitespace, lines) if has_word(new[key])} - named
    if code := [line for line in lines if without_whitespace(line) in keys]:
        yield Objection("invented", f"{_INVENTED}\n{quote(code, '+ ')}")
