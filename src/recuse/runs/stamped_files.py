"""Read and write a cache's file. Its stamp shows that it is whole, and that what it rests on has not changed."""

import zlib
from pathlib import Path

from recuse.core.memo import digest
from recuse.runs.code_version import code_version
from recuse.runs.files import write_whole

_STAMP_BYTES = len(digest(None))


def write_stamped(path: Path, rests_on: object, content: bytes) -> None:
    write_whole(path, _stamp(rests_on, content) + content)


def read_stamped(path: Path, rests_on: object) -> memoryview | None:
    """The content. None if it cannot be read, is damaged, rests on something else, or was written by other code."""
    try:
        stored = memoryview(path.read_bytes())
    except OSError:
        return None
    content = stored[_STAMP_BYTES:]
    return content if stored[:_STAMP_BYTES] == _stamp(rests_on, content) else None


def _stamp(rests_on: object, content: bytes | memoryview) -> bytes:
    return digest((code_version(), rests_on, zlib.crc32(content), len(content)))
