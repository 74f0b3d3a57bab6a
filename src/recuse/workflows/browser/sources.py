"""What a report that is passed on may hold of the files that its findings point into."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

from recuse.core.config import Config
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.court.privacy import is_secret
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging.committed_config import committed
from recuse.merging.documents import DocumentCache
from recuse.runs.store import Store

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


def sources(repo: Repository, report: Report) -> Callable[[Finding], bytes | None]:
    """A function that gives the text of a finding's file: None if it is secret, or git no longer has it."""
    documents = DocumentCache(repo)
    settings = cache(lambda: committed(repo, repo.find("HEAD") or repo.empty_tree))
    snapshot = cache(lambda: report.run and Store(repo).get(report.run, object).code)
    tree_of = lru_cache(1)(lambda name: Tree.load(repo, name or snapshot() or repo.empty_tree))

    def source(finding: Finding) -> bytes | None:
        try:
            text = documents.text(tree_of(finding.merge or report.tree).get(finding.file))
            return None if text is None or is_secret(finding.file, settings(), [text]) else text
        except RecuseError:  # the report matters more than the lines around its findings
            return None

    return source
