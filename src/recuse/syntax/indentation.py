"""The structure that indentation alone gives a text, in any language."""

from bisect import bisect_right

from recuse.core.lazy import lazy


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def width_of(line: bytes) -> int:
    """The width of its indentation, in columns."""
    return len(indent_of(line).expandtabs())


class Indentation:
    def __init__(self, lines: list[bytes]) -> None:
        self.lines = lines

    @lazy
    def parents(self) -> list[int]:
        """For each line, the nearest line above it with less indentation, or -1."""
        parents: list[int] = []
        above = [(-1, -1)]
        for number, line in enumerate(self.lines):
            if not line.isspace():
                width = width_of(line)
                while above[-1][0] >= width:
                    above.pop()
                parents.append(above[-1][1])
                above.append((width, number))
            else:
                parents.append(-1)
        return parents

    def heading(self, line: int) -> bytes:
        """The line that opens the block or section of this one. One of many alike goes by its first line too."""
        parent = self.parents[line]
        if parent < 0:
            parent = self._sections[bisect_right(self._sections, line - 1) - 1]
        text = self.lines[parent].strip() if parent >= 0 else b""
        if text == b"{" or text.startswith(b"[["):
            return text + self.lines[parent + 1].strip().rstrip(b",")
        return text

    @lazy
    def headings(self) -> set[bytes]:
        return set(map(self.heading, range(len(self.lines))))

    @lazy
    def _sections(self) -> list[int]:
        return [-2, *(number for number, line in enumerate(self.lines) if line.startswith(b"["))]

    def ancestors(self, line: int) -> list[int]:
        """The lines that open each block around this one, from the innermost."""
        found = []
        while (line := self.parents[line]) >= 0:
            found.append(line)
        return found

    def depth(self, line: int) -> int:
        """How many blocks are around the line."""
        return len(self.ancestors(line))
