"""Decisions on commits that already exist. They are kept in notes, which only ever gain lines."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from recuse.core.decisions import Decision
from recuse.core.findings import fingerprint
from recuse.core.trailers import by_line, to_trailers, withdrawal
from recuse.git import notes
from recuse.git.repository import Repository
from recuse.git.writer.notes import append
from recuse.runs.files import write_whole
from recuse.runs.paths import Paths


def read(repo: Repository, commit: str) -> tuple[list[Decision], list[Decision]]:
    """The decisions in a commit's note: those made in this clone or under a trusted signature, and the others."""
    standing = _standing(repo, commit)
    foreign = {line for line in standing if not (Paths(repo).own_notes / fingerprint(commit, line)).exists()}
    claimed = foreign and foreign - notes.signed_lines(repo, commit)
    trusted = [decision for line, decision in standing.items() if line not in claimed]
    return trusted, [decision for line, decision in standing.items() if line in claimed]


def record(repo: Repository, decisions: Mapping[str, Sequence[Decision]]) -> None:
    """Note the decisions on each commit."""
    when = datetime.now(UTC).isoformat(timespec="milliseconds")  # so no line equals one that was withdrawn
    lines = {
        commit: to_trailers(replace(it, when=when, after_audit=True) for it in made)
        for commit, made in decisions.items()
    }
    for commit, added in lines.items():
        for line in added:
            write_whole(Paths(repo).own_notes / fingerprint(commit, line.encode(errors="replace")), b"")
    append(repo, lines)


def withdraw(repo: Repository, findings: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    """Take back what notes decide on these pairs of a commit and a finding. Returns those that had a decision."""
    lines, withdrawn = defaultdict(list), set()
    standing = {commit: _standing(repo, commit) for commit in {commit for commit, _ in findings}}
    for commit, id in findings:
        for line in (line for line, decision in standing[commit].items() if id in decision.waives):
            lines[commit].append(withdrawal(line, id))
            withdrawn.add((commit, id))
    if lines:
        append(repo, lines)
    return withdrawn


def _standing(repo: Repository, commit: str) -> dict[str, Decision]:
    """Each line of the note that still answers a finding, with its decision."""
    note = notes.notes_on(repo, {commit}).get(commit, "")
    return {line: decision for line, decision in by_line(note).items() if decision.waives}
