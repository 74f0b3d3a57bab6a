"""Whether two edits that touch can simply stand side by side."""

from enum import Enum, auto

from recuse.core.conflicts import Resolution
from recuse.resolve.conflicted_text import ConflictRegion
from recuse.resolve.free_order import is_free
from recuse.syntax.file_kinds import is_list
from recuse.syntax.tokens import has_word


class Shape(Enum):
    TRIVIAL = auto()  # blank lines, or the same on both sides
    INSERTION = auto()
    DELETION = auto()
    LINE = auto()  # one line for one
    REWRITE = auto()


def side_by_side(one: ConflictRegion, other: ConflictRegion) -> Resolution:
    """Whether the edits in two neighbouring parts can both be kept, as an answer with no text.

    A new statement often depends on the one beside it, so an insertion or a rewrite is only safe among things
    whose order is free.
    """
    shapes = {_shape(one), _shape(other)}
    if Shape.TRIVIAL in shapes or shapes in ({Shape.LINE}, {Shape.DELETION}):
        is_safe = True
    else:
        is_keyed = one.documents.base.language.data or is_list(one.path)
        is_safe = (is_keyed or Shape.INSERTION not in shapes) and _is_free(one) and _is_free(other)
    doubt = "" if is_safe else ", and one may depend on the other"
    return Resolution("neighbours", f"The edits are on neighbouring lines{doubt}.", reliable=is_safe)


def _shape(piece: ConflictRegion) -> Shape:
    base, ours, theirs = piece.lines
    had = any(map(has_word, base))
    has = any(has_word(line) for lines in (ours, theirs) if lines != base for line in lines)
    if ours == theirs or not (had or has):
        return Shape.TRIVIAL
    if had and has:
        return Shape.LINE if len(base) == len(ours) == len(theirs) == 1 else Shape.REWRITE
    return Shape.DELETION if had else Shape.INSERTION


def _is_free(piece: ConflictRegion) -> bool:
    versions = zip(piece.documents, piece.spans, piece.lines, strict=True)
    return all(
        is_free(piece.path, document, span) for document, span, lines in versions if any(map(has_word, lines))
    )
