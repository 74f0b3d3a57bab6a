"""Take the code of secret files out of a report that is passed on."""

from dataclasses import replace

from recuse.core.config import Config
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.core.secret_files import is_secret
from recuse.git.repository import Repository
from recuse.merging.committed_config import committed

_WITHHELD = "The file is secret, so its code is not shown here. `recuse status` at a terminal shows it."


def without_secret_code(repo: Repository | None, report: Report) -> Report:
    """For a log, a pull request or an agent: a finding in a secret file keeps its title and place."""
    if not report.findings and not report.decisions:
        return report
    try:
        config = committed(repo, repo.find("HEAD") or repo.empty_tree) if repo else Config()
    except RecuseError:  # the usual secret files are still known
        config = Config()

    def shown(finding: Finding) -> Finding:
        quoted = (text.encode(errors="replace") for text in (finding.evidence, finding.proof))
        if finding.rule == "secret" or not is_secret(finding.file, config, [*quoted, *finding.lines]):
            return finding  # the rule `secret` names only a kind of credential
        offer = finding.suggestion and replace(finding.suggestion, reason="It is not shown.", text="")
        return replace(finding, evidence="", contrast="", lines=(), suggestion=offer, proof=_WITHHELD)

    decisions = [
        replace(each, discarded="")
        if is_secret(each.file, config, [each.discarded.encode(errors="replace")])
        else each
        for each in report.decisions
    ]
    return replace(report, findings=list(map(shown, report.findings)), decisions=decisions)
