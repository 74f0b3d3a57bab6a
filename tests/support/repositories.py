"""Real repositories for tests. The fork is the branch `main`, and upstream is `upstream`."""

import contextlib
import json
import re
import signal
import subprocess
import sys
from dataclasses import dataclass

from click.testing import CliRunner

from recuse.cli import main

RECUSE = [sys.executable, "-m", "recuse"]


def allow_ctrl_c():
    """Give this to `Popen` as `preexec_fn`, since a background job inherits that SIGINT is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def blocking(self):
        """The rule and the file of each blocking finding."""
        return sorted((finding["rule"], finding["file"]) for finding in self.report["blocking"])

    @property
    def advisory(self):
        return sorted((finding["rule"], finding["file"]) for finding in self.report["advisory"])

    def outcomes(self, side):
        return {edit["outcome"] for edit in self.report["ledger"] if edit["side"] == side}


class Fork:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root, *options):
        root.mkdir()
        fork = cls(root)
        fork.git("init", "-q", "-b", "upstream", *options)
        return fork

    def git(self, *args, check=True, stdin=None):
        command = ["git", "-c", "maintenance.auto=false", *args]  # which saves a process for each commit
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True)
        assert not (check and done.returncode), done.stderr.decode() + done.stdout.decode()
        return done.stdout.decode(errors="surrogateescape").rstrip("\n")

    def write(self, files):
        """Text or bytes by path. None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode(errors="surrogateescape")

    def blob(self, tree, name):
        """A file of a tree, as text; None if it has none."""
        done = subprocess.run(
            ["git", "cat-file", "blob", f"{tree}:{name}"], cwd=self.root, capture_output=True
        )
        return None if done.returncode else done.stdout.decode(errors="surrogateescape")

    def commit(self, files, message="Work", on=None):
        if on:
            self.git("checkout", "-q", on)
        self.write(files)
        self.git("add", "-A")
        summary = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", "-m", message)
        return re.search(r" ([0-9a-f]{40,})\] ", summary)[1]

    def start(self, base):
        self.commit(base, "Base")
        self.git("branch", "main")
        return self

    def diverge(self, base, ours, theirs):
        """A base and one commit on each side, with `main` checked out."""
        self.start(base)
        self.commit(theirs, "Upstream work")
        self.commit(ours, "Fork work", on="main")
        return self

    def merge_by_hand(self, files=None):
        """Commit git's own merge, with these files laid over it."""
        self.git("merge", "--no-commit", "--no-ff", "upstream", check=False)
        self.commit(files or {}, "Merge upstream")
        return self

    def recuse(self, *args, stdin=None):
        """Run the command in this process, which is quicker than starting one."""
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(main, args, input=stdin, catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    def json(self, *args):
        outcome = self.recuse(*args, "--format", "json")
        assert outcome.out, outcome.err
        return outcome

    def plan(self, *options):
        outcome = self.json("merge", "upstream", "--dry-run", *options)
        assert outcome.report["failed"] == []
        return outcome

    def audit(self, *args):
        outcome = self.json("audit", *args)
        assert outcome.report["failed"] == []
        return outcome

    def unmerged(self):
        return sorted({line.split("\t")[1] for line in self.git("ls-files", "-uz").split("\0") if line})

    def state(self):
        """All that a refused command must leave alone."""
        files = {
            path: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.read_bytes())
            for path in self.root.rglob("*")
            if ".git" not in path.relative_to(self.root).parts and (path.is_symlink() or path.is_file())
        }
        merging = self.git("rev-parse", "-q", "--verify", "MERGE_HEAD", check=False)
        return files, self.git("ls-files", "-s"), self.git("show-ref", "--head", "--heads", "--tags"), merging
