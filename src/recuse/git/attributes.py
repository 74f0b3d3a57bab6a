"""What `.gitattributes` says of a path."""

import os
from collections.abc import Collection

from recuse.git.trees import Tree, scratch_index, update_index

_BUILT_IN = ("set", "unset", "text", "binary", "union", "")


def attributes(tree: Tree, paths: Collection[str], *names: str) -> dict[str, list[str]]:
    """For each path, the value of each attribute, or else "set", "unset" or "unspecified".

    Before 2.40 git reads attributes from no tree, but it does from an index, also in a bare repository.
    """
    repo = tree.repo
    files = [(path, entry, 0) for path, entry in tree.items() if f"/{path}".endswith("/.gitattributes")]
    with scratch_index() as env:
        update_index(repo, files, env)
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        values = repo.fields("check-attr", "--cached", "-z", "--stdin", *names, stdin=asked, env=env)[2::3]
    return {path: values[at * len(names) : (at + 1) * len(names)] for at, path in enumerate(paths)}


def custom_drivers(tree: Tree, paths: Collection[str]) -> dict[str, str]:
    """The name of the merge driver of each path that has none of git's own."""
    default = tree.repo.setting("merge.default")
    said = attributes(tree, paths, "merge")
    names = {path: default if name == "unspecified" else name for path, (name,) in said.items()}
    return {path: name for path, name in names.items() if name not in _BUILT_IN}
