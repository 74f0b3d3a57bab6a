"""A file that lists migrations, whose numbers rise on each side and no longer do in the result."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.file_kinds import is_prose

_JOURNAL = re.compile(r"(?:^|/)(?:_journal\.json|atlas\.sum)$")  # of Drizzle and Atlas
_LIST = re.compile(
    r"(?i)(?:migrations?|db\.changelog[\w.-]*|changelog-master)(?:/(?:index|mod|__init__))?\.\w+$"
)
_NUMBERED = re.compile(rb"(\D{0,80})(\d{1,20})")
_SHORTEST = 3  # numbers that rise on each side of any other list, before that is taken for intended


def check(merge: MergeResult, file: MergedFile) -> Iterator[Finding]:
    is_journal = bool(_JOURNAL.search(file.path))
    if not is_journal and (is_prose(file.path) or not _LIST.search(file.path)):
        return
    documents = merge.inputs.documents
    lines = documents.stripped_lines(file.result)
    parents = [_series(documents.stripped_lines(file.entries[side])) for side in Side]
    for start, series in _series(lines).items():
        own = [parent[start] for parent in parents]
        is_meant = start in (b'"idx": ', b'"when": ', b"") if is_journal else min(map(len, own)) >= _SHORTEST
        if is_meant and not any(map(_first_fall, own)) and (fall := _first_fall(series)):
            shown = tuple(lines[at] for at in fall)
            yield Finding(
                id=fingerprint("shadow", file.path, *shown),
                cause=fingerprint("journal", file.path),
                rule="shadow",
                title="The migrations in this list are out of order, or two have one number.",
                severity=Severity.HIGH if is_journal else Severity.MEDIUM,
                file=file.path,
                line=fall[1] + 1,
                evidence=quote(shown),
                proof="On each side the numbers rise. A database that has run the first may skip the second.",
                commits=merge.blame(file, shown),
                lines=shown,
            )


def _series(lines: list[bytes]) -> dict[bytes, list[tuple[int, int]]]:
    """The first number of each line, with the line's index, by the text that comes before it."""
    series = defaultdict(list)
    for at, line in enumerate(lines):
        if match := _NUMBERED.match(line):
            series[match[1]].append((int(match[2]), at))
    return series


def _first_fall(series: list[tuple[int, int]]) -> tuple[int, int] | None:
    """The lines of the first two numbers of which the second is not the higher."""
    return next(((first[1], second[1]) for first, second in pairwise(series) if first[0] >= second[0]), None)
