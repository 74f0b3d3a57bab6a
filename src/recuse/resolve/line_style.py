"""What all lines of a region have in common, and so is no matter for a rule: line endings, and list commas."""

from recuse.core.sides import Side
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.syntax.document import split_lines
from recuse.syntax.indentation import indent_of
from recuse.syntax.tokens import ends_list


class LineStyle:
    """`level` makes the lines of any version comparable, and `restore` undoes that for the result."""

    def __init__(self, region: ConflictRegion) -> None:
        base, ours, theirs = region.lines.map(_ending)
        self._ending = (theirs if ours in (base, b"") else ours) or ours or base or b"\n"
        self._converts = len({base, ours, theirs} - {b""}) > 1 and b"mixed" not in (base, ours, theirs)
        open_ended = region.lines.map(lambda lines: bool(lines) and not lines[-1].endswith(b"\n"))
        self._open_ended = open_ended.theirs if open_ended.ours == open_ended.base else open_ended.ours
        self._bare, self._drops_comma = _last_items(region)

    def level(self, lines: list[bytes]) -> list[bytes]:
        """Every line gets the result's ending, and the last item of a list gets a comma."""
        ending = b"\n" if self._ending == b"mixed" else self._ending
        lines = [
            line.rstrip(b"\r\n") + ending if self._converts or not line.endswith(b"\n") else line
            for line in lines
        ]
        last = _last_filled(lines)
        if last is not None and lines[last].rstrip() in self._bare:
            text = lines[last].rstrip()
            lines[last] = text + b"," + lines[last][len(text) :]
        return lines

    def restore(self, text: bytes) -> bytes:
        lines = split_lines(text)
        last = _last_filled(lines)
        if self._drops_comma and last is not None and (item := lines[last].rstrip()).endswith(b","):
            lines[last] = item[:-1] + lines[last][len(item) :]
        text = b"".join(lines)
        return text.removesuffix(b"\n").removesuffix(b"\r") if self._open_ended else text


def _ending(lines: list[bytes]) -> bytes:
    endings = {b"\r\n" if line.endswith(b"\r\n") else b"\n" for line in lines if line.endswith(b"\n")}
    return b"mixed" if len(endings) > 1 else b"".join(endings)


def _last_filled(lines: list[bytes]) -> int | None:
    return next((at for at in reversed(range(len(lines))) if not lines[at].isspace()), None)


def _last_items(region: ConflictRegion) -> tuple[set[bytes], bool]:
    """If the region ends a list of items with commas: the last lines that lack theirs, and whether all do."""
    base = region.documents.base
    if not ends_list(base, base.starts[region.spans.base.stop]):
        return set(), False
    lasts = [lines[at].rstrip() for lines in region.lines if (at := _last_filled(lines)) is not None]
    bare = {line for line in lasts if not line.endswith((b",", b";"))}
    with_comma = {
        line.rstrip()[:-1] for side in Side for line in region.lines[side] if line.rstrip().endswith(b",")
    }
    indents = set(map(indent_of, bare))
    if len(indents) != 1 or (bare.isdisjoint(with_comma) and not base.language.no_trailing_comma):
        return set(), False
    return bare, len(bare) == len(set(lasts))
