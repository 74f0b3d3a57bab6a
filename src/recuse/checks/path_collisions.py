"""Two paths that a tool or a file system takes for one, where no parent has both."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from posixpath import dirname

from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.sides import Side
from recuse.merging.result import MergeResult


def _without(ending: str) -> Callable[[str], str | None]:
    pattern = re.compile(f"(?:{ending})$")
    return lambda path: path[: match.start()] if (match := pattern.search(path)) else None


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower()


_IMPORTED = "An import finds only one of them."

ALIASES: tuple[tuple[Callable[[str], str | None], str], ...] = (
    (_without(r"\.[jt]sx?"), _IMPORTED),
    (_without(r"(?:/index)?\.[jt]sx?"), _IMPORTED),
    (_without(r"(?:/__init__)?\.py"), _IMPORTED),
    (_without(r"(?:/__init__)?\.pyi"), _IMPORTED),
    (_without(r"(?:/mod)?\.rs"), "Rust refuses a module that has two files."),
    (_without(r"\.ya?ml"), "A tool reads only one of them, or runs both."),
    (_folded, "They are one path on macOS and Windows."),
)
"""The name that a path goes by, and what follows when two go by one."""


def check(merge: MergeResult) -> Iterator[Finding]:
    arrivals = [merge.arrivals[side] for side in Side]
    if not all(arrivals):
        return
    reported = set()
    for alias, proof in ALIASES:
        contested = set.intersection(*({alias(path) for path in paths} for paths in arrivals)) - {None}
        for pair in _pairs(merge.result if contested else (), alias):
            if alias(pair[0]) in contested and pair not in reported and not _is_old(merge, pair, alias):
                reported.add(pair)
                yield finding(merge, pair, f"{pair[0]} and {pair[1]} go by one name.", proof)
    yield from _folders(merge, reported)


def _pairs(paths: Iterable[str], alias: Callable[[str], str | None]) -> list[tuple[str, str]]:
    groups = defaultdict(list)
    for path in paths:
        if name := alias(path):
            groups[name].append(path)
    return sorted(pair for group in groups.values() for pair in combinations(sorted(group), 2))


def _is_old(merge: MergeResult, pair: tuple[str, str], alias: Callable[[str], str | None]) -> bool:
    """Whether a parent has the clash too, perhaps in a directory that the other has moved."""
    for side in Side:
        first, second = (merge.path_in(side, path) for path in pair)
        if first and second and alias(first) and alias(first) == alias(second):
            return True
    return False


def _folders(merge: MergeResult, reported: set[tuple[str, str]]) -> Iterator[Finding]:
    """Directories that differ only in case from each other, or from a file."""
    ours, theirs = ({_folded(path) for path in _with_folders(merge.arrivals[side])} for side in Side)
    if ours.isdisjoint(theirs):
        return
    members = _with_folders(merge.result)
    for pair in _pairs(members, _folded):
        is_topmost = dirname(pair[0]) == dirname(pair[1])
        if pair in reported or not is_topmost or _folded(pair[0]) not in ours & theirs:
            continue
        if not any(_with_folders(merge.inputs[side].tree).keys() >= set(pair) for side in Side):
            title = f"{pair[0]} and {pair[1]} differ only in letter case."
            yield finding(merge, [members[path] for path in pair], title, ALIASES[-1][1])


def _with_folders(paths: Iterable[str]) -> dict[str, str]:
    """Each file and each directory, with the first file in it."""
    members: dict[str, str] = {}
    for path in sorted(paths):
        member = path
        while member and member not in members:
            members[member] = path
            member = member.rpartition("/")[0]
    return members


def finding(
    merge: MergeResult, paths: Iterable[str], title: str, proof: str, severity: Severity = Severity.HIGH
) -> Finding:
    """A finding about paths that clash, shown on one that is new to our side."""
    paths = sorted(paths)
    return Finding(
        id=fingerprint("shadow", *paths),
        rule="shadow",
        title=title,
        severity=severity,
        file=min(paths, key=lambda path: path in merge.inputs.ours.tree),
        evidence="".join(f"{path}\n" for path in paths),
        proof=proof,
        commits=tuple(
            commit
            for side in Side
            for commit in merge.inputs[side].blame(merge.path_in(side, path) for path in paths)
        ),
    )
