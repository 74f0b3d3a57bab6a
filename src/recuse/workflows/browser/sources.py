"""The files that the findings of a report point into, for a page that shows them."""

from collections.abc import Callable
from functools import cache, lru_cache

from recuse.core.errors import RecuseError
from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.core.secret_files import is_secret
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.merging.committed_config import committed
from recuse.merging.documents import DocumentCache
from recuse.runs.store import Store


def sources(repo: Repository, report: Report) -> Callable[[Finding], bytes | None]:
    """A function that gives the text of a finding's file: None if it is secret, or git no longer has it."""
    documents = DocumentCache(repo)
    settings = cache(lambda: committed(repo, repo.find("HEAD") or repo.empty_tree))
    snapshot = cache(lambda: report.run and Store(repo).get(report.run, object).code)
    tree_of = lru_cache(1)(lambda name: Tree.load(repo, name or snapshot() or repo.empty_tree))

    def source(finding: Finding) -> bytes | None:
        if finding.file in report.secret_files:
            return None
        try:
            text = documents.text(tree_of(finding.merge or report.tree).get(finding.file))
            return None if text is None or is_secret(finding.file, settings(), [text]) else text
        except RecuseError:  # the report matters more than the lines around its findings
            return None

    return source
