"""Lists that must agree in order, where both sides added at one spot and the result orders them differently.

base `f(a)`, ours `f(a, user)`, theirs `f(a, limit)`:   `def f(a, user, limit)` does not go with `f(1, 10, me)`

Only lists to which both sides added are compared, and those are few. Two of them must agree if one defines what the
other uses, or if they are parallel: they grew alike, and something ties them together.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from recuse.core.findings import Finding, Severity, fingerprint, quote
from recuse.core.sides import Side
from recuse.merging.result import MergeResult
from recuse.merging.shared_lists import SharedList, shared_lists
from recuse.syntax.positional_lists import Role

_USES = {
    Role.PARAMETERS: (Role.ARGUMENTS,),
    Role.FIELDS: (Role.ARGUMENTS, Role.TABLE),
    Role.RESULT: (Role.UNPACKING,),
}
_STANDING_ALONE = (Role.ENUM, Role.TABLE, Role.RESULT, Role.UNPACKING)
_LONG = 4  # old items. Lists so long seldom have one length by chance, and grow at one position on both sides
_WORD_PART = re.compile(rb"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+|\b[A-Za-z]\b")
_NO_NAME = re.compile(
    rb"(?:const|static|final|public|private|export|extern|pub|let|var|val|new|enum|class|typedef|struct|self|this"
    rb"|char|int|str|string|list|array|true|false|none|null|nil|auto)s?"
)
_BETWEEN_HALVES = re.compile(rb"(?i)(?:[^\w;]|values|select|%s|\$\d+)*+")

Pair = tuple[SharedList, SharedList]


def check(merge: MergeResult) -> Iterator[Finding]:
    for pairs in crossings(merge):
        yield _finding(merge, pairs)


def crossings(merge: MergeResult) -> list[list[Pair]]:
    """The pairs of lists that must agree and do not, each with the use last. Pairs that share a list are together."""
    lists = list(shared_lists(merge))
    if all(it.order == lists[0].order for it in lists):
        return []
    return _connected(list(_crossed_pairs(lists)))


def _crossed_pairs(lists: list[SharedList]) -> Iterator[Pair]:
    """A use whose definition is known is parallel to nothing else."""
    uses = [(definition, use) for use in lists for definition in _definitions(use, lists)]
    yield from (pair for pair in uses if _are_crossed(*pair))
    explained = {use.merged for _, use in uses}
    for one, other in combinations(sorted(lists, key=lambda it: it.merged.role is Role.TABLE), 2):
        is_loose = explained.isdisjoint((one.merged, other.merged))
        if _are_crossed(one, other) and (
            _are_versions(one, other)
            or _are_halves(one, other)
            or (is_loose and (_are_parallel(one, other) or _are_passed_through(one, other)))
        ):
            yield one, other


def _are_crossed(one: SharedList, other: SharedList) -> bool:
    """A call may leave out the last arguments. Within one line, the ledger already demands one order."""
    is_one_line = one.file == other.file and one.own_lines == other.own_lines and one.lines == other.lines
    is_one_line &= one.lines == [one.own_lines[0]]
    return not is_one_line and any(a is not b for a, b in zip(one.order, other.order, strict=False))


def _definitions(use: SharedList, lists: list[SharedList]) -> list[SharedList]:
    """The lists that define what this one uses. Its own file hides the others, and a constructor the fields."""
    found = [
        it
        for it in lists
        if it.merged.role
        and use.merged.role in _USES.get(it.merged.role, ())
        and any(
            it.merged.role is not Role.FIELDS or _is_name(name) for name in it.merged.names & use.merged.names
        )
    ]
    found = [it for it in found if it.file == use.file] or found
    return [it for it in found if it.merged.role is not Role.FIELDS] or found


def _are_versions(one: SharedList, other: SharedList) -> bool:
    """Whether they are of one function: two of its `return`s, or its parameters and a prototype's or an override's."""
    a, b = one.merged, other.merged
    if a.role is not b.role or a.names != b.names:
        return False
    if a.role is Role.RESULT:
        return one.file == other.file and a.document.place_at(a.start) == b.document.place_at(b.start)
    return a.role is Role.PARAMETERS and _add_like_names(one, other)


def _are_halves(one: SharedList, other: SharedList) -> bool:
    """Whether one directly follows the other, as values do their columns, and a row the one above."""
    first, second = sorted((one.merged, other.merged), key=lambda it: it.start)
    return (
        one.file == other.file
        and Counter(one.order) == Counter(other.order)
        and len(first.items) == len(second.items)
        and first.end <= second.start
        and _BETWEEN_HALVES.fullmatch(first.code, first.end, second.start) is not None
    )


def _are_passed_through(one: SharedList, other: SharedList) -> bool:
    """Whether a library's function matches its arguments to the other list, as with `a, b = gather(get_a(), get_b())`.

    So does `row.Scan(&a, &b)` after a query for those columns.
    """
    call, rest = (one, other) if one.merged.role is Role.ARGUMENTS else (other, one)
    a, b = call.merged, rest.merged
    is_unpacked = b.role is Role.UNPACKING and not a.names.isdisjoint(b.names)
    return (
        a.role is Role.ARGUMENTS
        and (is_unpacked or b.head.upper().endswith(b"SELECT"))
        and one.file == other.file
        and a.document.place_at(a.start) == b.document.place_at(b.start)
        and len(a.items) == len(b.items)
        and _add_like_names(one, other)
    )


def _are_parallel(one: SharedList, other: SharedList) -> bool:
    """Whether each side added as many items to both, at one position, and that is unlikely to be chance."""
    a, b = one.merged, other.merged
    if a.role not in _STANDING_ALONE or b.role not in _STANDING_ALONE or a.role is b.role is Role.RESULT:
        return False
    shift = abs(one.additions[0].position - other.additions[0].position)
    if Counter(one.order) != Counter(other.order) or max(shift, abs(len(a.items) - len(b.items))) > 1:
        return False  # one of them may have a placeholder at its start or a sentinel at its end
    if a.role is b.role and all(one.added_by(side) == other.added_by(side) for side in Side):
        return not shift and len(a.items) == len(b.items)  # copies have no such excuse
    if _add_like_names(one, other):
        return True
    is_long = min(len(a.items), len(b.items)) - len(one.additions) >= _LONG
    is_indexed = {a.role, b.role} == {Role.ENUM, Role.TABLE} and one.file == other.file
    are_named_alike = not _parts(*a.names).isdisjoint(_parts(*b.names))
    return not shift and (is_long or is_indexed or are_named_alike or _are_used_together(one, other))


def _add_like_names(one: SharedList, other: SharedList) -> bool:
    """Whether a side's items have a word in both lists that the other side's lack, as `DARK_RED` and `"red"` do."""
    ours, theirs = (_parts(*one.added_by(side)) & _parts(*other.added_by(side)) for side in Side)
    return ours != theirs


def _are_used_together(one: SharedList, other: SharedList) -> bool:
    """Whether a line in their files names both, as `zip(titles, widths)` and `symbols[ADD]` do."""
    names = []
    for it in (one.merged, other.merged):
        members = (re.split(rb"\W", text)[0] for text in it.texts if it.role is Role.ENUM)
        names.append({name for name in (*it.names, *members) if _is_name(name)})
    own, others = names[0] - names[1], names[1] - names[0]
    lines = (line for code in {one.merged.code, other.merged.code} for line in code.splitlines())
    used = (set(re.findall(rb"\w+", line)) for line in lines if b"(" in line or b"[" in line)
    return any(found & own and found & others for found in used)


def _is_name(word: bytes) -> bool:
    return bool(word) and not word.isdigit() and not _NO_NAME.fullmatch(word.lower())


def _parts(*texts: bytes) -> set[bytes]:
    """`color` and `name`, for `colorNames` or `COLOR_NAME`."""
    parts = (part.lower() for text in texts for part in _WORD_PART.findall(text))
    return {part.removesuffix(b"s") or part for part in parts if _is_name(part)}


def _connected(pairs: list[Pair]) -> list[list[Pair]]:
    groups: list[list[Pair]] = []
    for pair in pairs:
        own = {it.merged for it in pair}
        joined = [group for group in groups if any(it.merged in own for each in group for it in each)]
        groups = [group for group in groups if group not in joined]
        groups.append([*(each for group in joined for each in group), pair])
    return groups


def _finding(merge: MergeResult, pairs: list[Pair]) -> Finding:
    model, use = pairs[0]
    lists = list({it.merged: it for pair in pairs for it in pair}.values())
    lines: dict[str, dict[int, bytes]] = defaultdict(dict)
    for it in lists:
        lines[it.file.path] |= {line: it.merged.document.lines[line].strip() for line in it.lines}
    commits = (
        commit
        for side in Side
        for commit in merge.inputs[side].blame([use.file.paths[side]], _own_lines(merge, use, side))
    )
    return Finding(
        id=fingerprint("order", *sorted(f"{it.file.path} {it.merged.head!r} {_listed(it)}" for it in lists)),
        rule="order",
        title=f"The two sides' additions are in another order here than in {_place(model)}.",
        severity=Severity.HIGH,
        file=use.file.path,
        line=use.lines[0] + 1,
        entity=use.merged.document.entity_name(use.lines[0]),
        evidence="".join(
            quote([text], f"{path}:{line + 1}  ")
            for path in lines
            for line, text in sorted(lines[path].items())
        ),
        proof=f"This list has {_listed(use)}. That one has {_listed(model)}. "
        "If their items go together by position, put the same side first in each.",
        commits=tuple(commits),
        lines=tuple(text for found in lines.values() for text in found.values()),
    )


def _own_lines(merge: MergeResult, shared: SharedList, side: Side) -> list[bytes]:
    """The line on which the side wrote its first addition."""
    document, text = merge.versions(shared.file)[side], shared.added_by(side)[0].splitlines()[0]
    first = shared.own_lines[1 if side is Side.OURS else 2]
    return [line.strip() for line in (document.lines[first:] if document else ()) if text in line][:1]


def _place(shared: SharedList) -> str:
    return f"{shared.file.path}:{shared.lines[0] + 1}"


def _listed(shared: SharedList) -> str:
    """our `user`, then their `limit`"""
    texts = {side: iter(shared.added_by(side)) for side in Side}
    return ", then ".join(
        f"{side.whose} `{quote([b' '.join(next(texts[side]).split())], width=60).strip()}`"
        for side in shared.order
    )
