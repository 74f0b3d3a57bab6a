"""Both sides raise one schema version to one number, for different changes. Git takes that for one edit."""

import re
from collections.abc import Iterable, Iterator

from recuse.core.findings import Commit, Finding, Severity, fingerprint, quote
from recuse.core.memo import remembered
from recuse.core.sides import Side
from recuse.merging.inputs import MergeInputs
from recuse.merging.line_delta import line_delta, shared
from recuse.merging.result import MergedFile, MergeResult
from recuse.syntax.file_kinds import is_lock_file, is_prose

_STORED = re.compile(  # in the name of a version that is kept with data, or agreed on with a peer
    rb"(?i)schema|database|db|migration|user_|format|protocol|cache|stor(?:e|age)|catalog|index|data|wire|abi|state|serial"
)
_IN_PATH = re.compile(r"(?i)schema|database|migrat|(?:\b|_)db(?:\b|_)")
_SETTING = re.compile(  # a name, perhaps a type, and a whole number; or a number alone
    rb"""(?i)(?:(?P<name>\b\w*(?:version|revision|_ver\b|_rev\b)\w*)["']?(?::? *[a-z]\w*(?= *=))?"""
    rb"""(?: *(?::?=>?|[:(>]) *| +)["']?|^(?=\d+$))(?P<number>\d+)L?(?![\w.])"""
)
_NO_SETTING = re.compile(rb"^(?:# |//|/?\*|--)|\b(?:if|while|assert\w*)\b")
_LONGEST = 200  # bytes in a line that sets a version


def check(merge: MergeResult) -> Iterator[Finding]:
    for file in merge.files:
        base, ours, theirs = file.entries
        if base and ours and theirs and base not in (ours, theirs) and not is_lock_file(file.path):
            for old, new, number in _bumps(merge.inputs, file):
                yield from _finding(merge, file, old, new, number)


@remembered
def _bumps(inputs: MergeInputs, file: MergedFile) -> list[tuple[bytes, bytes, bytes]]:
    """The old line, the new line and the new number of each version that both sides raised alike."""
    if is_prose(file.path) and not _IN_PATH.search(file.path):
        return []
    ours, theirs = (line_delta(inputs.documents, file.entries.base, file.entries[side]) for side in Side)
    alike = shared(ours, theirs)
    removed = _settings(file.path, (line for line in alike if alike[line] < 0))
    own, others = (_settings(file.path, (line for line in it if it[line] > 0)) for it in (ours, theirs))
    return [
        (old, own[name][1], b"%d" % own[name][0])
        for name, (number, old) in removed.items()
        if name in own and name in others and number < own[name][0] == others[name][0]
    ]


def _settings(path: str, lines: Iterable[bytes]) -> dict[bytes, tuple[int, bytes]]:
    """By name, the number and the line of each such version. A plain `version` is one in a file about a schema."""
    found = {}
    for line in lines:
        if len(line) <= _LONGEST and (match := _SETTING.search(line)) and not _NO_SETTING.search(line):
            name = match["name"] or b""
            is_plain = name.lower() in (b"version", b"current_version") if name else "version" in path.lower()
            if _STORED.search(name) or (is_plain and _IN_PATH.search(path)):
                found[name] = int(match["number"]), line
    return found


def _finding(
    merge: MergeResult, file: MergedFile, old: bytes, new: bytes, number: bytes
) -> Iterator[Finding]:
    inputs = merge.inputs
    lines = inputs.documents.stripped_lines(file.result)
    commits = merge.blame(file, [old])
    if new not in lines or any(_is_on_both_sides(inputs, commit, new) for commit in commits):
        return
    # A step names the new number, or takes data of the one before it.
    step = re.compile(
        rb"(?i)(?:version|case|migrat|\bold).*(?:(?<![\w.])%b|(?:<=|==) ?%d)(?![\w.])"
        % (number, int(number) - 1)
    )
    steps = [len(step.findall(inputs.documents.text(entry) or b"")) for entry in (*file.entries, file.result)]
    is_sure = steps[3] > max(steps[1:3]) and min(steps[1:3]) > steps[0] + 1 and not merge.is_open(file)
    if is_sure or len({commit.subject for commit in commits}) != 1 or len(commits) == 1:
        yield Finding(
            id=fingerprint("version", file.path, new),
            rule="version",
            title=f"Both sides raised this version to {number.decode()}, for different changes.",
            severity=Severity.HIGH if is_sure else Severity.MEDIUM,
            file=file.path,
            line=lines.index(new) + 1,
            evidence=quote([old], "- ") + quote([new], "+ "),
            proof="Data that one side wrote at this version will pass for up to date, and lack the other side's "
            "change. Give one of the changes the next number.",
            commits=commits,
            lines=(new,),
        )


def _is_on_both_sides(inputs: MergeInputs, commit: Commit, bump: bytes) -> bool:
    """Whether the other side has all else that the commit adds, as after a cherry-pick."""
    other, documents = inputs[commit.side.other], inputs.documents
    has_lines = [
        documents.line_counts(other.tree.get(other.path_of(step.path) or step.path))[line] > 0
        for step in inputs[commit.side].history.steps_of(commit.oid)
        for line, count in line_delta(documents, step.old, step.new).items()
        if count > 0 and line != bump
    ]
    return bool(has_lines) and all(has_lines)
