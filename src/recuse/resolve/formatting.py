"""Put the answers for a text's regions in the style that both parents have."""

import re
from collections.abc import Callable
from dataclasses import replace

from recuse.checks.interfaces.unused_imports import newly_unused
from recuse.core.conflicts import Patch, Resolution
from recuse.core.sides import Side, Versions
from recuse.resolve.conflicted_text import ConflictedText
from recuse.syntax.diff import Hunk, diff_by_line
from recuse.syntax.document import Document, shared
from recuse.syntax.lines import without_whitespace
from recuse.syntax.restyle import follows, restyled
from recuse.syntax.styles import gofmt
from recuse.syntax.symbols.import_edits import without_import
from recuse.syntax.text_edits import TextEdit, edited

Chooser = Callable[[ConflictedText], list[Resolution | None]]

_PADDING = re.compile(rb"(?<=\S)  +(?=\S)")


def choose_in_style(
    text: ConflictedText, sources: Versions[bytes], choose: Chooser
) -> list[Resolution | None]:
    """What `choose` answers, in the parents' style.

    A formatter that aligns columns changes every line of a block when one is added. So a region without an answer
    is tried again with single spaces between its columns.
    """
    answers, language = choose(text), text.documents.ours.language
    if not language.styles:
        return answers
    parents = [shared(sources[side], language) for side in Side]
    if None in answers and (plain := _unaligned(text, answers)):
        again = [old or new for old, new in zip(answers, choose(plain), strict=True)]
        if again != answers and all(follows(each, gofmt.aligned) for each in parents):
            answers = again
    return _in_style(text, answers, parents) if any(answers) else answers


def tidied(path: str, document: Document, old: Document) -> Document:
    """An edited text without the imports that the edit left unused, and in the style that the old one had."""
    while unused := newly_unused(path, document, [old]):
        document = without_import(unused[0]).document
    return restyled(document, [old])


def _unaligned(text: ConflictedText, answers: list[Resolution | None]) -> ConflictedText | None:
    """The text without padding in the regions that have no answer. None if they have none."""

    def plain(document: Document, span: range) -> bytes:
        start, end = document.starts[span.start], document.starts[span.stop]
        runs = _PADDING.finditer(document.text, start, end)
        edits = [
            TextEdit(it.start() - start, it.end() - start, b" ")
            for it in runs
            if document.may_be_code(*it.span())
        ]
        return edited(document.text[start:end], edits)

    if gofmt.aligned not in text.documents.ours.language.styles:
        return None
    regions = iter(
        region.texts if answer else Versions(*map(plain, region.documents, region.spans))
        for region, answer in zip(text.regions, answers, strict=True)
    )
    parts = [part if isinstance(part, bytes) else next(regions) for part in text.parts]
    return ConflictedText(text.path, parts, text.sources) if parts != text.parts else None


def _in_style(
    text: ConflictedText, answers: list[Resolution | None], parents: list[Document]
) -> list[Resolution | None]:
    """The answers with their layout changed. Lines beside a region that must be aligned with it become a patch."""
    pairs = zip(answers, text.regions, strict=True)
    content, spans = text.filled([it.text if it else region.texts.ours for it, region in pairs])
    old = shared(content, text.documents.ours.language)
    new = restyled(old, parents)
    if new is old:
        return answers
    hunks, styled = diff_by_line(old.text, new.text), []
    taken = {line for span in spans for line in span}
    for answer, span in zip(answers, spans, strict=True):
        inside = [it for it in hunks if span.start <= it.old.start and it.old.stop <= span.stop]
        hunks = [it for it in hunks if it not in inside]
        if answer:
            lines = _changed(old, new, span, inside)
            is_same = _code(lines) == _code(
                old.lines[span.start : span.stop]
            )  # not if sorting took a line outside
            answer = replace(answer, text=b"".join(lines)) if is_same else answer
            for beside in _rest_of_paragraph(old, span, taken):
                taken.update(beside)
                answer = replace(
                    answer, patches=(*answer.patches, *_realigned(text, old, new, beside, hunks))
                )
        styled.append(answer)
    return styled


def _rest_of_paragraph(document: Document, span: range, taken: set[int]) -> tuple[range, range]:
    """The lines above and below the span, up to a blank one or one that is taken."""

    def is_free(line: int) -> bool:
        return 0 <= line < len(document.lines) and line not in taken and not document.lines[line].isspace()

    start, stop = span.start, span.stop
    while is_free(start - 1):
        start -= 1
    while is_free(stop):
        stop += 1
    return range(start, span.start), range(span.stop, stop)


def _realigned(
    text: ConflictedText, old: Document, new: Document, lines: range, hunks: list[Hunk]
) -> list[Patch]:
    """A patch for the spaces in these lines, if any change and it fits in one place whatever the answers are."""
    spaces = [
        hunk
        for hunk in hunks
        if len(hunk.old) == len(hunk.new) == 1
        and hunk.old.start in lines
        and _code([old.lines[hunk.old.start]]) == _code([new.lines[hunk.new.start]])
    ]
    if not spaces:
        return []
    for span in (range(spaces[0].old.start, spaces[-1].old.stop), lines):
        before = b"".join(old.lines[span.start : span.stop])
        if all(each.text.count(before) == 1 for each in (old, *text.documents)):
            return [Patch(text.path, before, b"".join(_changed(old, new, span, spaces)))]
    return []


def _changed(old: Document, new: Document, span: range, hunks: list[Hunk]) -> list[bytes]:
    """The old lines of the span, after these hunks in it."""
    lines = old.lines[span.start : span.stop]
    for gone, written in reversed(hunks):
        lines[gone.start - span.start : gone.stop - span.start] = new.lines[written.start : written.stop]
    return lines


def _code(lines: list[bytes]) -> list[bytes]:
    return sorted(filter(None, map(without_whitespace, lines)))
