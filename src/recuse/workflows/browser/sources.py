"""The files that a report's findings point into, for a page that is passed on."""

from collections.abc import Callable
from functools import cache, lru_cache

from recuse.checks.library import Library
from recuse.checks.settings import committed
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding
from recuse.core.report import Report
from recuse.court.privacy import is_secret
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.runs.jobs import Jobs


def sources(repo: Repository, report: Report) -> Callable[[Finding], bytes | None]:
    """None for a file that is secret, and for one that git no longer has."""
    library = Library(repo)
    settings = cache(lambda: committed(repo, repo.find("HEAD") or repo.empty_tree))
    snapshot = cache(lambda: report.run and Jobs(repo).get(report.run, object).code)
    tree_of = lru_cache(1)(lambda name: Tree.load(repo, name or snapshot() or repo.empty_tree))

    def source(finding: Finding) -> bytes | None:
        try:
            text = library.text(tree_of(finding.merge or report.tree).get(finding.file))
            return None if text is None or is_secret(finding.file, settings(), [text]) else text
        except RecuseError:  # the report matters more than the lines around its findings
            return None

    return source
