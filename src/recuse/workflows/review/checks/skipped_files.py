"""The files that are not worth a reviewer's reading.

A change cannot hide a file. A reason must hold for its earlier version too, and what a file says of itself, or
an attribute of it, counts only if it was said before the change. Its name is its author's to choose, too.
"""

import re
from collections.abc import Collection, Iterable
from os import fsencode
from posixpath import basename, dirname, splitext

from recuse.core.config import Config
from recuse.core.globs import matches
from recuse.core.tree_entry import SUBMODULE
from recuse.git.attributes import attributes
from recuse.git.trees import Tree, renames
from recuse.syntax.comments_and_strings import is_binary
from recuse.syntax.document import split_lines
from recuse.syntax.file_kinds import GENERATED_NAME, VENDORED, is_lock_file, is_vendored
from recuse.syntax.languages import source_of
from recuse.workflows.review.checks.security_triggers import security_triggers

_GENERATED_HEADER = re.compile(
    rb'(?im)^[ \t]*(?:[#/*;<!-]+|""")[ \t]*(?:@generated\b|<auto-?generated'
    rb"|(?:code |this (?:\w+ )?(?:is|was|has been) )?(?:auto(?:matically)?[- ]?)?generated\b"
    rb"(?s:.{0,200}?)\b(?:do not|don't) (?:\w+ )?(?:edit|modify)"
    rb"|do not (?:edit|modify)\b.{0,60}generated)"
)
_HEAD = 1500  # bytes: a licence, and then the header
_SAID = {"set": True, "true": True, "unset": False, "false": False}


def set_aside(tree: Tree, paths: Iterable[str], config: Config, before: Tree | None = None) -> dict[str, str]:
    """Why each skipped path is skipped. Without `before` there is no change, and the tree is taken at its word."""
    trusted = tree if before is None else before
    origins = {new: old for old, new in renames(trusted, tree).items()}
    versions = {
        path: [
            (each, name) for each, name in ((tree, path), (trusted, origins.get(path, path))) if name in each
        ]
        for path in paths
    }
    files = [(each, name) for pairs in versions.values() for each, name in pairs]
    tree.repo.blobs.preload(each[name].oid for each, name in files if each[name].is_file)
    names = {name for _, name in files}
    said = attributes(trusted, names, "linguist-generated", "linguist-vendored")
    aside, named = {}, []
    for path, pairs in versions.items():
        is_known = origins.get(path, path) in trusted
        reasons = [_reason(each, name, config, said[name], is_known) for each, name in pairs]
        if reasons and all(reasons):
            aside[path] = reasons[0]
            if not is_known and not _is_declared(path, config, said[path]):
                named.append(path)
    newcomers = _new_by_name(trusted, tree, named)
    if newcomers and _need_review(tree, newcomers, versions.keys() - aside.keys()):
        return {path: reason for path, reason in aside.items() if path not in newcomers}
    return aside


def _is_declared(path: str, config: Config, said: list[str]) -> bool:
    globs = (config.review.skip, *(each.paths for each in config.generated))
    return any(map(_SAID.get, said)) or any(matches(path, each) for each in globs)


def _new_by_name(before: Tree, tree: Tree, paths: Iterable[str]) -> set[str]:
    """Of new files that only a name sets aside, the source files where the project had none so named."""
    sources = [path for path in paths if tree[path].is_file and source_of(path, tree.read(path) or b"")]
    marks = set(map(_name_pattern, before)) if sources else set()
    return {path for path in sources if _name_pattern(path) not in marks}


def _name_pattern(path: str) -> str:
    """What a name rests on: the vendored folder, or the generated suffix in its folder."""
    if folder := VENDORED.search(path):
        return path[: folder.end()]
    suffix = GENERATED_NAME.search(path)
    return f"{dirname(path)}/*{suffix[0]}" if suffix else path


def _need_review(tree: Tree, newcomers: Collection[str], others: Iterable[str]) -> bool:
    """Whether the rest of the change names one, or one touches security. One can load another, so all count."""
    names = {splitext(basename(path))[0] for path in newcomers}
    for path in newcomers:
        if folder := VENDORED.search(path):
            names.update(dirname(path[folder.start() :]).strip("/").split("/"))
    named = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(re.escape(fsencode(name)) for name in names))
    texts = ((path, tree.read(path) or b"") for path in newcomers)
    return any(named.search(tree.read(path) or b"") for path in others) or any(
        security_triggers(path, text, range(len(split_lines(text)))) for path, text in texts
    )


def _reason(tree: Tree, path: str, config: Config, said: list[str], is_known: bool) -> str:
    """Why one version may be skipped. Only a file that `is_known` from before is believed about itself."""
    generated, vendored = map(_SAID.get, said)
    if tree[path].mode == SUBMODULE:
        return "submodule"
    if matches(path, config.review.skip):
        return "skipped"
    if is_lock_file(path) and generated is not False:
        return "lock file"
    if vendored or (vendored is None and is_vendored(path)):
        return "vendored"
    if generated or any(matches(path, each.paths) for each in config.generated):
        return "generated"
    content = tree.read(path) or b""
    if is_binary(path, content):
        return "binary"
    looks_generated = GENERATED_NAME.search(path) or (is_known and _GENERATED_HEADER.search(content[:_HEAD]))
    return "generated" if looks_generated and generated is None else ""
