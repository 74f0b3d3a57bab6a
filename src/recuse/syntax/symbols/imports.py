"""What an import statement binds. Each language reads its own into this form."""

import re
from collections.abc import Iterator
from typing import NamedTuple

EVERYTHING = b"*"
COMMENTS = re.compile(rb"#.*|//.*|/\*(?s:.*?)\*/")


class Binding(NamedTuple):
    """`name` stands for what `path` leads to from `module`. With no module, the path starts in the file."""

    name: bytes  # empty where nothing is bound
    module: str | None
    path: tuple[bytes, ...] = ()
    exported: bool = False  # other files see the name, and this one does not


ImportMatches = Iterator[tuple[re.Match[bytes], Binding]]


def listed(text: bytes, renaming: bytes = b"as") -> Iterator[tuple[bytes, bytes]]:
    """The original and the bound name of each item in `a, b as c`."""
    for item in COMMENTS.sub(b"", text).split(b","):
        if words := re.findall(rb"[^\s(){}:]+|:", item):
            yield words[-3] if renaming in words[1:-1] else words[-1], words[-1]
