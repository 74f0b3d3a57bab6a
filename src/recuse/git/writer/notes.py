"""Add to `refs/notes/recuse`."""

from collections.abc import Mapping, Sequence

from recuse.git.notes import REF
from recuse.git.repository import Repository
from recuse.git.trees import Tree


def append(repo: Repository, lines: Mapping[str, Sequence[str]]) -> None:
    """Add lines to the note of each commit, in one step. Unlike `git notes`, it follows `commit.gpgSign`."""
    old = repo.find(REF)
    tree = Tree.load(repo, old or repo.empty_tree)
    paths = {path.replace("/", ""): path for path in tree}
    changes = {}
    for commit, added in lines.items():
        path = paths.get(commit, commit)
        before = (tree.read(path) or b"").splitlines()
        text = b"".join(line + b"\n" for line in (*before, *(it.encode(errors="replace") for it in added)))
        changes[path] = tree.entry_for(path, text)
    is_signed = repo.flag("commit.gpgSign")
    options = [*(["-p", old] if old else []), *(["--gpg-sign"] if is_signed else [])]
    new = repo.text("commit-tree", *options, "-m", "Record decisions", tree.changed(changes).write())
    repo.run("update-ref", REF, new, old or "")
