"""How code was reworded as it moved, and the same rewording made to other lines.

From `charge(user)` and `mail(user)` to `charge(buyer)` and `mail(buyer)`, the rewording is `user` to `buyer`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recuse.merging.align import NAME, Substitution
from recuse.merging.rewrites import is_of_value
from recuse.syntax.diff import diff
from recuse.syntax.document import Document
from recuse.syntax.tokens import MARKS, tokens, words


class Replacement(NamedTuple):
    old: tuple[bytes, ...]  # tokens
    new: bytes  # source text


def rewording(old: Document, new: Document, pairs: Sequence[tuple[int, int]]) -> tuple[Replacement, ...]:
    """The replacements that were made wherever these lines had their old form, the longest first.

    One line proves a replacement only if it gives a parameter of the function that has the code now, in its body.
    """
    made = Counter(each for a, b in pairs for each in _replacements(old, a, new, b))
    function = new.innermost(range(pairs[-1][1], pairs[-1][1] + 1))
    parameters = words([new.lines[function.start].partition(b"(")[2]]) if function else set()
    if function and pairs[0][1] == function.start:
        parameters -= {each.new for each in _replacements(old, pairs[0][0], new, function.start)}
    proved = (
        each
        for each, count in made.items()
        if (count > 1 or each.new in parameters)
        and count == sum(len(_places(_texts(old, line), each.old)) for line, _ in pairs)
    )
    return tuple(sorted(proved, key=lambda each: (-len(each.old), each)))


def reworded(document: Document, lines: range, replacements: Sequence[Replacement]) -> Document:
    """The document with the replacements made in these lines. Every line keeps its number."""
    if not replacements:
        return document
    changed = [reworded_line(document, line, replacements) for line in lines]
    if changed == document.lines[lines.start : lines.stop]:
        return document
    text = b"".join([*document.lines[: lines.start], *changed, *document.lines[lines.stop :]])
    return Document(text, document.language)


def reworded_line(document: Document, line: int, replacements: Sequence[Replacement]) -> bytes:
    found, texts = tokens(document, line), _texts(document, line)
    starts = {at: each for each in reversed(replacements) for at in _places(texts, each.old)}
    pieces, offset = [], document.starts[line]
    for at, each in sorted(starts.items()):
        if found[at].start >= offset:
            pieces += [document.text[offset : found[at].start], each.new]
            offset = found[at + len(each.old) - 1].end
    return b"".join([*pieces, document.text[offset : document.starts[line + 1]]])


def _texts(document: Document, line: int) -> list[bytes]:
    return [token.text for token in tokens(document, line)]


def _places(texts: list[bytes], form: tuple[bytes, ...]) -> list[int]:
    """Where the form starts. A member of something else, or the keyword of an argument, is another name."""
    padded = [b"", *texts, b""]
    return [
        at
        for at in range(len(texts) - len(form) + 1)
        if tuple(texts[at : at + len(form)]) == form
        and padded[at] not in (b".", b"->", b"::")
        and not (padded[at] in (b"(", b",") and padded[at + len(form) + 1] == b"=")
    ]


def _replacements(old: Document, a: int, new: Document, b: int) -> Iterator[Replacement]:
    """What turns one line into the other. Each holds a name, by which it is found again. None changes a value."""
    before, after, found = _texts(old, a), _texts(new, b), tokens(new, b)
    for gone, added in diff(before, after):
        change = Substitution(tuple(before[gone.start : gone.stop]), tuple(after[added.start : added.stop]))
        if is_of_value(change) or any(text[:1] in MARKS for text in (*change.old, *change.new)):
            continue
        left = right = 0
        if not added or not any(map(NAME.match, change.old)):
            right = int(bool(gone) and any(map(NAME.match, before[gone.stop :][:1])))
            names = (
                n for n in range(1, min(gone.start, added.start) + 1) if NAME.match(before[gone.start - n])
            )
            left = 0 if right else next(names, 0)
            if not left and not right:
                continue
        text = new.text[found[added.start - left].start : found[added.stop + right - 1].end]
        yield Replacement(tuple(before[gone.start - left : gone.stop + right]), text)
