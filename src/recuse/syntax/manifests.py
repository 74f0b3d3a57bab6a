"""The lists of dependencies in manifests, and which versions an entry of one accepts."""

import re
from collections import defaultdict
from functools import lru_cache
from posixpath import basename

from recuse.core.sides import Versions
from recuse.syntax import flat_entries
from recuse.syntax.document import Document
from recuse.syntax.version_numbers import Version, version_in, with_versions_of, without_versions

INDIRECT = b" // indirect"  # in go.mod, marks a module that the module's own code does not import

_TABLES = {  # the key paths under which each key is a dependency
    "package.json": r"\w*[dD]ependencies",
    "composer.json": r"require(-dev)?",
    "Cargo.toml": r"(.*\.)?(dev-|build-)?dependencies",
    "pyproject.toml": r"tool\.poetry\.(.*\.|dev-)?dependencies",
}
_NOUNS = ("module", "directive", "checksum", "requirement")  # of the flat files that list dependencies
_PAIR = re.compile(rb"""(\s*(?:"[^"\\]*"|[\w-]+))\s*[:=]\s*(?:".*"|'.*'|\{.*\}|\[.*\]|[\w.]+),?\s*""")
_RANGE = re.compile(rb"""(\^|~|>=|(?<== )")\s*(\d+(?:\.\d+)*)(?=["';\s]|$)""")
_GO_VERSION = (
    re.compile(  # a release, a usual pre-release or a pseudo-version: those that `Version` can order
        rb"\s(?:v|go)?[\d.]+(?:-?(?:alpha|beta|rc)\.?\d+|-[\w.]*\d{14}-\w+)?(?:\+incompatible)?(?:\s|$)"
    )
)


def key_at(path: str, document: Document, line: int) -> bytes | None:
    """What identifies the entry on this line, if the line is one whole entry of a data file or a manifest."""
    if document.language.data:
        return pair[1] if (pair := _PAIR.fullmatch(document.lines[line])) else None
    return _keys_by_line(path, document).get(line)


def is_dependency(path: str, document: Document, line: int) -> bool:
    """Whether the entry on this line is in a list of dependencies, whose order means nothing."""
    if table := _TABLES.get(basename(path)):
        return re.fullmatch(table, ".".join(document.place_of(line)[:-1])) is not None
    return line in _keys_by_line(path, document)


def lines_of(path: str, document: Document, key: bytes) -> list[int]:
    """Where a flat manifest has this key. It should be in one place."""
    return _lines_by_key(path, document).get(key, [])


@lru_cache(3)
def _keys_by_line(path: str, document: Document) -> dict[int, bytes]:
    found = (each for each in flat_entries.entries(path, document.text) if each.noun in _NOUNS)
    keys = {document.line_at(each.start): b" ".join(each.key).strip() for each in found}
    return {line: key for line, key in keys.items() if not document.lines[line].rstrip().endswith(b"\\")}


@lru_cache(2)
def _lines_by_key(path: str, document: Document) -> dict[bytes, list[int]]:
    lines = defaultdict(list)
    for line, key in _keys_by_line(path, document).items():
        lines[key].append(line)
    return lines


def sort_key(key: bytes) -> tuple[bytes, list[Version], bytes]:
    """The order that package managers write: by name and, in go.sum, then by version."""
    name, _, rest = key.strip().strip(b'"').partition(b" ")
    return name, version_in(rest), rest


def precedence(line: bytes) -> tuple[list[Version], int]:
    """How high an entry's version is. An unknown suffix, as in `1.3.0-next`, makes it lower."""
    return version_in(line), -len(line.replace(INDIRECT, b""))


def joined(lines: Versions[bytes]) -> bytes | None:
    """Two sides' entries as one, with the higher version. None if they differ in more than that.

    Go's `// indirect` is merged by itself. Of a new module, it stays only if neither side imports that.
    """
    ours, theirs = (line.replace(INDIRECT, b"") for line in (lines.ours, lines.theirs))
    if without_versions(ours) != without_versions(theirs):
        return None
    was_indirect = not lines.base or INDIRECT in lines.base
    marked = lines.theirs if (INDIRECT in lines.ours) == was_indirect else lines.ours
    higher = max(lines.ours, lines.theirs, key=precedence)
    return higher if (INDIRECT in higher) == (INDIRECT in marked) else with_versions_of(higher, marked)


def with_higher_version(line: bytes, other: bytes) -> bytes:
    """An entry, with the version of another entry for the same dependency if that is the higher."""
    return with_versions_of(other, line) if version_in(other) > version_in(line) else line


def accepts(path: str, lower: bytes, higher: bytes) -> bool:
    """Whether the first entry is met by every version that meets the second, which names a higher one.

    `^1.2` accepts `^1.4`, but not `^2.0`, and `==1.2` accepts no other. Go takes each version for a minimum.
    """
    if basename(path) in ("go.mod", "go.work"):
        return all(map(_GO_VERSION.search, (lower, higher)))
    old, new = (_RANGE.search(each) if len(version_in(each)) == 1 else None for each in (lower, higher))
    if not old or not new or old[1] != new[1]:
        return False
    sign = b"^" if old[1] == b'"' and basename(path) == "Cargo.toml" else old[1]
    numbers = old[2].split(b".")
    up_to_nonzero = next((at for at, number in enumerate(numbers, 1) if number != b"0"), len(numbers))
    fixed = {b">=": 0, b"^": up_to_nonzero, b"~": 2}.get(sign)
    return fixed is not None and numbers[:fixed] == new[2].split(b".")[:fixed]


def is_overridden(manifest: Document, module: bytes) -> bool:
    """Whether go.mod names a version of the module a second time, as in a `replace` or an `exclude`."""
    return len(re.findall(rb"\s%b\s+v\d" % re.escape(module), manifest.text)) > 1
