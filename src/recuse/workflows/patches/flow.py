"""List a fork's patches."""

from dataclasses import replace

from recuse.core.errors import BadInput
from recuse.core.findings import Status
from recuse.core.report import Kind, Report
from recuse.git.history import require_whole
from recuse.git.repository import Repository
from recuse.merging.committed_config import committed
from recuse.workflows.audit import accepting
from recuse.workflows.common.upstream_name import upstream_name
from recuse.workflows.patches.fork_history import ForkHistory
from recuse.workflows.patches.line_edits import LineEdits
from recuse.workflows.patches.listing import day_of, listed
from recuse.workflows.patches.losses import Losses
from recuse.workflows.patches.ownership import Ownership
from recuse.workflows.patches.today import Today


def patches(
    repo: Repository, name: str | None, ours: str = "HEAD", check: bool = False, trust_waivers: bool = False
) -> Report:
    """The patches, and the fork's drift over time. With `check`, each loss that nobody accepted is a finding."""
    name = upstream_name(repo, name, "patches")
    upstream, tip = repo.resolve(name), repo.resolve(ours)
    require_whole(repo, f"of {ours}", tip, f"^{upstream}")
    require_whole(repo, f"of {name}", upstream, f"^{tip}")
    config, cache, edits = committed(repo, tip), repo.blobs.cache["patches"], LineEdits(repo)
    history = ForkHistory(repo, tip, upstream, cache)
    if not history.base:
        raise BadInput(f"{name} and {ours} have unrelated histories.", "Check the branch.")
    versions = [version for commit in history.commits.values() for version in commit.versions]
    ownership = Ownership(history, edits.changes(versions, cache))
    losses = Losses(repo, history, ownership, edits, cache)
    losses.judge(tip, trust_waivers)
    today = Today(repo, history, upstream, edits, config)
    branch = repo.ref_named(ours).split("/", 2)[-1] or tip[:7]
    report = Report(title=f"Patches of {branch} against {name}", kind=Kind.PATCHES, failed=losses.failed)
    report.patches += listed(history, ownership, today.holdings(ownership), losses)
    drift = [
        {"commit": oid, "date": day_of(history.commits[oid]), "files": len(files)}
        | {"lines": sum(map(ownership.sizes.__getitem__, files.values()))}
        for oid, files in history.samples.items()
    ]
    report.stats = {"base": history.base, "behind": len(today.unmerged.commits), "drift": drift}
    return _checked(repo, report, losses) if check else report


def _checked(repo: Repository, report: Report, losses: Losses) -> Report:
    """The report with the findings on what was dropped. They are stored as an audit, for `recuse decide`."""
    findings = {(each.merge, each.id): each for found in losses.findings.values() for each in found}
    report.findings, report.is_checked = list(findings.values()), True
    report.secret_files = sorted(
        {path for audited in losses.audits.values() for path in audited.secret_files}
    )
    for merge, audited in losses.audits.items():
        report.decisions += (
            it for it in audited.decisions if any((merge, id) in findings for id in it.waives)
        )
    if any(each.status is Status.CLAIMED for each in report.findings):
        report.notes.append("Some decisions are only claimed. They count with --trust-waivers, or if signed.")
    audit = replace(report, kind=None, patches=[], stats={"merges": len({merge for merge, _ in findings})})
    return replace(report, next_steps=accepting.keep(repo, audit).next_steps)
