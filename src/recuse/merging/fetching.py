"""In a partial clone, download in one batch what the checks are going to read."""

from collections.abc import Iterator, Sequence

from recuse.core.tree_entry import Entry
from recuse.git.trees import Tree
from recuse.syntax.languages import scope_rules_of


def fetch_for_checks(base: Tree, versions: Sequence[Tree]) -> None:
    """Each version of the changed files, and the unchanged code in their languages."""
    base.repo.blobs.fetch(entry.oid for entry in _read(base, versions) if entry and entry.is_file)


def _read(base: Tree, versions: Sequence[Tree]) -> Iterator[Entry | None]:
    changed = {path for tree in versions for path in tree.differing(base)}
    yield from (tree.get(path) for tree in (base, *versions) for path in changed)
    families = {dialect.family for dialect in map(scope_rules_of, changed) if dialect}
    yield from (base[path] for path in base if (its := scope_rules_of(path)) and its.family in families)
