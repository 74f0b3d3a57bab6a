"""What a tree holds at one path."""

from collections.abc import Mapping
from typing import NamedTuple

REGULAR = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (LINK, SUBMODULE)


Changes = Mapping[str, Entry | None]
"""The new entry of each path; None deletes it."""
