"""Whether edits depend on each other in prose and in lists of entries, where no line is code."""

import re
from itertools import product

from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.file_kinds import is_changelog, is_list, is_lock_file, is_prose
from recuse.syntax.tokens import has_word
from recuse.syntax.version_numbers import version_in

_PIN = re.compile(rb"^([\w.-]+)(\[.*\])?==([\w.]+)")
_READ_BY_TOOLS = (".properties", ".csv", ".tsv", "CODEOWNERS", ".gitattributes")


def has_no_units(path: str) -> bool:
    """Whether the file is prose, or a list in which no entry refers to another."""
    is_plain = is_prose(path) or is_changelog(path) or is_lock_file(path) or is_list(path)
    return is_plain and not path.endswith(_READ_BY_TOOLS) and ".env" not in path


def doubt(region: ConflictRegion) -> str:
    if all(_changes_shown_code(region, side) for side in Side):
        return "Both sides changed the code that is shown here."
    if "requirements" in region.path and (name := _required_twice(region)):
        return f"Both sides require `{name}`, with other extras and versions."
    if not region.path.endswith("ignore"):
        return ""
    lines = region.lines.map(lambda lines: {it.strip() for it in lines if has_word(it) and it[:1] != b"#"})
    if any(it.startswith(b"!") for it in lines.ours ^ lines.theirs):
        return "An exception depends on the patterns around it."
    if all(
        len(lines[side]) < len(lines.base) and (lines.base - lines[side]) & lines[side.other] for side in Side
    ):
        return "Each side removed a pattern, and may rely on the other."
    return ""


def _required_twice(region: ConflictRegion) -> str:
    ours, theirs = (
        {it for line in set(region.lines[side]).difference(region.lines.base) for it in _PIN.findall(line)}
        for side in Side
    )
    pairs = product(sorted(ours), theirs)
    return next((a[0].decode() for a, b in pairs if a[0] == b[0] and a[1] != b[1] and a[2] != b[2]), "")


def _changes_shown_code(region: ConflictRegion, side: Side) -> bool:
    base = region.documents.base
    if not base.language.prose:
        return False
    offsets = map(base.first_offset, region.diffs[side].changed_lines[0])
    return any(span.kind == "verbatim" for at in offsets for span in base.spans_in(at, at + 1))


def outdated_version(region: ConflictRegion, text: bytes) -> str:
    """In any file, a line that one side added should not have the version that the other moved on from."""
    lines = region.lines.map(lambda lines: {line.strip().rstrip(b",") for line in lines})
    for side in Side:
        outdated = set(version_in(region.texts.base)).difference(version_in(region.texts[side.other]))
        new = [line for line in lines[side] - lines.base - lines[side.other] if line in text]
        if len(region.lines[side]) > len(region.lines.base) and outdated & set(version_in(b"\n".join(new))):
            return f"A new line has a version number that {side.other.whose} side replaced."
    return ""
