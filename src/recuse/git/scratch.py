"""Check a tree out in a folder that is not the user's."""

import os
import shutil
from pathlib import Path

from recuse.core.errors import RecuseError
from recuse.core.tree_entry import SUBMODULE
from recuse.git.repository import Repository
from recuse.git.trees import Tree

# The user's filters apply (LFS, line endings), but nothing that describes or watches their own work tree.
_WHOLE = (
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "index.sparse=false",
    f"core.hooksPath={os.devnull}",
)


def check_out(tree: Tree, parent: str, folder: Path) -> list[str]:
    """Make the folder a repository of its own, with the tree committed on `parent`.

    It borrows the objects and copies the tags, so a build can ask git for its version, and nothing done in it
    reaches the user's refs or index. Returns the files left out because this clone lacks their content.
    """
    repo, git_dir = tree.repo, folder / ".git"
    files = {path: entry.oid for path, entry in tree.items() if entry.mode != SUBMODULE}
    absent = set() if repo.is_partial else repo.blobs.absent(files.values())
    left_out = sorted(path for path, oid in files.items() if oid in absent)
    commit = repo.commit_tree(f"{tree.changed(dict.fromkeys(left_out)).write()}^{{tree}}", parent)

    own = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)}
    hash_name = repo.text("rev-parse", "--show-object-format")
    repo.run("init", "-q", "--template=", f"--object-format={hash_name}", env=own)
    objects = repo.git_path("objects")
    (git_dir / "objects" / "info" / "alternates").write_bytes(os.fsencode(objects) + b"\n")
    if (repo.common_dir / "shallow").exists():
        shutil.copy(repo.common_dir / "shallow", git_dir)
    tags = repo.run("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
    settings = [word for setting in _WHOLE for word in ("-c", setting)]
    repo.run(*settings, "update-ref", "--stdin", stdin=tags + f"update HEAD {commit}\n".encode(), env=own)

    borrowed = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(git_dir / "index")}
    read_tree = ("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
    repo.run("-C", str(folder), *settings, *read_tree, env=borrowed)
    for path, entry in tree.items():
        if entry.mode == SUBMODULE and repo.work_tree and (repo.work_tree / path / ".git").exists():
            left_out += [f"{path}/{file}" for file in _submodule(repo, path, entry.oid, folder / path)]
    return left_out


def untracked(repo: Repository) -> list[str]:
    """What the work tree holds that git does not track. A whole folder is one item, and ends in a slash."""
    return repo.fields("ls-files", "--others", "--directory", "-z") if repo.work_tree else []


def _submodule(outer: Repository, path: str, commit: str, folder: Path) -> list[str]:
    with outer.submodule(path) as repo:
        if not repo.find(commit):
            raise RecuseError(
                f"The submodule {path} lacks commit {commit[:7]}.", f"Run `git -C {path} fetch`."
            )
        return check_out(Tree.load(repo, commit), commit, folder)
