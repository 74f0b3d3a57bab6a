"""Read the resolutions that `git rerere` has recorded. Nothing is written to its cache."""

import hashlib
from collections.abc import Iterable, Iterator

from recuse.git.repository import Repository


def is_enabled(repo: Repository) -> bool:
    has_cache = (repo.common_dir / "rr-cache").is_dir()
    return has_cache and repo.flag("rerere.enabled", default=True)


def recorded(repo: Repository, conflicts: Iterable[list[bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Each file that had these conflicts, before and after it was resolved. A conflict is its two texts, sorted."""
    algorithm = "sha1" if len(repo.empty_tree) == 40 else "sha256"
    id = hashlib.new(algorithm, b"".join(text + b"\0" for texts in conflicts for text in texts)).hexdigest()
    for after in sorted((repo.common_dir / "rr-cache" / id).glob("postimage*")):
        if (before := after.with_name(after.name.replace("post", "pre"))).is_file():
            yield before.read_bytes(), after.read_bytes()
