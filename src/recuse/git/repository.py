"""Find a repository, and look up names and settings in it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from recuse.core.errors import BadInput
from recuse.core.lazy import lazy
from recuse.core.object_cache import ObjectCache
from recuse.git.blobs import Blobs
from recuse.git.command import Git, GitError

OLDEST_GIT = (2, 38)
_FAR_FUTURE = 4_000_000_000  # 2096, in seconds
_TRUNKS = ("main", "master", "trunk")

# Variables that a hook or a user's shell may have set, and that would change what plumbing does.
_SCRUBBED = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|DIFF_OPTS|EXTERNAL_DIFF|\w+_PATHSPECS)")

# Objects that only Recuse refers to get a fixed author, so that no identity need be configured.
_OWN_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Recuse"), ("EMAIL", "recuse@localhost"))
}


def _scrubbed(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if not _SCRUBBED.fullmatch(name)}


class Repository(Git):
    """A repository, with or without a work tree. Use it in a `with` block."""

    def __init__(self, start: Path | None = None, env: Mapping[str, str] = os.environ) -> None:
        super().__init__(start or Path.cwd(), env)
        self._require_recent_git()
        try:
            facts = self.lines(
                "rev-parse",
                "--path-format=absolute",
                *("--git-dir", "--git-common-dir", "--git-path", "index"),
                *("--show-object-format", "--is-inside-work-tree", "--show-cdup"),
            )
        except GitError as error:
            raise BadInput(str(error), "Run Recuse inside a git repository.") from error
        self.git_dir, self.common_dir, self.index_file = map(Path, facts[:3])
        self.work_tree = (self.cwd / facts[5]).resolve() if facts[4] == "true" else None
        self.cwd = self.work_tree or self.git_dir
        self.env = _scrubbed(self.env)
        self.env["GIT_DIR"] = str(self.git_dir)
        if self.work_tree:
            self.env["GIT_WORK_TREE"] = str(self.work_tree)
        self.blobs = Blobs(self, hash_name=facts[3])
        self._commits: set[str] = set()  # ids that need no second look

    @classmethod
    def at(cls, folder: Path) -> Self:
        """The repository that holds this folder, whichever one the environment names."""
        if not folder.is_dir():
            raise BadInput(f"{folder} is not a folder.")
        return cls(folder, _scrubbed(os.environ))

    @classmethod
    def reopened(cls, git_dir: Path, work_tree: Path | None) -> Self:
        """A repository that another process has open. The environment, which may hold keys, is this one's own."""
        place = {"GIT_DIR": str(git_dir), **({"GIT_WORK_TREE": str(work_tree)} if work_tree else {})}
        return cls(work_tree or git_dir, {**os.environ, **place})

    def __reduce__(self) -> tuple[object, ...]:
        return self.reopened, (self.git_dir, self.work_tree), (self.blobs.pending, self.blobs.cache)

    def __setstate__(self, state: tuple[dict[str, bytes], ObjectCache]) -> None:
        self.blobs.pending, self.blobs.cache = state

    def submodule(self, path: str) -> "Repository":
        return Repository(self.cwd / path, _scrubbed(self.env))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.blobs.close()

    def find(self, name: str) -> str | None:
        """The commit that a name stands for."""
        if name in self._commits:
            return name
        found = self.text(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1, 128)
        )
        if not found.isalnum():
            return None
        self._commits.add(found)
        return found

    def resolve(self, name: str) -> str:
        if commit := self.find(name):
            return commit
        near = self._nearest(name)
        raise BadInput(
            f"{name!r} names no commit in this repository." + (f" Did you mean {near!r}?" if near else ""),
            "Check the spelling, or fetch it first. `git branch --all` lists the branches.",
        )

    def _nearest(self, name: str) -> str:
        """The branch or tag that was most likely meant. Empty if none is near."""
        from difflib import get_close_matches

        names = self.lines(
            "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags"
        )
        remote, slash, branch = name.rpartition("/")
        usual = [remote + slash + each for each in _TRUNKS if branch in _TRUNKS]
        likely = [each for each in usual if each in names] + [
            each for each in names if each.endswith(f"/{name}")
        ]
        return next(
            (each for each in likely + get_close_matches(name, names, cutoff=0.75) if each != name), ""
        )

    def tree_of(self, name: str) -> str:
        """The id of a tree, or of a commit's."""
        return self.text("rev-parse", f"{name}^{{tree}}")

    def git_path(self, name: str) -> Path:
        """Where git keeps something, which a setting or a linked work tree may have moved."""
        return Path(self.text("rev-parse", "--path-format=absolute", "--git-path", name))

    def ref_named(self, name: str) -> str:
        """The full name of the ref that a name stands for. Empty for a commit id, and a detached HEAD."""
        ref = self.text(
            "rev-parse", "--symbolic-full-name", "--verify", "-q", "--end-of-options", name, ok=(0, 1)
        )
        return ref if ref.startswith("refs/") else ""

    def branch(self) -> str:
        """The full name of the current branch, even one with no commit yet. Empty for a detached HEAD."""
        return self.text("symbolic-ref", "-q", "HEAD", ok=(0, 1))

    def commit_tree(self, tree: str, *parents: str, message: str = "Recuse") -> str:
        """A commit for Recuse's own use. No ref moves."""
        options = [option for parent in parents for option in ("-p", parent)]
        return self.text("commit-tree", "--no-gpg-sign", *options, "-m", message, tree, env=_OWN_IDENTITY)

    def synthetic_commit(self, tree: str, parent: str = "", message: str = "Recuse") -> str:
        """A commit whose id depends on these alone. It is dated after any parent, since git walks history by date."""
        dated = {
            f"GIT_{role}_DATE": f"@{_FAR_FUTURE if parent else 0} +0000" for role in ("AUTHOR", "COMMITTER")
        }
        command = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign", "-m", message)
        return self.text(
            *command, *(("-p", parent) if parent else ()), f"{tree}^{{tree}}", env=_OWN_IDENTITY | dated
        )

    @lazy
    def empty_tree(self) -> str:
        return self.text("mktree")

    @lazy
    def replacements(self) -> str:
        """What `git replace` has put in the place of other objects."""
        return self.text("replace", "--list", "--format=medium")

    def user(self) -> str:
        """Who is at the keyboard, as a commit would name them."""
        try:
            return self.text("var", "GIT_COMMITTER_IDENT").rsplit(" ", 2)[0]
        except GitError as error:
            raise BadInput(
                "Git does not know who you are.", "Set `git config user.name` and `git config user.email`."
            ) from error

    def _require_recent_git(self) -> None:
        cure = "Install git {}.{} or later.".format(*OLDEST_GIT)
        try:
            version = self.text("version")
        except FileNotFoundError as error:
            raise BadInput("Git is not on PATH.", cure) from error
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
            raise BadInput(f"This is {version}, which cannot merge without a work tree.", cure)
