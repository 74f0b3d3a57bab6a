"""Keep the object cache from one command to the next, in one file for each table.

The files only save time. One that is damaged, or was written by other code, is ignored. If one cannot be written,
or two commands write it at once, some work is done again.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate, takewhile
from pathlib import Path

import msgspec

from recuse.core.object_cache import Rows
from recuse.git.repository import Repository
from recuse.runs.paths import Paths
from recuse.runs.stamped_files import read_stamped, write_stamped

TABLE_BYTES = 32 * 2**20
WORTH_BYTES = 20_000  # less is worked out again at once, so a small repository gets no files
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
                    write_stamped(folder / name, repo.replacements, content)


def _read(repo: Repository, name: str) -> Rows:
    content = read_stamped(Paths(repo).object_cache / name, repo.replacements)
    return msgspec.msgpack.decode(content, type=Rows) if content else {}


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
