"""One change in, findings out: the checks of a merge that need no second side, and those of added text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from recuse.checks import (
    FileCheck,
    TreeCheck,
    duplicates,
    guarded,
    migrations,
    package_duplicates,
    protected,
    syntax_errors,
    with_distinct_ids,
)
from recuse.checks.interfaces import single_change
from recuse.checks.not_checked import left_out_for
from recuse.core.config import Config
from recuse.core.credentials import masked
from recuse.core.findings import Finding, Severity
from recuse.core.lazy import lazy
from recuse.core.report import Observation, Unchecked
from recuse.core.sides import Versions
from recuse.git.repository import Repository
from recuse.git.trees import renames
from recuse.merging.fetching import fetch_for_checks
from recuse.merging.inputs import MergeInputs
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.comments_and_strings import is_binary
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_sample
from recuse.syntax.languages import TEXT, source_of
from recuse.workflows.review.checks import added_text

MANY_FILES = 100
"""From so many on, workers save more than is lost with the syntax trees that they keep to themselves."""

# By path: valid code that our parsers refuse. It is looked for in the line at fault, or with (?m) anywhere.
_DIALECTS = {
    r"\.pyi?$": rb"^\s*(?:type \w+.*=|(?:async )?(?:def|class) \w+\[)|\bf[\"'].*\{.*[\"'\\].*\}|\bt[\"']",
    r"\.(?:[jt]sx?|[cm][jt]s)$": rb"\w &+ \w[^;]*$|[<,] ?(?:in|out) [A-Z]|\b(?:export type \*|using \w+ =)",
    r"\.jsx?$": rb"(?m)^\W*@flow\b",
    r"(?:\.jsonc|(?:config|settings|launch|tasks|container|rc)(?:\.\w+)?\.json)$": rb"//|/\*|^\s*[\]}]",
    r"\.(?:ya?ml|toml|json|xml)$": rb"\{%|(?<!\$)\{\{|<%",
    r"\.(?:html?|vue)$": rb"",
    r"\.(?:[ch](?:pp|xx)?|cc|hh|cs)$": rb"(?m)\{\s*\n(?:.*\n){0,3}\s*#\s*el(?:se|if)\b",
}


class _OneChange(MergeResult):
    """A merge of a commit with itself, whose result is the next commit. So all that differs is the change's."""

    earlier = "The version before the change does not have"
    has_sides = False

    @lazy
    def files(self) -> list[MergedFile]:
        before, after = self.inputs.base, self.result
        moved = renames(before, after)
        files = []
        for path in sorted(after.differing(before) - set(moved.values())):
            old, new = path if path in before else None, path if path in after else moved.get(path)
            files.append(self._file(Versions(old, old, old), new))
        return files

    def versions(self, file: MergedFile) -> Versions[Document | None]:
        """The file's versions. A new file counts as empty before."""
        empty = Document(b"", self.inputs.documents.language(file.path, file.result))
        return super().versions(file) if file.paths.base else Versions(empty, empty, empty)


def as_merge(
    repo: Repository, before: str, after: str, config: Config, in_part: Iterable[str] = ()
) -> MergeResult:
    """A change in the form that the checks of a merge take. Of files `in_part`, only some lines are known."""
    inputs = MergeInputs(repo, Versions(before, before, before), config)
    result = inputs.base.relative(after)
    fetch_for_checks(inputs.base, [result])
    return _OneChange(inputs, result, set(in_part))


def inspect_change(merge: MergeResult) -> list[Observation]:
    inputs = merge.inputs
    entries = (entry for file in merge.files for entry in (file.entries.base, file.result))
    inputs.repo.blobs.preload(entry.oid for entry in entries if entry and entry.is_file)
    excess = {file: inputs.documents.excess(file.path, file.result) for file in merge.files}
    within = [file for file in merge.files if not excess[file]]
    checked = inputs.each("Checking", partial(_check, merge), within, len(within) >= MANY_FILES)
    found = chain(
        (Unchecked(f"by the tools, since {why}", file.path) for file, why in excess.items() if why),
        *checked,
        *(guarded(name, check, merge) for name, check in TREE_CHECKS.items()),
    )
    return [_for_review(item) for item in with_distinct_ids(found)]


def _check(merge: MergeResult, file: MergedFile) -> list[Observation]:
    return [item for name, check in FILE_CHECKS.items() for item in guarded(name, check, merge, file)]


def _structure(merge: MergeResult, file: MergedFile) -> Iterator[Observation]:
    """Check markers, syntax and duplicates. Markers cause the other two, so they are then the one finding."""
    content = merge.result.read(file.path)
    if not file.result or not file.result.is_file or file.result == file.entries.base:
        return
    yield from (markers := list(added_text.markers(merge, file)))
    if content is None:
        yield Unchecked("content is absent from this clone", file.path)
    elif merge.is_open(file):
        yield Unchecked("names and syntax, in files of which the diff shows only a part", file.path)
    elif not any(marker.blocks for marker in markers) and not is_binary(file.path, content):
        document = merge.document(merge.result, file.path)
        if source_of(file.path, content) and (
            reason := left_out_for(document.language if document else TEXT)
        ):
            yield Unchecked(reason, file.path)
        yield from syntax_errors.check(merge, file, partial(_is_trusted, file))
        for repeat in duplicates.check(merge, file):
            yield (
                replace(repeat, severity=Severity.MEDIUM)
                if not file.paths.base and is_sample(file.path)
                else repeat
            )


def _is_trusted(file: MergedFile, document: Document, number: int) -> bool:
    """Whether a syntax error is certain. New text may be of a dialect that the parser does not know."""
    line = b"".join(document.lines[number : number + 1])
    for paths, pattern in _DIALECTS.items():
        if re.search(paths, file.path) and re.search(pattern, document.text if b"(?m)" in pattern else line):
            return False
    # Nothing shows that a new file is meant to parse: data may be a template, and a test's input wrong.
    return bool(file.paths.base or (source_of(file.path) and not is_sample(file.path)))


def _protected(merge: MergeResult) -> Iterator[Observation]:
    """What a diff shows to be removed is removed, whatever else the file holds."""
    return protected.configured(replace(merge, open=()))


def _for_review(item: Observation) -> Observation:
    """The finding without a side, which a change lacks, and with any credential masked."""
    if not isinstance(item, Finding):
        return item
    title, evidence, proof = map(masked, (item.title, item.evidence, item.proof))
    return replace(item, title=title, evidence=evidence, proof=proof, lines=(), side=None)


FILE_CHECKS: dict[str, FileCheck] = {
    "syntax": _structure,
    "instruction": added_text.instructions,
    "secret": added_text.credentials,
}

TREE_CHECKS: dict[str, TreeCheck] = {
    "interface": single_change.check,
    "packages": package_duplicates.added,
    "protected paths": _protected,
    "migrations": migrations.added,
}
