"""Apply each side's rewrites to the other's new lines that git merged without a conflict."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from recuse.core.conflicts import Conflict, Patch, Resolution
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.memo import remembered
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.merging.token_changes import token_changes
from recuse.resolve.apply_moves import patches_for
from recuse.resolve.carried_rewrites import (
    Carried,
    FileCarrier,
    cause_of,
    onto,
    reason_for,
    rule_of,
    with_rewrites,
)
from recuse.resolve.formatting import tidied
from recuse.syntax.document import Document, shared
from recuse.syntax.languages import language_of
from recuse.syntax.restyle import restyled
from recuse.syntax.tokens import WORD, words


def sure_rewrites(
    merge: MergeResult, conflicts: Collection[Conflict], skipped: Collection[str]
) -> dict[str, tuple[Resolution, int]]:
    """By path, what makes the proved and the standing rewrites outside the open conflicts, and its first line."""
    inputs = merge.inputs
    files = [
        file
        for file in merge.files
        if (_is_merged(file) and language_of(file.path).scopes) or _has_standing(inputs, file)
    ]
    jobs = [
        (file, [it.marked for it in conflicts if it.path == file.path and it.region])
        for file in files
        if file.path not in skipped
    ]
    is_heavy = inputs.documents.are_heavy([file.result for file in files])
    found = inputs.each("Carrying rewrites", partial(_sure, inputs), jobs, is_heavy)
    return {file.path: it for (file, _), it in zip(jobs, found, strict=True) if it}


@remembered
def _sure(inputs: MergeInputs, job: tuple[MergedFile, list[bytes]]) -> tuple[Resolution, int] | None:
    file, marked = job
    if not (document := inputs.documents.document(file.path, file.result)):
        return None
    merged = _blanked(document, marked)
    if not (places := onto(merged, _sure_places(inputs, file, merged))):
        return None
    patches = (Patch(file.path, document.text, _rewritten(document, places).text),)
    made = Resolution(rule_of(places), reason_for(places), patches=patches, reliable=True)
    return made, min(it.line for it in places) + 1


def _rewritten(document: Document, places: list[Carried]) -> Document:
    """With the rewrites made, and in the style that it had."""
    return restyled(Document(with_rewrites(document, places), document.language), [document])


def _is_merged(file: MergedFile) -> bool:
    return all(file.entries) and not file.is_copied


def _has_standing(inputs: MergeInputs, file: MergedFile) -> bool:
    """Whether their side changed the file, and a standing rewrite holds for it."""
    is_changed = file.entries.theirs not in (None, file.entries.base)
    return is_changed and bool(inputs.rewrites[Side.OURS].standing(file.path))


def _blanked(document: Document, marked: Collection[bytes]) -> Document:
    """The text with spaces for these conflicts, so that all else keeps its offset."""
    text = document.text
    for piece in marked:
        text = text.replace(piece, b"\n".join(b" " * len(line) for line in piece.split(b"\n")))
    return shared(text, document.language) if marked else document


def _sure_places(inputs: MergeInputs, file: MergedFile, result: Document) -> Iterator[Carried]:
    carrier = FileCarrier(inputs, file.path, file.paths)
    for by in Side:
        yield from _renames(carrier, by, result)
    if carrier.versions.theirs:
        yield from carrier.standing(carrier.versions.theirs)


def _renames(carrier: FileCarrier, by: Side, result: Document) -> Iterator[Carried]:
    """The places of the side's renames of variables that the result declares under the new name."""
    base, other = carrier.versions.base, carrier.versions[by.other]
    if not base or not other:
        return
    names = words(
        line for n in carrier.unshared(by, other) if (line := other.lines[n]).strip() in result.copies
    )
    for rename, places in carrier.renames(by, names):
        declared = token_changes(base.text, result.text).successor(rename.variable.nodes[0].start_byte)
        if (
            declared is not None
            and (word := WORD.match(result.text, declared))
            and word[0] == rename.rewrite.new
        ):
            yield from (it for it in places if it.side)


def resolution(path: str, document: Document, places: list[Carried]) -> Resolution:
    """The patches that make the rewrites at these places of the document."""
    lines = tidied(path, _rewritten(document, places), document).lines
    patches = patches_for(path, document, range(len(document.lines)), lines)
    return Resolution(rule_of(places), reason_for(places), patches=patches)


def mending_places(
    inputs: MergeInputs,
    file: MergedFile,
    result: Document,
    lines: Collection[bytes],
    names: Collection[bytes],
) -> list[Carried]:
    """The places on these lines of the result where a rewrite of either side concerns one of the names."""
    carrier, places = FileCarrier(inputs, file.path, file.paths), list[Carried]()
    for by in Side:
        if other := carrier.versions[by.other]:
            places += [*_renames(carrier, by, result), *carrier.conventions(by, other, lines, names)]
    wanted = (
        it for it in places if it.document.lines[it.line] in lines and words([it.rewrite.old]) & {*names}
    )
    return onto(result, wanted)


def unfollowed_conventions(
    merge: MergeResult, findings: Iterable[Finding]
) -> list[tuple[Finding, Resolution]]:
    """Advice, with its fix, where new code has an old form that still works. A file with a broken use has none yet."""
    inputs, broken = merge.inputs, {it.file for it in findings if it.rule == "interface" and it.blocks}
    suspect = {
        change.new_path
        for by in Side
        if (lost := inputs.conventions[by].widely_lost)
        for change in inputs[by.other].line_changes
        if not lost.isdisjoint(change.added_words)
    }
    files = [
        file
        for file in merge.files
        if (_is_merged(file) or file.path in suspect or _has_standing(inputs, file))
        and not merge.is_open(file)
        and file.path not in broken
    ]
    is_heavy = inputs.documents.are_heavy([file.result for file in files if _is_merged(file)])
    found = inputs.each("Looking for conventions", partial(_advice, inputs), files, is_heavy)
    return [pair for pairs in found for pair in pairs]


@remembered
def _advice(inputs: MergeInputs, file: MergedFile) -> list[tuple[Finding, Resolution]]:
    result = inputs.documents.document(file.path, file.result)
    if not result or not result.language.scopes:
        return []
    carrier, advice = FileCarrier(inputs, file.path, file.paths), []
    base = carrier.versions.base
    new = {line for line in result.lines if not base or line.strip() not in base.copies}
    for by in Side:
        other, groups = carrier.versions[by.other], defaultdict(list)
        unmade = carrier.standing(other, is_asked=True) if other and by is Side.OURS else ()
        for place in onto(result, [*unmade, *carrier.conventions(by, other, new)]) if other else ():
            groups[place.rewrite].append(place)
        for places in groups.values():
            fix = replace(resolution(file.path, result, places), drops_edit=False)
            advice.append((_finding(file.path, result, places), fix))
    return advice


def _finding(path: str, result: Document, places: list[Carried]) -> Finding:
    by, rewrite, numbers = places[0].by, places[0].rewrite, sorted({it.line for it in places})
    lines = tuple(result.lines[n] for n in numbers)
    return Finding(
        id=fingerprint("convention", path, *rewrite, *map(bytes.strip, lines)),
        cause=cause_of(places),
        rule="convention",
        title=f"{by.whose.capitalize()} side changed {rewrite}, and {by.other.whose} new code has the old form.",
        severity=Severity.MEDIUM,
        file=path,
        line=numbers[0] + 1,
        entity=result.entity_name(numbers[0]),
        evidence=quote(lines),
        proof="No check finds the old form broken.",
        side=by.other,
        lines=lines,
    )
