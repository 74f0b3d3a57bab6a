"""The same definition, key or lockfile entry twice in one file, where no parent has it twice."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from recuse.checks.around_conflicts import around_conflicts
from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.report import Unchecked
from recuse.core.sides import Versions
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax import flat_entries
from recuse.syntax.definition_forms import Definition
from recuse.syntax.definitions import clashes, repeats
from recuse.syntax.diff import diff_texts
from recuse.syntax.document import Document

_SHOWN = 4  # lines of each definition


class Duplicate(NamedTuple):
    noun: str
    name: str
    places: list[range]  # the result's lines of each definition, from 0
    certain: bool
    definitions: list[Definition]


def new_duplicates(path: str, versions: Versions[Document | None], result: Document) -> list[Duplicate]:
    """What only the result has twice. The parents are parsed only if it has anything twice."""
    parents = [parent for parent in (versions.ours, versions.theirs) if parent]
    groups = _clashes(path, result, _unlike(parents, result)) if parents else []
    if not groups:
        return []
    names = {group[0].name for group in groups}
    base, ours, theirs, merged = (_surplus(path, document, names) for document in (*versions, result))
    room = ours | theirs | (ours + theirs - base)
    new = [group for group in groups if merged[group[0].name] > room[group[0].name]]
    return [
        Duplicate(
            group[-1].noun,
            group[0].name.decode(errors="replace"),
            [range(result.line_at(each.start), result.line_at(each.end - 1) + 1) for each in group],
            all(each.certain for each in group),
            group,
        )
        for group in sorted(new, key=lambda group: group[0].start)
    ]


def _clashes(path: str, document: Document, wanted: Callable[[Node], bool]) -> list[list[Definition]]:
    unparsed = chain(document.definitions, flat_entries.entries(path, document.text))
    return [*repeats(document, wanted), *clashes(unparsed)]


def _unlike(parents: list[Document], result: Document) -> Callable[[Node], bool]:
    """A test for the scopes that differ from every parent. No other can hold anything new."""
    changes = [[hunk.new for hunk in diff_texts(parent.text, result.text)] for parent in parents]

    def differs(node: Node) -> bool:
        first, last = node.start_point.row, node.end_point.row
        for spans in changes:
            at = bisect_left(spans, first, key=lambda span: span.stop)
            if at == len(spans) or spans[at].start > last:
                return False
        return True

    return differs


def _surplus(path: str, document: Document | None, names: set[bytes]) -> Counter[bytes]:
    """How often each name is defined again. Scopes are not told apart, as either side may rename one."""

    def mentions(node: Node) -> bool:
        assert document
        return any(document.text.count(name, *node.byte_range) > 1 for name in names)

    groups = _clashes(path, document, mentions) if document else []
    return Counter(group[0].name for group in groups for _ in group[1:])


def check(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    result = merge.document(merge.result, file.path)
    if result is None:
        return
    for noun, name, places, certain, definitions in new_duplicates(file.path, merge.versions(file), result):
        texts = [result.lines[place.start : place.stop] for place in places]
        lines = [line for text in texts for line in text]
        numbers = [number for place in places for number in place]
        if any(merge.is_assumed(file.path, number) for number in numbers):
            continue
        yield Finding(
            id=fingerprint("duplicate", file.path, name, *map(bytes.strip, lines)),
            rule="duplicate",
            title=f"The {noun} `{name}` is there {'twice' if len(places) == 2 else f'{len(places)} times'}.",
            severity=Severity.HIGH if certain else Severity.MEDIUM,
            file=file.path,
            line=places[-1].start + 1,
            entity=result.entity_name(places[-1].start),
            evidence="".join(
                quote([line], f"{merge.marked_line(file.path, number) + 1:>4}  ")
                for place, text in zip(places, texts, strict=True)
                for number, line in zip(place, text[:_SHOWN], strict=False)
            ),
            proof=f"{merge.earlier} this repeat. One of them overrides the other, or the file is refused.",
            commits=merge.blame(file, lines),
            lines=tuple(lines),
            names=(definitions[0].name,),
        )


def in_open_files(merge: MergeResult) -> list[Finding | Unchecked]:
    """The same check for the merged parts of the files that still have a conflict."""

    def check_all(answered: MergeResult, paths: Collection[str] | None) -> Iterator[Finding]:
        for file in answered.files:
            if file.path in (marked if paths is None else paths) and not answered.is_open(file):
                yield from check(answered, file)

    marked = {conflict.path for conflict in merge.conflicts if conflict.region}
    return around_conflicts(check_all, merge) if marked else []
