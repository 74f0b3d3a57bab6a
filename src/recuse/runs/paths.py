"""Where each thing is stored under the git directory."""

from pathlib import Path
from tempfile import TemporaryDirectory

from recuse.git.repository import Repository


class Paths:
    """Stored data is found by these names, so changing one takes a migration."""

    def __init__(self, repo: Repository) -> None:
        self._git_dir, self._common_dir = repo.git_dir, repo.common_dir

        clone = repo.common_dir / "recuse"  # shared by all work trees
        self.merges = clone / "runs"
        self.model_answers = clone / "answers"
        self.readings = clone / "readings"  # what a reviewer made of each passage
        self.dismissals = clone / "dismissals"
        self.own_notes = clone / "noted"  # a file for each line of a note that this clone wrote
        self.sweep_history = clone / "sweeps"
        self.object_cache = clone / "cache"
        self.gate_results = clone / "gates"
        self.confirmed_commands = clone / "confirmed"
        self.quick_checks = clone / "quick-checks.json"  # those that a person allowed or declined

        self.own = own = repo.git_dir / "recuse"  # of this work tree
        self.jobs = own / "jobs"  # audits, reviews, sweeps and work
        self.current_merge = own / "current"  # holds an id
        self.last_job = own / "last-job"  # holds an id, until a merge is worked on
        self.begun_merge = own / "begun.json"
        self.journal = own / "outbox"
        self.handoff = own / "handoff"
        self.check_cache = own / "memo"
        self.test_results = own / "tests"
        self.refused_edits = own / "edits"
        self.activity = own / "doing"
        self.lock = own / "lock"
        self.journal_lock = own / "outbox.lock"
        self.merge_head = repo.git_dir / "MERGE_HEAD"  # git's own

    def current_merges(self) -> list[Path]:
        """The `current_merge` of each work tree that has one."""
        folders = self._common_dir, *self._common_dir.glob("worktrees/*")
        return [file for folder in folders for file in folder.glob("recuse/current")]

    def private_folder(self) -> TemporaryDirectory[str]:
        """A temporary folder that a sandboxed browser can read, as it cannot read /tmp."""
        return TemporaryDirectory(prefix="recuse-ui-", dir=self._git_dir)
