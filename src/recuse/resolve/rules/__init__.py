"""The rules that need nothing but the text. To add one, write a function and name it in `RULES`."""

from collections.abc import Callable, Iterator

from recuse.core.conflicts import Resolution
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.rules import additions, containment, deletions, names, tokens, versions

Rule = Callable[[ConflictRegion], Iterator[Resolution]]

RULES: tuple[Rule, ...] = (
    containment.unchanged,
    containment.contained,
    additions.both_added,
    names.name_lists,
    versions.higher_version,
    tokens.token_merge,
    deletions.stays_deleted,
)
"""Each is asked about a piece of a region that both sides changed. Earlier answers are preferred."""
