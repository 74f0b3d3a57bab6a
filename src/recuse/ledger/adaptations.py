"""Differences in imports and dependencies that follow from the other side's work, and so are no loss."""

import re
from collections.abc import Sequence
from functools import lru_cache

from recuse.merging.align import Link
from recuse.syntax.document import Document
from recuse.syntax.order import import_ranges, is_import
from recuse.syntax.paths import is_lock_file
from recuse.syntax.tokens import words
from recuse.syntax.version_numbers import version_in, without_versions

_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|go\.mod|Cargo\.toml|pyproject\.toml|Gemfile|Pipfile|build\.gradle(?:\.kts)?"
    r"|[^/]*requirements[^/]*\.(?:txt|in)|requirements/.*\.(?:txt|in)|[^/]*\.(?:gemspec|csproj))$"
)
_OWN_VERSION = re.compile(rb"""\s*["']?(?:\w+\.)?version\b""", re.IGNORECASE)
_BOUND_NAME = re.compile(
    rb"""(?:\bas +)?(\w+)["']?\s*(?:[,;)}]|$| +from\b| += +require\b)|^\s*(?:import +)?(\w+) +["']"""
)


def is_higher_version(path: str, old: Sequence[bytes], own: Document, link: Link, result: Document) -> bool:
    """Whether the result has a later version of a dependency that the side added, or raised from `old`."""
    wanted, found = (
        b"".join(each.lines[n] for n in lines) for each, lines in ((own, link.old), (result, link.new))
    )
    if not (is_lock_file(path) or (_MANIFEST.search(path) and not _OWN_VERSION.match(wanted))):
        return False
    is_upper_bound = b"<" in wanted.lstrip(b" \t<")
    is_raised = version_in(b"".join(old)) < version_in(wanted) < version_in(found)
    return is_raised and not is_upper_bound and without_versions(wanted) == without_versions(found)


def is_needed_import(result: Document, line: int, remover: Document) -> bool:
    """Whether the result's code uses a name of this import, which the side that removed it had stopped using."""
    names = _bound_names(result, line)
    return bool(names & _used_names(result) - _used_names(remover))


def is_unused_import(own: Document, line: int, result: Document) -> bool:
    """Whether the side used every name of this import, and the result uses none, or imports it in another way."""
    names = _bound_names(own, line)
    return bool(names) and names <= _used_names(own) and names.isdisjoint(_used_names(result))


def follows_uses(own: Document, link: Link, result: Document) -> bool:
    """Whether an import's list only gained names that the result uses, and lost names that it does not."""
    if not is_import(own, link.old[0]) or not is_import(result, link.new[0]):
        return False
    old = {name for line in link.old for name in _bound_names(own, line)}
    new = {name for line in link.new for name in _bound_names(result, line)}
    changed = words(text for change in link.changes for text in (*change.old, *change.new))
    used = _used_names(result)
    return changed <= old | new and new - old <= used and old - new <= _used_names(own) - used


def _bound_names(document: Document, line: int) -> set[bytes]:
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
