"""Whether two neighbouring units, each of which holds one side's edit, leave each other alone."""

import re
from functools import lru_cache

from recuse.resolve.independence import values
from recuse.resolve.unit_edits import UnitEdit
from recuse.syntax import order
from recuse.syntax.outline import Kind, Unit
from recuse.syntax.tokens import WORD, words

_JUMPS = words([b"return break continue goto throw raise yield defer await"])
_RUNS_ONCE = words([b"with try using lock synchronized unsafe"])
_RUNS = re.compile(rb"\(|\bfor\b|[\[{] *(?:\*|\.\.\.)")  # a call, a comprehension or a copy
_FILLER = words([b"self this const let var int"])
_ASSIGNMENT = re.compile(rb"(?:[\w*&]+ +)*[\w$.]*?(\w+)(?: *:[^=]+?| +\w+)? *:?=(?!=)(.*)", re.DOTALL)


def interference(a: UnitEdit, b: UnitEdit) -> str:
    """Why they may not. The edits are in different units, and neither is inside the other."""
    if a.wrapped or b.wrapped:
        is_plain = _suits_any_block(*((b, a) if a.wrapped else (a, b)))
        return (
            "" if is_plain else "One side put this code in a new block, which the other's edit may not suit."
        )
    depth = next(at for at, (x, y) in enumerate(zip(a.chain, b.chain, strict=False)) if x is not y)
    around, kinds = a.chain[depth - 1], {a.chain[depth].kind, b.chain[depth].kind}
    if Kind.STATEMENT in kinds:
        return "" if _are_separate(a, b, around) else "One statement may depend on the other."
    if ordered := _order_matters(a, b, depth):
        return ordered
    if not (a.new or b.new) and kinds == {Kind.VALUE} and not values.has_version(a.unit):
        return "Each side removed one of these, and may rely on the other."
    are_items = a.is_in_place and b.is_in_place and Kind.ITEM in (a.unit.kind, b.unit.kind)
    if are_items and Kind.ITEM in kinds and around.document.language.program:
        return "The items of one list may have to fit each other."
    if kinds == {Kind.DEFINITION}:
        return values.same_constant(a, b, around)
    if {a.unit.kind, b.unit.kind, *kinds} <= {Kind.VALUE, Kind.ITEM}:
        return values.collision(a, b, around) or values.companion(a, b) or values.mismatch(a, b)
    return ""


def _order_matters(a: UnitEdit, b: UnitEdit, depth: int) -> str:
    x, y = a.chain[depth], b.chain[depth]
    language = x.document.language
    direct = [edit for edit in (a, b) if len(edit.chain) == depth + 1]
    moving = [edit for edit in direct if not edit.is_in_place]
    is_renumbered = language.program and any(
        it.isdigit() for edit in direct if edit.is_in_place for it in edit.gained
    )
    if not (x.is_free and y.is_free) and (len(moving) == 2 or (moving and is_renumbered)):
        return "Both sides changed things whose position may matter."
    if moving and order.is_ordered_table([unit.name for unit in a.chain[:depth]]):
        return "The first of these keys that matches wins, so their order matters."
    new = [edit.new for edit in direct if edit.new]
    if len(new) < 2:
        return ""
    if order.depend_on_order(language, new[0].head, new[1].head) or _may_reach(a, b) or _may_reach(b, a):
        return f"One of {x.shown} and {y.shown} does more than bind a name, and may affect the other."
    return ""


def _may_reach(edit: UnitEdit, other: UnitEdit) -> bool:
    """Whether an import or a definition may affect the other's new code in a way that no shared name shows."""
    if other.old:
        return False
    if not edit.old and re.match(edit.unit.document.language.order.implicit, edit.unit.text):
        return True
    is_import = edit.unit.kind is Kind.IMPORT
    if is_import and not edit.old and not any(WORD.fullmatch(it.name) for it in edit.bound):
        return True  # a header or a `*` may bring in the name that the other defines
    is_decorated = len(edit.parents) == 1 and any(
        it and it.text.startswith(b"@") for it in (edit.old, edit.new)
    )
    return (
        (is_import or is_decorated) and other.unit.kind is Kind.VALUE and bool(_RUNS.search(other.unit.text))
    )


def _suits_any_block(edit: UnitEdit, block: UnitEdit) -> bool:
    """Whether an edit is among the statements that the other side wrapped, and neither jumps nor defines a name.

    A new statement was not written to be repeated or skipped, so the block must run just once.
    """
    is_new_inside = edit.after in block.wrapped[:-1] and not block.words.isdisjoint(_RUNS_ONCE)
    is_inside = not edit.wrapped and (edit.old is not None or is_new_inside)
    return is_inside and not edit.words & (_JUMPS | block.words) and not {b"=", b":="} & set(edit.texts[1])


def _are_separate(a: UnitEdit, b: UnitEdit, around: Unit) -> bool:
    """Whether each only gives a variable another value, with no call, and no statement depends on both."""
    reached = []
    for edit in (a, b):
        found = [it and _ASSIGNMENT.fullmatch(it.text) for it in (edit.old, edit.new)]
        if not all(match and not re.search(rb"[(=]", match[2]) for match in found):
            return False
        reached.append({match[1] for match in found if match})
    for mentioned, assigned in _statements(around):
        if mentioned.isdisjoint(reached[0]) and mentioned.isdisjoint(reached[1]):
            continue
        touched = [names for names in reached if names & mentioned]
        if len(touched) == 2:
            return False
        touched[0].update(assigned)
    return not (a.words & b.words) - _FILLER and not values.mismatch(a, b)


@lru_cache(2)  # all regions of a long block ask in a row
def _statements(around: Unit) -> list[tuple[set[bytes], list[bytes]]]:
    """For each unit inside, its words and the variable that it assigns to, if any."""
    texts = (it.text for it in around.descendants())
    return [(words([text]), [found[1]] if (found := _ASSIGNMENT.match(text)) else []) for text in texts]
