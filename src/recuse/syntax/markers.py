"""Conflict markers: find them, read the conflicts out of git's merge of a text, and write one as git would."""

import re
from dataclasses import dataclass

from recuse.core.sides import Side, Versions
from recuse.syntax.diff import Hunk, diff
from recuse.syntax.document import split_lines

ANY_LINE = re.compile(rb"^(?:<{7,}|>{7,}|\|{7,})(?: .*)?\r?$|^={7}\r?$", re.MULTILINE)
OUTER_LINE = re.compile(rb"^(?:<{7,}|>{7,}) .*\n?", re.MULTILINE)
DEFAULT_OUTER_LINE = re.compile(rb"^(?:<{7}|>{7})(?: .*)?\r?$", re.MULTILINE)  # a longer run may be a ruler
CONFLICT = re.compile(rb"^<{7,} .*?^>{7,} [^\n]*\n?", re.MULTILINE | re.DOTALL)
TWO_SIDES = re.compile(
    rb"^(?P<opener><{7,}) [^\n]*\n(?P<ours>(?:[^\n]*\n)*?)(?:\|{7,}(?: [^\n]*)?\r?\n(?P<base>(?:[^\n]*\n)*?))?"
    rb"={7,}\r?\n(?P<theirs>(?:[^\n]*\n)*?)>{7,} [^\n]*\n?",
    re.MULTILINE,
)
"""A conflict in any style and with any labels."""

_NEAR = 3  # git shows two conflicts as one when no more lines than this part them


@dataclass(frozen=True)
class Style:
    """How the user's git would write markers."""

    labels: Versions[str]
    name: str = "merge"  # or diff3 or zdiff3


def count(merged: bytes, label: str) -> int:
    """How many conflicts open with this label."""
    return merged.count(b"< " + label.encode())


def taking(text: bytes, side: Side) -> bytes:
    """The text with this side's lines in place of each conflict."""
    return TWO_SIDES.sub(lambda conflict: conflict[side.value], text)


def parse(
    merged: bytes, labels: tuple[str, str], sources: Versions[bytes]
) -> tuple[list[bytes | Versions[bytes]], int]:
    """The merged texts and the conflicts between them, in order, and the length of the markers.

    The labels are commit ids, which no content can hold.
    """
    ours, theirs = (label.encode() for label in labels)
    pattern = rb"^(<+) %b[^\n]*\n(.*?)^>+ %b[^\n]*\n" % (ours, theirs)
    parts: list[bytes | Versions[bytes]] = []
    at, size = 0, 7
    for match in re.finditer(pattern, merged, re.MULTILINE | re.DOTALL):
        size = len(match[1])
        region = _split(match[2], size, sources, is_last=match.end() == len(merged))
        if region is None:
            return [merged], size
        parts += [merged[at : match.start()], region.ours if region.ours == region.theirs else region]
        at = match.end()
    return [*parts, merged[at:]], size


def _split(body: bytes, size: int, sources: Versions[bytes], is_last: bool) -> Versions[bytes] | None:
    """The three texts of a conflict. Inner markers have no label, so each text must be in its source."""
    for bars in re.finditer(rb"^\|{%d} [^\n]*\n" % size, body, re.MULTILINE):
        for equals in re.compile(rb"^={%d}\r?\n" % size, re.MULTILINE).finditer(body, bars.end()):
            texts = body[bars.end() : equals.start()], body[: bars.start()], body[equals.end() :]
            region = Versions(
                *(_as_in(source, text, is_last) for source, text in zip(sources, texts, strict=True))
            )
            if region.ours in sources.ours and region.theirs in sources.theirs:
                return region
    return None


def _as_in(source: bytes, text: bytes, is_last: bool) -> bytes:
    """Without the line ending that git adds before a marker, where the source ends with none."""
    if text.endswith(b"\n") and not source.endswith(b"\n") and (is_last or text not in source):
        bare = text[:-1] if source.endswith(text[:-1]) else text.removesuffix(b"\r\n")
        return bare if source.endswith(bare) else text
    return text


def render(region: Versions[bytes], style: Style, size: int) -> bytes:
    base, ours, theirs = region.map(split_lines)
    ending = b"\r\n" if all(lines[0].endswith(b"\r\n") for lines in (ours, theirs) if lines) else b"\n"

    def section(sign: bytes, label: str, lines: list[bytes]) -> bytes:
        marker = sign * size + (b" " + label.encode(errors="surrogateescape") if label else b"") + ending
        return marker + b"".join(lines) + (ending if lines and not lines[-1].endswith(b"\n") else b"")

    shown, at = b"", 0
    for hunk in _differences(ours, theirs, style.name):
        shown += b"".join(ours[at : hunk.old.start])
        shown += section(b"<", style.labels[Side.OURS], ours[hunk.old.start : hunk.old.stop])
        if style.name != "merge":
            shown += section(b"|", style.labels.base, base)
        shown += section(b"=", "", theirs[hunk.new.start : hunk.new.stop])
        shown += section(b">", style.labels[Side.THEIRS], [])
        at = hunk.old.stop
    return shown + b"".join(ours[at:])


def _differences(ours: list[bytes], theirs: list[bytes], style: str) -> list[Hunk]:
    if style == "diff3":
        return [Hunk(range(len(ours)), range(len(theirs)))]
    hunks: list[Hunk] = []
    for hunk in diff(*([line.replace(b"\n", b"$") for line in lines] for lines in (ours, theirs))):
        if hunks and (style == "zdiff3" or hunk.old.start - hunks[-1].old.stop <= _NEAR):
            hunk = hunks.pop().through(hunk)
        hunks.append(hunk)
    return hunks
