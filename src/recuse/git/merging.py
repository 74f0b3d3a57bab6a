"""Git's own merge of two trees, made in the object store."""

import os
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from pathlib import Path

from recuse.core.errors import BadInput
from recuse.core.phrases import one_line, visible
from recuse.core.sides import Versions
from recuse.core.tree_entry import REGULAR, Entry
from recuse.git.history import require_whole
from recuse.git.repository import Repository
from recuse.git.trees import RENAME_LIMIT, Tree

DRIVER = "recuse"  # our name in git's configuration

Stages = Versions[Entry | None]


@dataclass(frozen=True)
class ConflictMessage:
    """One of git's CONFLICT messages."""

    kind: str
    paths: tuple[str, ...]
    message: str


@dataclass(frozen=True)
class GitMerge:
    """What `git merge-tree` gives. Conflicted files hold diff3 markers, labelled with the ids in `labels`."""

    tree: str
    stages: dict[str, Stages]
    messages: list[ConflictMessage]
    labels: tuple[str, str]


def merge_bases(repo: Repository, ours: str, theirs: str) -> list[str]:
    """The merge bases: none for unrelated histories. Refuses where a shallow clone may hide the true one."""
    bases = repo.lines("merge-base", "--all", ours, theirs, ok=(0, 1))
    if (repo.common_dir / "shallow").exists() and bases != [theirs]:
        require_whole(repo, "back to the merge base", ours, theirs, *(f"^{base}" for base in bases))
        for pair in combinations(bases, 2):  # several bases are merged, from a base of their own
            merge_bases(repo, *pair)
    return bases


def common_ancestor(repo: Repository, bases: list[str]) -> str:
    """One commit to stand for the merge bases. Like git, merge them where there are several."""
    return combine(repo, bases[::-1]) if bases else repo.commit_tree(repo.empty_tree)


def combine(repo: Repository, commits: list[str]) -> str:
    """A commit that merges these as git merges several bases, so that it takes no side in a conflict."""
    return reduce(lambda a, b: repo.commit_tree(_virtual_merge(repo, a, b), a, b), commits)


def conflicts_among(repo: Repository, commits: list[str]) -> set[str]:
    """The paths that `combine` cannot merge."""
    return {
        path
        for at in range(1, len(commits))
        for path in merge_trees(repo, combine(repo, commits[:at]), commits[at], is_virtual=True).stages
    }


def _virtual_merge(repo: Repository, ours: str, theirs: str) -> str:
    """The merged tree. A conflict that has no markers, as over a deletion or a binary, keeps the original."""
    merged = merge_trees(repo, ours, theirs, is_virtual=True)
    if not merged.stages:
        return merged.tree
    tree, originals = Tree.load(repo, merged.tree), {}
    for path, stages in merged.stages.items():
        sides = [entry.oid for entry in (stages.ours, stages.theirs) if entry]
        if len(sides) < 2 or (path in tree and tree[path].oid in sides):
            is_added_twice = len(sides) == 2 and not stages.base
            originals[path] = Entry(REGULAR, repo.blobs.add(b"")) if is_added_twice else stages.base
    return tree.changed(originals).write()


def merge_message(repo: Repository, name: str, ref: str, commit: str, *options: str) -> str:
    """The message that `git merge NAME` would prepare, with control characters escaped."""
    kinds = {"heads": "branch", "remotes": "remote-tracking branch", "tags": "tag"}
    kind = kinds.get(ref.removeprefix("refs/").partition("/")[0])
    described = f"{kind} '{ref.split('/', 2)[2]}' of ." if kind else f"commit '{name}'"
    head = os.fsencode(f"{commit}\t\t{one_line(described)}\n")
    return visible(os.fsdecode(repo.run("fmt-merge-msg", *options, stdin=head)))


def merge_files(
    repo: Repository, files: Versions[Path], labels: Versions[str], marker_size: int, *options: str
) -> tuple[bytes | None, int]:
    """The merged text, or None for binary files, and the number of its conflicts."""
    done = repo.call(
        *("merge-file", "--stdout", f"--marker-size={marker_size}", *options),
        *("-L", labels.ours, "-L", labels.base, "-L", labels.theirs),
        *map(str, (files.ours, files.base, files.theirs)),
    )
    return (done.stdout, done.returncode) if 0 <= done.returncode < 128 else (None, 1)


def _without_own_driver(repo: Repository, ours: str, theirs: str, style: str) -> list[str]:
    """Options that put git's own merge of text in the place of `recuse driver`."""
    if not repo.setting(f"merge.{DRIVER}.driver"):
        return []
    plain = f"git -c merge.conflictStyle={style} merge-file --marker-size=%L -L {ours} -L base -L {theirs} %A %O %B"
    default = ["-c", "merge.default=text"] if repo.setting("merge.default") == DRIVER else []
    return ["-c", f"merge.{DRIVER}.driver={plain} || exit 1", *default]


def merge_trees(
    repo: Repository,
    ours: str,
    theirs: str,
    base: str | None = None,
    style: str = "diff3",
    is_virtual: bool = False,
) -> GitMerge:
    """Merge two commits, from `base` if it is given and else from their merge bases.

    In a virtual merge, which makes a base, a new file does not follow its directory.
    """
    if base:  # before 2.40 git takes no base, so give it two commits that have this one
        ours, theirs = (
            repo.synthetic_commit(tip, base, side) for side, tip in (("ours", ours), ("theirs", theirs))
        )
    done = repo.call(
        *("-c", f"merge.conflictStyle={style}"),
        *("-c", "merge.renames=true", "-c", f"diff.renameLimit={RENAME_LIMIT}"),  # as the ledger pairs files
        *(("-c", "merge.directoryRenames=false") if is_virtual else ()),
        *_without_own_driver(repo, ours, theirs, style),
        *("merge-tree", "--write-tree", "-z", "--messages", "--allow-unrelated-histories", ours, theirs),
        env={"LC_ALL": "C"},
    )
    fields = iter(os.fsdecode(done.stdout).split("\0"))
    tree = next(fields)
    if done.returncode not in (0, 1) or not tree:
        raise BadInput(
            f"Git cannot merge these commits: {done.stderr.decode(errors='replace').strip()}",
            "If objects are missing, get them with `git fetch --refetch`; `git fsck` lists them.",
        )
    stages: dict[str, list[Entry | None]] = {}
    for record in iter(lambda: next(fields, ""), ""):
        header, path = record.split("\t", 1)
        mode, oid, stage = header.split()
        stages.setdefault(path, [None, None, None])[int(stage) - 1] = Entry(mode, oid)
    messages = []
    for count in fields:
        if not count.isdigit():  # advice on submodules follows the last message
            break
        paths = tuple(next(fields) for _ in range(int(count)))
        kind, message = next(fields), next(fields)
        if kind.startswith("CONFLICT"):
            messages.append(
                ConflictMessage(kind.removeprefix("CONFLICT").strip(" ()"), paths, message.strip())
            )
    return GitMerge(
        tree, {path: Versions(*found) for path, found in stages.items()}, messages, (ours, theirs)
    )
