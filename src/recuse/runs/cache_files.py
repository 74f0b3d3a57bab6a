"""Keep the object cache from one command to the next, in one file for each table.

The files only save time. One that is damaged, or was written by other code, is ignored. If one cannot be written,
or two commands write it at once, some work is done again.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate, takewhile
from pathlib import Path

import msgspec

from recuse.core.memo import digest
from recuse.core.object_cache import Rows
from recuse.git.repository import Repository
from recuse.runs.code_version import code_version
from recuse.runs.files import write_whole
from recuse.runs.paths import Paths

TABLE_BYTES = 32 * 2**20
WORTH_BYTES = 20_000  # less is worked out again at once, so a small repository gets no files
_STAMP_BYTES = 20
_ROW_BYTES = 30  # for the key and the lengths


@contextmanager
def stored_cache(repo: Repository) -> Iterator[None]:
    """Give the repository's cache what earlier commands stored, and store it again at the end."""
    objects, folder = repo.blobs.cache, Paths(repo).object_cache
    objects.read = partial(_read, repo)
    try:
        yield
    finally:
        changed = {name: table.rows for name, table in objects.tables.items() if table.is_changed}
        with suppress(OSError):
            if (
                folder.exists()
                or sum(len(row) for rows in changed.values() for row in rows.values()) >= WORTH_BYTES
            ):
                for name, rows in changed.items():
                    content = msgspec.msgpack.encode(_most_recent(rows))
                    _remove_drafts(folder, name)
                    write_whole(folder / name, _stamp(repo, content) + content)


def _read(repo: Repository, name: str) -> Rows:
    with suppress(OSError, msgspec.DecodeError):
        stored = memoryview((Paths(repo).object_cache / name).read_bytes())
        if stored[:_STAMP_BYTES] == _stamp(repo, stored[_STAMP_BYTES:]):
            return msgspec.msgpack.decode(stored[_STAMP_BYTES:], type=Rows)
    return {}


def _most_recent(rows: Rows) -> Rows:
    """The last rows, up to the size of a table."""
    pairs = list(rows.items())
    sizes = accumulate(len(row) + _ROW_BYTES for _, row in reversed(pairs))
    count = sum(1 for _ in takewhile(TABLE_BYTES.__ge__, sizes))
    return dict(pairs[len(pairs) - count :])


def _remove_drafts(folder: Path, name: str) -> None:
    """Remove what a killed command left half written."""
    for draft in folder.glob(f"{name}.*.tmp"):
        draft.unlink(missing_ok=True)


def _stamp(repo: Repository, content: bytes | memoryview) -> bytes:
    return digest((code_version(), repo.replacements, zlib.crc32(content), len(content)))
