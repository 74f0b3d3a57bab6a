"""Which merge driver git would choose for a path."""

import os
from collections.abc import Collection

from recuse.git.trees import Tree, index_info, scratch_index

_BUILT_IN = ("set", "unset", "text", "binary", "union", "")


def custom_drivers(tree: Tree, paths: Collection[str]) -> dict[str, str]:
    """The name of the driver of each path that has none of git's own.

    Before 2.40 git reads attributes from no tree, but it does from an index, also in a bare repository.
    """
    repo = tree.repo
    files = [(path, entry, 0) for path, entry in tree.items() if f"/{path}".endswith("/.gitattributes")]
    with scratch_index() as env:
        repo.run("update-index", "-z", "--index-info", stdin=index_info(repo, files), env=env)
        asked = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = repo.fields("check-attr", "--cached", "-z", "--stdin", "merge", stdin=asked, env=env)
    default = repo.setting("merge.default")
    names = [default if name == "unspecified" else name for name in fields[2::3]]
    return {path: name for path, name in zip(fields[::3], names, strict=True) if name not in _BUILT_IN}
