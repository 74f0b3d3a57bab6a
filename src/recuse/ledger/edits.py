"""What one side did to the chunks of a text that need checking, line by line."""

from collections.abc import Sequence
from functools import partial

from recuse.core.sides import Side, Versions
from recuse.ledger.chunks import Chunk
from recuse.merging.align import Alignment, Substitution, line_key
from recuse.syntax.control_flow import control_flow, is_nested
from recuse.syntax.document import Document
from recuse.syntax.indentation import width_of
from recuse.syntax.tokens import has_word


class SideEdits:
    """To change a line, to move it, and to put it in a block or take it out of one are all edits."""

    def __init__(self, side: Side, versions: Versions[Document], chunks: Sequence[Chunk]) -> None:
        self.base, self.document = versions.base, versions[side]
        self.alignment = _align(side, versions, chunks)
        doubtful = [chunk.lines for chunk in chunks if not chunk.is_plain]
        self.lines = [line for each in doubtful for line in each[side] if line_key(self.document, line)]
        old = {line for each in doubtful for line in each.base if line_key(self.base, line)}
        links = set(self.alignment.forward.values())
        self.moved = {line for link in links if link.old[0] in self.alignment.reordered for line in link.new}
        self.nested_anew = {
            link.new[0]
            for link in links
            if self.base.lines[link.old[0]] != self.document.lines[link.new[0]]
            or self.base.language.has_blocks
            if self._is_nested_anew(link.old[0], link.new[0])
        }
        kept = [
            link for link in links if not link.changes and link.new[0] not in self.moved | self.nested_anew
        ]
        self.written = set(self.lines).difference(*(link.new for link in kept))  # lines of the side
        self.touched = old.difference(*(link.old for link in kept))  # lines of the base
        self.removed = old - self.alignment.forward.keys()
        self.replaced = dict(filter(None, map(partial(self._replacement, side), doubtful)))
        """For a new statement that is all that the side wrote in a chunk, the one old line that it removed there."""

    def _replacement(self, side: Side, chunk: Versions[range]) -> tuple[int, int] | None:
        base, own = self.base, self.document
        old = [
            n for n in chunk.base if n in self.removed and has_word(base.lines[n]) and not base.is_comment(n)
        ]
        new = [n for n in chunk[side] if n in self.written and not self.origins(n) and not own.is_comment(n)]
        is_one = len(old) == len(new) == 1 and width_of(base.lines[old[0]]) == width_of(own.lines[new[0]])
        return (new[0], old[0]) if is_one and base.language.program else None

    def _is_nested_anew(self, old: int, new: int) -> bool:
        before, after = control_flow(self.base), control_flow(self.document)
        if (
            not has_word(self.base.lines[old])
            or not is_nested(self.base.language)
            or self.base.is_comment(old)
        ):
            return False
        is_sure = not (self.base.has_errors or self.document.has_errors)
        return before.depth(old) != after.depth(new) and (
            is_sure or self.base.indentation.depth(old) != self.document.indentation.depth(new)
        )

    def origins(self, line: int) -> tuple[int, ...]:
        """The lines of the base that a line of the side was made from."""
        link = self.alignment.backward.get(line)
        return link.old if link else ()

    def successors(self, line: int) -> tuple[int, ...]:
        """The lines of the side that a line of the base became."""
        link = self.alignment.forward.get(line)
        return link.new if link else ()

    def changes(self, lines: Sequence[int]) -> list[Substitution]:
        """What the side substituted in these lines of the base."""
        links = dict.fromkeys(filter(None, map(self.alignment.forward.get, lines)))
        return [change for link in links for change in link.changes]


def _align(side: Side, versions: Versions[Document], chunks: Sequence[Chunk]) -> Alignment:
    """Lines are paired within their chunk first. What is left may have moved, also to a plain chunk."""
    base, own = versions.base, versions[side]
    alignment = Alignment(base, own)
    blocks = [(chunk.lines.base, chunk.lines[side]) for chunk in chunks if not chunk.is_plain]
    alignment.pair_equal(blocks)
    alignment.pair_reordered(blocks)
    alignment.pair_equal(blocks, by_entity=False)
    alignment.pair_similar(blocks)
    old = [line for lines, _ in blocks for line in lines if line not in alignment.forward]
    if wanted := {text for line in old if has_word(text := base.lines[line].strip())}:
        new = (line for chunk in chunks if side in chunk.changed_by for line in chunk.lines[side])
        copies = [line for line in new if own.lines[line].strip() in wanted]
        for by_entity in (True, False):
            alignment.pair_reordered([(old, copies)], by_entity, in_runs=True)
        alignment.pair_within_entities(old, [line for _, lines in blocks for line in lines])
    alignment.pair_similar(blocks, by_entity=False)
    alignment.pair_by_name(blocks)
    return alignment
