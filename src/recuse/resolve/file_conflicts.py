"""Make one conflict of those over whole files that share a name, so that one answer settles them all.

Git reports a file that each side renamed once for each of its three names. Answered one by one, "theirs" for our
name and "ours" for theirs would delete both.
"""

from collections.abc import Sequence
from dataclasses import replace

from recuse.core.conflicts import Conflict
from recuse.core.entries import Entry
from recuse.core.findings import fingerprint
from recuse.core.sides import Side


def joined(conflicts: Sequence[Conflict]) -> list[Conflict]:
    """A conflict that a rule settles stays by itself. So does a region, unless the answer replaces its file."""
    groups: list[tuple[set[str], list[Conflict]]] = []
    alone = []
    for conflict in conflicts:
        if conflict.region or not conflict.entries or (conflict.suggestion and conflict.suggestion.reliable):
            alone.append(conflict)
            continue
        names = {conflict.path, *conflict.related, *conflict.written}
        met = [group for group in groups if not names.isdisjoint(group[0])]
        for group in met:
            groups.remove(group)
            names |= group[0]
        groups.append((names, [*(each for _, members in met for each in members), conflict]))
    replaced = {name for names, members in groups if len(members) > 1 for name in names}
    alone = [each for each in alone if not (each.region and each.path in replaced)]
    return sorted([*alone, *(_one(members) for _, members in groups)], key=lambda conflict: conflict.path)


def _one(group: list[Conflict]) -> Conflict:
    """It goes by the member that decides most, and else by our name for the file."""
    if len(group) == 1:
        return group[0]
    first = max(group, key=lambda each: (len(each.written), bool(each.entries[Side.OURS].get(each.path))))
    ways: dict[Side, dict[str, Entry | None]] = {side: {} for side in Side}
    for conflict in group:
        for side, way in ways.items():
            way |= {path: way.get(path) or entry for path, entry in conflict.entries[side].items()}
    finding = replace(
        first.finding,
        id=fingerprint(*sorted(each.id for each in group)),
        evidence="".join(
            f"{side}: {', '.join(path for path, entry in sorted(way.items()) if entry) or 'no file'}\n"
            for side, way in ways.items()
        ),
        contrast="".join(each.finding.contrast for each in group),
        proof=" ".join(dict.fromkeys(each.finding.proof for each in group)),
        commits=tuple(dict.fromkeys(commit for each in group for commit in each.finding.commits)),
    )
    related = {name for each in group for name in (each.path, *each.related)} - {first.path}
    return Conflict(finding, None, entries=ways, related=tuple(sorted(related)))
