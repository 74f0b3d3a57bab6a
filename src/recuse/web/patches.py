"""What the page may ask about the fork's patches."""

from threading import Lock

from recuse.git.repository import Repository
from recuse.report.patch_list import as_page
from recuse.report.view import plain
from recuse.runs import activity
from recuse.runs.cache_files import stored_cache
from recuse.runs.paths import Paths
from recuse.web.server import Call


class Patches:
    def __init__(self, repo: Repository) -> None:
        self._repo, self._lock = repo, Lock()

    @property
    def calls(self) -> dict[str, Call]:
        return {"patches": self.patches}

    def patches(self, upstream: str) -> object:
        """The page's data. It reads through a repository of its own, so that the queue keeps its cached files."""
        from recuse.workflows.patches.flow import patches

        with (
            self._lock,
            Repository.at(self._repo.cwd) as repo,
            stored_cache(repo),
            activity.published(Paths(repo).activity),
        ):
            return plain(as_page(patches(repo, upstream.strip() or None)))
