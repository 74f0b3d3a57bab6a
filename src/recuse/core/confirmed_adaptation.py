"""A judge's confirmation that new text does the work of an edit, and its form in a commit message."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

from recuse.core.findings import fingerprint
from recuse.core.sides import Side

ADAPTED_TRAILER = "Recuse-Adapted: "


@dataclass(frozen=True, slots=True)
class Adaptation:
    """New text that does the work of a side's lines. Code is named by fingerprints, which fit in a trailer."""

    file: str
    side: Side
    lines: tuple[str, ...]  # the `name_of` each of the side's lines that it answers for
    text: str  # the new text
    length: int  # of that text, in lines

    @classmethod
    def of(cls, file: str, side: Side, lines: Iterable[str], text: bytes) -> "Adaptation":
        new = text.splitlines()
        return cls(file, side, tuple(lines), fingerprint(*new), len(new))

    def stands_in(self, content: bytes) -> bool:
        lines = content.splitlines()
        starts = range(len(lines) - self.length + 1) if self.length > 0 else ()
        return any(fingerprint(*lines[start : start + self.length]) == self.text for start in starts)

    @property
    def trailer(self) -> str:
        return ADAPTED_TRAILER + json.dumps(asdict(self))


def claimed_in(message: str) -> Iterator[Adaptation]:
    """The adaptations in a commit message's trailers. A malformed trailer claims nothing."""
    import msgspec  # `--help` imports this module

    for line in message.split("\n"):
        if line.startswith(ADAPTED_TRAILER):
            try:
                yield msgspec.convert(json.loads(line.removeprefix(ADAPTED_TRAILER)), Adaptation)
            except (ValueError, RecursionError, msgspec.ValidationError):
                continue
