"""Draft the fork's conventions as standing rewrites, and add one to `recuse.toml`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from posixpath import splitext

import tomlkit

from recuse.core import config
from recuse.core.config import FILE, StandingRewrite
from recuse.core.errors import BadInput
from recuse.core.report import Report
from recuse.core.rewrite import Rewrite
from recuse.core.sides import Side
from recuse.git.checkout import Checkout
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.git.writer.files import put_files
from recuse.merging.conventions import ranked, uses_in
from recuse.merging.inputs import MergeInputs

_TIMES = 10  # that the fork made a rewrite, and so many for each use of the old form that it has left
_MOST = 20
_HEADING = (
    "# The fork made each of these throughout its code. `recuse merge` makes them in upstream's new lines.\n"
)


def draft(inputs: MergeInputs) -> str:
    """A `[[rewrite]]` table for each convention that the fork keeps in several files. Empty if there is none."""
    counts, files = Counter[Rewrite](), defaultdict(list)
    for path in sorted(inputs.ours.changed & inputs.base.keys()):
        counts.update(learnt := inputs.conventions[Side.OURS].learnt(path))
        for rewrite in learnt:
            files[rewrite].append(path)
    usual = [it for it in ranked(counts) if counts[it] >= _TIMES and len(files[it]) > 1]
    drafted = []
    for rewrite in sorted(usual, key=counts.__getitem__, reverse=True)[:_MOST]:
        names = {name for path in files[rewrite] for name in (path, inputs.ours.path_of(path) or path)}
        suffixes = tuple(sorted({splitext(name)[1] for name in names} - {""}))
        is_given_up = _TIMES * _count(inputs, inputs.ours.tree, rewrite, suffixes) <= counts[rewrite]
        if suffixes and is_given_up and (rewrite.old + rewrite.new).isascii():
            paths = tuple(f"*{it}" for it in suffixes)
            drafted.append(StandingRewrite(rewrite.old.decode(), rewrite.new.decode(), paths))
    drafted.sort(key=lambda it: -len(it.old))  # the first that matches is made
    return f"\n{_HEADING}{tables(drafted)}" if drafted else ""


def _count(inputs: MergeInputs, tree: Tree, rewrite: Rewrite, suffixes: tuple[str, ...]) -> int:
    """How often the tree's code has the old form."""
    paths = [
        it
        for it in tree
        if it.endswith(suffixes) and any(rewrite.find(inputs.documents.text(tree[it]) or b""))
    ]
    documents = filter(None, (inputs.documents.document(path, tree[path]) for path in paths))
    return sum(1 for it in documents for _ in uses_in(it, rewrite, range(len(it.lines))))


def tables(rewrites: Iterable[StandingRewrite]) -> str:
    items = [
        {"old": it.old, "new": it.new} | ({"paths": list(it.paths)} if it.paths else {}) for it in rewrites
    ]
    return tomlkit.dumps({"rewrite": items})


def keep(repo: Repository, old: str, new: str) -> Report:
    """Add a standing rewrite to the work tree's `recuse.toml`, which is made if need be."""
    file = Checkout(repo).root / FILE
    if repo.find("MERGE_HEAD"):
        raise BadInput(
            f"A change to {FILE} would become part of the merge in progress.",
            "Commit the merge first, or give it up with `recuse undo`.",
        )
    if file.is_symlink():
        raise BadInput(f"{FILE} is a link.", "Make it a plain file.")
    text = file.read_bytes() if file.exists() else b""
    added = tomlkit.dumps({"rewrite": [{"old": old, "new": new}]}).encode(errors="surrogateescape")
    text = b"\n\n".join(filter(None, (text.rstrip(), added)))
    config.parse(text, FILE)
    put_files({file: text})
    return Report(
        title=f"Added the rewrite of `{old}` to `{new}` to {FILE}",
        next_steps=[f"It counts once it is committed: git add {FILE}"],
    )
