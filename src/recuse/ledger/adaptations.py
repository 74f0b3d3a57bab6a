"""Differences in imports and dependencies that follow from the other side's work, and so are no loss."""

import re
from collections.abc import Sequence
from functools import lru_cache

from recuse.merging.align import Link
from recuse.syntax.document import Document
from recuse.syntax.file_kinds import is_lock_file
from recuse.syntax.manifests import INDIRECT
from recuse.syntax.order import import_ranges, is_import
from recuse.syntax.tokens import words
from recuse.syntax.version_numbers import version_in, without_versions

_MANIFEST = re.compile(
    r"(?:^|/)(?:(?:package|composer)\.json|go\.mod|Cargo\.toml|pyproject\.toml|setup\.(?:py|cfg)|Gemfile|Pipfile|pom\.xml"
    r"|pubspec\.yaml|[^/]*requirements[^/]*\.(?:txt|in)|requirements/.*\.(?:txt|in)"
    r"|[^/]*\.(?:gemspec|csproj|props|gradle|gradle\.kts|versions\.toml)|go\.work)$"
)
_DEPENDENCIES = re.compile(r"(?i)depend|require|packages|versions|resolutions|overrides|plugin")
_NO_DEPENDENCY = re.compile(rb"""(?i)\s*(?:["']?(?:\w+\.)?version(?:_?name)?\b|exclude\b|retract\b)|.*!=""")
_ACTION = re.compile(rb"[\s-]*uses: ")  # a step of a GitHub workflow
_UPPER_BOUND = re.compile(rb"<=? *\d[\w.]*")
_BOUND_NAME = re.compile(
    rb"""(?:\bas +)?(\w+)["']?\s*(?:[,;)}]|$| +from\b| += +require\b)|^\s*(?:import +)?(\w+) +["']"""
)


def explains(path: str, old: Sequence[bytes], own: Document, link: Link, result: Document) -> bool:
    """Whether a side's lines, which were `old` in the base, differ only by a later version or an import's names."""
    return _is_higher_version(path, old, own, link, result) or _follows_uses(own, link, result)


def _is_higher_version(path: str, old: Sequence[bytes], own: Document, link: Link, result: Document) -> bool:
    """Whether the result has a later version of a dependency that the side added or raised, under the same bound."""
    if not _is_dependency(path, own, link.old[0]):
        return False
    wanted, found = (
        b"".join(it.lines[n] for n in lines).replace(INDIRECT, b"")
        for it, lines in ((own, link.old), (result, link.new))
    )
    is_raised = version_in(b"".join(old)) < version_in(wanted)
    is_met = wanted == found or version_in(wanted) < version_in(found)
    bounds = [_UPPER_BOUND.findall(text) for text in (wanted, found)]
    return (
        is_raised
        and is_met
        and bounds[0] == bounds[1]
        and without_versions(wanted) == without_versions(found)
    )


def _is_dependency(path: str, manifest: Document, line: int) -> bool:
    """Whether the line names a dependency, and is no setting and not the project's own version."""
    text = manifest.lines[line]
    if is_lock_file(path) or (path.endswith((".yml", ".yaml")) and _ACTION.match(text)):
        return True
    if not _MANIFEST.search(path):
        return False
    if manifest.language.data:
        return b"!=" not in text and _DEPENDENCIES.search(manifest.entity_name(line)) is not None
    if text.lstrip().startswith(b"<version>"):
        return _DEPENDENCIES.search(manifest.indentation.heading(line).decode(errors="replace")) is not None
    return not _NO_DEPENDENCY.match(text) and not manifest.indentation.heading(line).startswith(b"exclude")


def is_needed_import(result: Document, line: int, remover: Document) -> bool:
    """Whether the result's code uses a name of this import, which the side that removed it had stopped using."""
    names = bound_names(result, line)
    return bool(names & _used_names(result) - _used_names(remover))


def is_unused_import(own: Document, line: int, result: Document) -> bool:
    """Whether the side used every name of this import, and the result uses none, or imports it in another way."""
    names = bound_names(own, line)
    return bool(names) and names <= _used_names(own) and names.isdisjoint(_used_names(result))


def _follows_uses(own: Document, link: Link, result: Document) -> bool:
    """Whether an import's list only gained names that the result uses, and lost names that it does not."""
    if not is_import(own, link.old[0]) or not is_import(result, link.new[0]):
        return False
    old = {name for line in link.old for name in bound_names(own, line)}
    new = {name for line in link.new for name in bound_names(result, line)}
    changed = words(text for change in link.changes for text in (*change.old, *change.new))
    used = _used_names(result)
    return old != new and changed <= old | new and new - old <= used and old - new <= _used_names(own) - used


def bound_names(document: Document, line: int) -> set[bytes]:
    """The names that a line of an import makes available. Empty for any other line."""
    if not is_import(document, line):
        return set()
    text = re.sub(rb"""\s+(?://|#).*|(?<= from) +["'].*""", b"", document.lines[line].rstrip())
    found = _BOUND_NAME.findall(text)
    return {alias for _, alias in found if alias} or {name for name, _ in found}


@lru_cache(4)
def _used_names(document: Document) -> set[bytes]:
    """The words of its code, less comments, strings and imports."""
    pieces, at = [], 0
    hidden = [(span.start, span.end) for span in document.spans]
    for start, end in sorted([*hidden, *import_ranges(document)]):
        pieces.append(document.text[at:start])
        at = max(at, end)
    return words([*pieces, document.text[at:]])
