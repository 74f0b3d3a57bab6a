"""Say what could not be looked at."""

from collections.abc import Iterator

from recuse.checks.scene import Scene
from recuse.core.report import Unchecked


def absent_blobs(scene: Scene) -> Iterator[Unchecked]:
    """The ledger knows these files by object id, but no other check can read them."""
    copied = {
        file.path: file.result.oid
        for file in scene.files
        if file.is_copied and file.result and file.result.is_file
    }
    absent = scene.sides.repo.blobs.absent(copied.values())
    for path, oid in copied.items():
        if oid in absent:
            yield Unchecked("content is absent from this clone", path)
