"""What a new text for some lines can do wrong in its file, whoever proposed it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from recuse.checks.duplicates import new_duplicates
from recuse.checks.syntax_errors import new_syntax_error
from recuse.core.sides import Versions
from recuse.syntax.control_flow import control_flow
from recuse.syntax.document import Document, QualifiedName
from recuse.syntax.language import grammar
from recuse.syntax.token_runs import TokenRun
from recuse.syntax.tokens import COMMENT, OPENERS, WORD, tokens

_AROUND = 1  # lines
# A compiler may end a line at these, or an editor reorder it, where the tools and the judge see a comment.
_UNSEEN = re.compile("\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x85\u2028-\u202e\u2066-\u2069]")


class Fault(NamedTuple):
    places: list[range]  # lines of the result
    what: str
    name: bytes = b""  # the one that is undefined


def faults_in(
    path: str,
    versions: Versions[Document | None],
    result: Document,
    written: Iterable[range],
    sound: Document | None = None,
) -> Iterator[Fault]:
    """The faults that neither parent has: in the whole text, and in and around the `written` lines.

    If only one parent parses, that one is `sound`. The other's error then excuses none.
    """
    if error := new_syntax_error(Versions(None, sound, sound) if sound else versions, result):
        yield Fault([range(error.line, error.line + 1)], f"a syntax error: {error.message}")
        return
    for duplicate in new_duplicates(path, versions, result):
        yield Fault(duplicate.places, f"the {duplicate.noun} {duplicate.name} twice")
    parents = [parent for parent in (versions.ours, versions.theirs) if parent]
    for span in written:
        lines = range(max(span.start - _AROUND, 0), min(span.stop + _AROUND, len(result.lines)))
        yield from _unseen_characters(parents, result, span)
        if not result.root or not result.language.program:
            continue
        yield from _unreachable(parents, result, lines)
        for slip, line in _slips(result, lines):
            if not any(_has_tokens(parent, slip) for parent in parents):
                yield Fault([range(line, line + 1)], f"a syntax error: `{b' '.join(slip).decode()}`")
        for line in lines:
            if _is_attached(result, line) and _has_left_its_owner(parents, result, line):
                text = result.lines[line].strip().decode(errors="replace")
                yield Fault([range(line, line + 1)], f"`{text}` apart from what it belongs to")


def _unseen_characters(parents: list[Document], result: Document, lines: range) -> Iterator[Fault]:
    def unseen(text: bytes) -> set[str]:
        return set(_UNSEEN.findall(text.decode(errors="replace")))

    found = unseen(b"".join(result.lines[lines.start : lines.stop]))
    if found and (found := found.difference(*(unseen(parent.text) for parent in parents))):
        names = ", ".join(f"U+{ord(char):04X}" for char in sorted(found))
        yield Fault([lines], f"control characters that neither side has: {names}")


def _unreachable(parents: list[Document], result: Document, lines: range) -> Iterator[Fault]:
    """For each jump, the first line that it keeps from running, if either is among these and no parent has them so."""

    def texts(document: Document, *numbers: int) -> tuple[str, ...]:
        return tuple(document.lines[n].strip().decode(errors="replace") for n in numbers)

    near = [pair for pair in sorted(control_flow(result).dead.items()) if any(n in lines for n in pair)]
    known = [{texts(it, *pair) for pair in control_flow(it).dead.items()} for it in parents if near]

    def is_old(*pair: int) -> bool:
        """A line that no parent has may be merged from one that was dead, or a jump, in each."""
        own = texts(result, *pair)
        kept = [at for at in (0, 1) if any(result.lines[pair[at]].strip() in it.copies for it in parents)]
        if len(kept) == 1:
            return all(any(it[kept[0]] == own[kept[0]] for it in dead) for dead in known)
        return any(own in dead for dead in known)

    first = {jump: line for line, jump in reversed(near) if not is_old(line, jump)}
    for jump, line in sorted(first.items()):
        what = "`{}`, which can never run because of `{}`".format(*texts(result, line, jump))
        yield Fault([range(line, line + 1), range(jump, jump + 1)], what)


def _slips(document: Document, lines: range) -> Iterator[tuple[tuple[bytes, ...], int]]:
    """Tokens that grammars let pass and compilers refuse: a comma after no item, and a modifier twice."""
    run, language = TokenRun(document, lines), grammar(document.language)
    for at, (first, second) in enumerate(pairwise(run.texts)):
        if second == b"," and (first == b"," or first in OPENERS):
            yield (first, second), run.line_of[at + 1]

    def is_keyword(text: bytes) -> bool:
        return bool(text.isalpha() and language.id_for_node_kind(text.decode(), False))

    for line, span in run.spans.items():
        for are_keywords, group in groupby(run.texts[span.start : span.stop], is_keyword):
            if are_keywords and len(set(keywords := tuple(group))) < len(keywords):
                yield keywords, line


def _has_tokens(document: Document, texts: tuple[bytes, ...]) -> bool:
    """As `[, b] = pair` and `long long` show, a slip may be none."""
    found = re.finditer(rb"\s*".join(map(re.escape, texts)), document.text)
    return any(document.may_be_code(*it.span()) for it in found)


def _is_attached(document: Document, line: int) -> bool:
    """Whether the line has nothing but a comment, a decorator or an attribute."""
    if document.lines[line].isspace():
        return False
    node, roles = document.node_at(document.first_offset(line)), document.language.roles
    while node and node.type not in roles.decorators and node.type not in roles.hints:
        node = node.parent
    rest = (it for it in tokens(document, line) if not it.text.startswith(COMMENT))
    return all(it.start < node.end_byte for it in rest) if node else document.is_comment(line)


def _owner(document: Document, line: int) -> QualifiedName | bytes:
    """The entity that an attached line belongs to, or else the text of the line below."""
    while line < len(document.lines) and _is_attached(document, line):
        line += 1
    if line == len(document.lines) or document.lines[line].isspace():
        return b""
    for token in tokens(document, line):
        for entity in document.named.get(document.place_at(token.start), ()):
            if all(_is_attached(document, n) for n in range(document.line_at(entity.start), line)):
                return entity.place
    return document.lines[line].strip()


@lru_cache(6)  # a line such as `@Override` may be in every region
def _owners(document: Document, text: bytes) -> set[QualifiedName | bytes]:
    """What each copy of an attached line belongs to."""
    return {_owner(document, line) for line in document.lines_with.get(text, ())}


def _has_left_its_owner(parents: list[Document], result: Document, line: int) -> bool:
    """Whether no parent has an attached line where it is now, and what it belonged to has lost it.

    A comment above a statement belongs to nothing.
    """
    text = result.lines[line].strip()
    former = set().union(*(_owners(it, text) for it in parents)) if WORD.search(text) else set()
    if not former or (now := _owner(result, line)) in former:
        return False
    is_of_entity = any(isinstance(it, tuple) for it in former)
    if is_of_entity and any(text in it.copies and now in it.places for it in parents):
        return True  # it went to a neighbour, and not to its owner under a new name
    return any(
        it in result.places
        if isinstance(it, tuple)
        else it and it in result.copies and not result.is_comment(line)
        for it in former - _owners(result, text)
    )
