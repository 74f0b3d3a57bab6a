"""Ask the ledger about the edits that vanished in merges, and find what was decided about those that were lost."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache as cache_of
from functools import partial

import msgspec

from recuse.core import progress
from recuse.core.decisions import Decision
from recuse.core.failure import Failure
from recuse.core.findings import Finding
from recuse.core.object_cache import Table
from recuse.core.report import Outcome, Report
from recuse.core.trailers import from_trailers, unquoted
from recuse.git.history import LoggedCommit, signed_by_trusted_key
from recuse.git.notes import REF, notes_on
from recuse.git.repository import Repository
from recuse.runs.store import Store
from recuse.workflows.audit.flow import AuditOptions, audit_subjects
from recuse.workflows.audit.subjects import Subject
from recuse.workflows.common.parallel_merges import each_merge
from recuse.workflows.patches.fork_history import FileVersion, ForkCommit, ForkHistory
from recuse.workflows.patches.line_edits import DELETED, LineEdits
from recuse.workflows.patches.mended import Mending
from recuse.workflows.patches.ownership import Ending, Fate, Ownership


class Audited(msgspec.Struct):
    """The part of a merge's audit that concerns the fork's edits."""

    findings: list[Finding]
    decisions: list[Decision]
    superseded: set[str]  # files with an edit that upstream had made too, and then changed
    secret_files: list[str]


@dataclass(frozen=True)
class _Request:
    sides: list[str]
    paths: tuple[str, ...]


class Losses:
    """Gives each edit that vanished its fate, in `ownership.endings`."""

    def __init__(
        self, repo: Repository, history: ForkHistory, ownership: Ownership, edits: LineEdits, cache: Table
    ) -> None:
        self._repo, self._history, self._ownership, self._edits, self._cache = (
            repo,
            history,
            ownership,
            edits,
            cache,
        )
        self._quoting, self._in_file = cache_of(self._by_line), cache_of(self._of_file)
        self.audits: dict[str, Audited] = {}
        self.failed: list[Failure] = []
        self.findings: dict[tuple[str, str], list[Finding]] = defaultdict(list)  # by patch and merge

    def judge(self, tip: str, trust_waivers: bool) -> None:
        vanished = dict.fromkeys(self._ownership.vanishings)
        paths: dict[str, set[str]] = defaultdict(set)
        for _, _, ending in vanished:
            paths[ending.version.commit] |= {ending.version.path, ending.version.origin}
        self._audit(paths, trust_waivers)
        progress.step("Looking for what was put back")
        mending = Mending(self._repo, tip, self._ownership, self._edits.documents, self._cache)
        mending.prepare(edit for _, edit, ending in vanished if self._findings(ending.version, edit))
        for owner, edit, ending in sorted(vanished, key=lambda each: each[2].version.path):
            if (version := ending.version).commit in self.audits:
                found = self._findings(version, edit)
                fates = [mending.fate(version, edit, it) for it in found]
                standing = [it for it, fate in zip(found, fates, strict=True) if fate is Fate.LOST]
                fate = Fate.LOST if standing else next(iter(fates), None) or self._without_loss(edit, ending)
                endings, key = self._ownership.endings[owner], (version.path, edit)
                if standing or endings.get(key) == ending:
                    endings[key] = ending._replace(fate=fate)
                if standing:
                    known = self.findings[owner, version.commit]
                    known += [it for it in standing if not any(it is other for other in known)]

    def _findings(self, version: FileVersion, edit: bytes) -> list[Finding]:
        """The findings that tell of this edit. Those in its own file are best, but the code may have moved."""
        if version.commit not in self.audits:
            return []
        own, is_deletion = self._in_file(version), edit == DELETED
        if edit.startswith(b"!"):
            return (
                own
                or [
                    it
                    for it in self.audits[version.commit].findings
                    if is_deletion and it.rule == "resurrected"
                ]
            )[:1]
        anywhere = self._quoting(version.commit).get(edit[1:], [])
        here = [it for it in anywhere if it.file in (version.path, version.origin)]
        return here or anywhere[:1] or [each for each in own if not each.lines][:1]

    def _of_file(self, version: FileVersion) -> list[Finding]:
        return [
            it for it in self.audits[version.commit].findings if it.file in (version.path, version.origin)
        ]

    def _by_line(self, commit: str) -> dict[bytes, list[Finding]]:
        found = defaultdict(list)
        for finding in self.audits[commit].findings:
            for line in set(map(bytes.strip, finding.lines)):
                found[line].append(finding)
        return found

    def _without_loss(self, edit: bytes, ending: Ending) -> Fate:
        """The fate of an edit that the ledger accounts for. Unless the fork has it in some form, upstream has."""
        version = ending.version
        if ending.has_successor:
            return Fate.REPLACED
        if not self.audits[version.commit].superseded.isdisjoint((version.path, version.origin)):
            return Fate.UPSTREAMED
        if edit.startswith(b"!"):
            return Fate.REPLACED if version.differs else Fate.UPSTREAMED
        key = "has", version.pair.base, edit
        if (is_upstreams := self._cache.find(key, bool)) is None:
            has_line = edit[1:] in self._edits.documents.line_counts(version.pair.base)
            self._cache.put(key, is_upstreams := has_line != edit.startswith(b"-"))
        return Fate.UPSTREAMED if is_upstreams else Fate.REPLACED

    def _audit(self, paths: Mapping[str, set[str]], trust_waivers: bool) -> None:
        commits, requests, keys = self._history.commits, {}, {}
        notes = notes_on(self._repo, paths)
        for oid in (oid for oid in commits if oid in paths):
            request = _Request(_sides(commits[oid]), tuple(sorted(paths[oid])))
            keys[oid] = "audit", oid, request, self._record(commits[oid], notes.get(oid, ""), trust_waivers)
            if known := self._cache.find(keys[oid], Audited):
                self.audits[oid] = known
            else:
                requests[oid] = request
        merges = [commits[oid].logged for oid in requests]
        work = partial(_audit_files, requests, trust_waivers)
        for merge, report in zip(merges, each_merge("audit", work, self._repo, merges), strict=True):
            superseded = {row.file for row in report.ledger if row.outcome is Outcome.SUPERSEDED}
            self.audits[merge.oid] = Audited(
                report.findings, report.decisions, superseded, report.secret_files
            )
            self.failed += report.failed
            if not report.failed and all(each.is_loss for each in report.findings):
                self._cache.put(keys[merge.oid], self.audits[merge.oid])

    def _record(self, commit: ForkCommit, note: str, trust_waivers: bool) -> object:
        """All that can change which decisions count for a commit."""
        repo, logged = self._repo, commit.logged
        runs = [(run.state.tree, run.report.decisions) for run in Store(repo).of_merge(*_sides(commit)[:2])]
        is_stated = any(from_trailers(unquoted(logged.message)))
        is_signed = is_stated and signed_by_trusted_key(repo, logged.oid)
        return runs, note and repo.find(REF), is_signed, trust_waivers and bool(is_stated or note)


def _sides(commit: ForkCommit) -> list[str]:
    return [*commit.logged.parents, *filter(None, [commit.squashed])]


def _audit_files(
    requests: Mapping[str, _Request], trust: bool, repo: Repository, commit: LoggedCommit
) -> Report:
    request = requests[commit.oid]
    report = audit_subjects(repo, [Subject(commit, request.sides)], AuditOptions(trust, only=request.paths))
    findings = [each for each in report.findings if each.is_loss or each.rule == "unchecked"]
    ids = {each.id for each in findings}
    decisions = [replace(it, discarded="") for it in report.decisions if not ids.isdisjoint(it.waives)]
    return replace(report, findings=findings, decisions=decisions)
