"""The table of all rules. To add one, write a function of a region and give it a row in `RULES`."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from recuse.core.conflicts import Resolution
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.rules import (
    additions,
    containment,
    deletions,
    entries,
    lists,
    overtaken,
    tokens,
    versions,
)

Proposer = Callable[[ConflictRegion], Iterator[Resolution]]


class Rule(NamedTuple):
    proposers: tuple[Proposer, ...] = ()  # those that need nothing but the text
    settles: bool = True  # else it only ever suggests
    takes_one_side: bool = False  # its answer for a whole region goes before one made of the parts
    is_proved_elsewhere: bool = False  # in history or other code, so the ledger checks it on the whole tree
    is_last_resort: bool = False  # it cannot settle on a text that an earlier rule had doubts about
    is_final: bool = False  # it knows the file's format, so no later rule is asked where it answers


RULES = {
    # `HistoryRules` has the proposers of these three.
    "superseded": Rule(takes_one_side=True, is_proved_elsewhere=True),
    "moved": Rule(takes_one_side=True, is_proved_elsewhere=True),
    "memory": Rule(settles=False, takes_one_side=True),
    "manifest": Rule((entries.dependencies,), is_final=True),
    "contained": Rule((containment.unchanged, containment.contained), takes_one_side=True),
    "keys": Rule((entries.keys,), settles=False, takes_one_side=True),
    "both-added": Rule((additions.both_added, lists.merged_lists)),
    "version": Rule((versions.higher_version,), settles=False),
    "tokens": Rule((tokens.token_merge,), is_last_resort=True),
    "deleted": Rule((deletions.stays_deleted,), settles=False),
    "overtaken": Rule((overtaken.outdated_bump, overtaken.later_form, overtaken.rewritten), settles=False),
    "layout": Rule(),  # `contained` and `tokens` answer with it where one side only reformatted
    "neighbours": Rule(),  # `compose` answers with it where edits only touch
    "lockfile": Rule(settles=False),  # `lockfiles` answers with it, where each region has an answer
    "rename": Rule(settles=False),  # A repair answers with it, for a broken use
}
"""By the name that reports show. Earlier rules are preferred."""


def propose(region: ConflictRegion, history: Mapping[str, Proposer]) -> Iterator[Resolution]:
    """Every rule's answers, in the order of the table."""
    for name, rule in RULES.items():
        for proposer in (history[name],) if name in history else rule.proposers:
            for answer in proposer(region):
                yield answer
                if rule.is_final:
                    return
